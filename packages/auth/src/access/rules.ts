// What the owner says beside the definitions: rules by name or pattern, and profiles.
import { BlockList, isIP } from "node:net"
import {
  type Call,
  type Catalog,
  compilePattern,
  type Entry,
  foldUri,
  indexPatterns,
  type JsonObject,
  memoise,
  type PolicyOptions,
  portableName,
  type Returned,
  templatePattern,
} from "@bulkhead-mcp/core"
import { checkShape, is, type Shape } from "../options.ts"

/** Only `true` allows the call. A string is the reason that the model reads. */
export type ArgumentRule<Args = JsonObject> = (args: Args, call: Call) => Returned<boolean | string, unknown>

/** Every rule that matches an entry must hold, as well as what the entry declares: a rule never widens access. */
export interface AccessRule extends Pick<PolicyOptions, "scopes" | "roles" | "tenants" | "stepUp"> {
  /** IP addresses and CIDR ranges from which it may be used. */
  readonly addresses?: readonly string[] | undefined
  /** Nobody may use it. */
  readonly hidden?: boolean | undefined
  readonly arguments?: ArgumentRule | undefined
  /** Its arguments may name a tenant other than the caller's. */
  readonly crossTenant?: boolean | undefined
}

/** By name, or by a pattern in which `*` stands for any text. */
export type AccessRules = Readonly<Record<string, AccessRule>>

/** Names and patterns here stand for tools, prompts and resource URIs alike. */
export interface Profile {
  /** Only entries whose risk is `read`. */
  readonly readOnly?: boolean | undefined
  readonly deny?: readonly string[] | undefined
  /** Nothing but these. */
  readonly allow?: readonly string[] | undefined
}

export interface RuleOptions {
  readonly tools?: AccessRules | undefined
  readonly prompts?: AccessRules | undefined
  /** By URI or pattern; in a URI template each expression counts as `*`. They also hold for single URIs behind a wider template. */
  readonly resources?: AccessRules | undefined
  /** Rules that no name can pick, such as for all of one backend. It is asked once for each entry. Reuse equal rules. */
  readonly entries?: ((entry: Entry) => readonly AccessRule[]) | undefined
  /** Holds for every caller, the user of a stdio server too. */
  readonly profile?: Profile | undefined
  /** A further profile by client id or pattern. The most precise match holds; `*` also covers callers with no client. */
  readonly clientProfiles?: Readonly<Record<string, Profile>> | undefined
}

const RULE_SHAPE: Shape = {
  scopes: is.scopes,
  roles: is.someNames,
  tenants: is.someNames,
  addresses: is.someNames,
  hidden: is.flag,
  stepUp: is.flag,
  arguments: is.function,
  crossTenant: is.flag,
}

const PROFILE_SHAPE: Shape = { readOnly: is.flag, deny: is.names, allow: is.names }

const namesOf = (entry: Entry) => (entry.kind === "tool" && entry.alias ? [entry.name, entry.alias] : [entry.name])
export const isResource = ({ kind }: Entry): boolean => kind === "resource" || kind === "template"

/** Tests URIs that `foldUri` has folded. */
export const foldedPattern = (key: string) => compilePattern(foldUri(templatePattern(key)))

const foldedName = memoise(({ name }: Entry) => foldUri(templatePattern(name)))

/** Finds the items whose name or pattern covers an entry. They restrict, and so take every spelling of what they name. */
function indexByKey<Item>(items: readonly Item[], keyOf: (item: Item) => string): (entry: Entry) => Item[] {
  const exact = indexPatterns(items, keyOf)
  const portable = indexPatterns(items, (item) => keyOf(item).split("*").map(portableName).join("*"))
  const folded = indexPatterns(items, (item) => foldUri(templatePattern(keyOf(item))))
  return (entry) => {
    const respelt = entry.kind === "tool" ? portable(entry.name) : isResource(entry) ? folded(foldedName(entry)) : []
    return [...new Set([...exact(...namesOf(entry)), ...respelt])]
  }
}

const familyOf = (address: string) => (isIP(address) === 6 ? "ipv6" : "ipv4")

function rangeOf(ranges: readonly string[], what: string): (address: string | undefined) => boolean {
  const list = new BlockList()
  for (const range of ranges) {
    const [, address = "", bits] = /^([^/]*)(?:\/(\d{1,3}))?$/.exec(range) ?? []
    const all = isIP(address) === 6 ? 128 : 32
    if (!isIP(address) || Number(bits) > all) throw new TypeError(`${what}: "${range}" is no address or CIDR range.`)
    list.addSubnet(address, Number(bits ?? all), familyOf(address))
  }
  return (address) => address !== undefined && list.check(address, familyOf(address))
}

export interface Rule extends AccessRule {
  readonly admits: ((address: string | undefined) => boolean) | undefined
}

/** Something that holds for the URIs that a name or pattern covers. */
export interface Selector {
  readonly key: string
  coversUri(folded: string): boolean
}

const selectorOf = (key: string): Selector => ({ key, coversUri: foldedPattern(key).test })

function compileRule(rule: AccessRule, what: string): Rule {
  checkShape(rule, RULE_SHAPE, what)
  return { ...rule, admits: rule.addresses && rangeOf(rule.addresses, what) }
}

interface Group<Item extends Selector> {
  readonly all: readonly Item[]
  covering(entry: Entry): Item[]
}

const groupOf = <Item extends Selector>(all: readonly Item[]): Group<Item> => ({
  all,
  covering: indexByKey(all, ({ key }) => key),
})

const compileGroup = (name: string, rules: AccessRules = {}) =>
  groupOf(
    Object.entries(rules).map(([key, rule]) => ({ ...compileRule(rule, `${name}["${key}"]`), ...selectorOf(key) })),
  )

/** The plain names that cover none of these entries. */
function unusedIn({ all, covering }: Group<Selector>, entries: readonly Entry[]): string[] {
  const used = new Set(entries.flatMap(covering))
  return all.filter((each) => !/[*:]/.test(each.key) && !used.has(each)).map(({ key }) => key)
}

export interface CompiledProfile {
  readonly denied: Group<Selector>
  hides(entry: Entry): boolean
}

function compileProfile(profile: Profile, what: string): CompiledProfile {
  checkShape(profile, PROFILE_SHAPE, what)
  const denied = groupOf((profile.deny ?? []).map(selectorOf))
  const allowing = profile.allow && indexPatterns(profile.allow, (key) => key)
  return {
    denied,
    hides: (entry) =>
      (profile.readOnly === true && entry.policy.risk !== "read") ||
      denied.covering(entry).length > 0 ||
      allowing?.(...namesOf(entry)).length === 0,
  }
}

export interface Rulebook {
  readonly resourceRules: readonly (Rule & Selector)[]
  readonly usesAddresses: boolean
  readonly hasClientProfiles: boolean
  rulesOf(entry: Entry): Rule[]
  /** The profiles that hold for a client, under a key that is the same for all who get them. */
  profilesOf(clientId: string | undefined): { readonly key: number; readonly profiles: readonly CompiledProfile[] }
  /** The plain names that match nothing: misspelt, they would leave open what they were meant to close. */
  unused(catalog: Catalog): string[]
}

export function compileRulebook(options: RuleOptions): Rulebook {
  const tools = compileGroup("tools", options.tools)
  const prompts = compileGroup("prompts", options.prompts)
  const resources = compileGroup("resources", options.resources)
  const compilePicked = memoise((rule: AccessRule) => compileRule(rule, "entries"))
  const common = options.profile ? [compileProfile(options.profile, "profile")] : []
  const byClient = Object.entries(options.clientProfiles ?? {})
    .map(([key, profile]) => ({ ...compilePattern(key), profile: compileProfile(profile, `clientProfiles["${key}"]`) }))
    .sort((a, b) => b.precision - a.precision)
  const denied = [...common, ...byClient.map(({ profile }) => profile)].map((profile) => profile.denied)

  return {
    resourceRules: resources.all,
    usesAddresses:
      Boolean(options.entries) || [tools, prompts, resources].some(({ all }) => all.some((rule) => rule.admits)),
    hasClientProfiles: byClient.length > 0,
    rulesOf: (entry) => [
      ...(entry.kind === "tool" ? tools : entry.kind === "prompt" ? prompts : resources).covering(entry),
      ...(options.entries?.(entry) ?? []).map(compilePicked),
    ],
    profilesOf(clientId = "") {
      const key = byClient.findIndex(({ test }) => test(clientId))
      const own = byClient[key]?.profile
      return { key, profiles: own ? [...common, own] : common }
    },
    unused: (catalog) => [
      ...unusedIn(tools, catalog.of("tool")),
      ...unusedIn(prompts, catalog.of("prompt")),
      ...denied.flatMap((group) => unusedIn(group, catalog.entries)),
    ],
  }
}
