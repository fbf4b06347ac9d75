// Which of the configuration's rules hold for an entry.
import { type Catalog, defineTrait, type Entry, indexPatterns, own, templatePattern } from "@bulkhead-mcp/core"
import { OPERATION_META } from "@bulkhead-mcp/openapi"
import type { Rule } from "../config/rules.ts"
import type { ServerConfig } from "../config/schema.ts"

export const LISTS = ["tools", "prompts", "resources"] as const

export interface PlacedRule {
  /** Absent for what a server says of all its entries. */
  readonly kind?: (typeof LISTS)[number]
  readonly key: string
  readonly path: readonly string[]
  readonly says: Rule
}

/** One server's place in the gateway. */
export interface Mount {
  readonly name: string
  readonly config: ServerConfig
  readonly prefix: string
  readonly rules: readonly PlacedRule[]
  /** The server's own rule, and then those that name the entry, the most precise last. */
  rulesFor(entry: Entry): PlacedRule[]
}

function spellingsOf(entry: Entry): string[] {
  if (entry.kind === "template") return [templatePattern(entry.name)]
  // Only the OpenAPI backend has `run`. From an MCP server this key would be a way to pick its own rule.
  if (entry.kind !== "tool" || !entry.run) return [entry.name]
  return [entry.name, entry.alias ?? entry.name, String(entry.definition._meta?.[OPERATION_META])]
}

export function rulesOf(name: string, config: ServerConfig): [PlacedRule, ...PlacedRule[]] {
  const path = ["servers", name]
  const placed = LISTS.flatMap((kind) =>
    Object.entries<Rule | null>(config[kind]).map(([key, says]) => {
      return { kind, key, path: [...path, kind, key], says: says ?? {} }
    }),
  )
  return [{ key: "*", path, says: config }, ...placed]
}

export const patternOf = ({ kind, key }: PlacedRule): string => (kind === "resources" ? templatePattern(key) : key)

export function mountOf(name: string, config: ServerConfig): Mount {
  const rules = rulesOf(name, config)
  const indexOf = (list: PlacedRule["kind"]) =>
    indexPatterns(
      rules.filter(({ kind }) => kind === list),
      patternOf,
    )
  const resource = indexOf("resources")
  const indexes = { tool: indexOf("tools"), prompt: indexOf("prompts"), resource, template: resource }
  const rulesFor = (entry: Entry) => [rules[0], ...indexes[entry.kind](...spellingsOf(entry))]
  return { name, config, prefix: config.prefix ?? `${name}_`, rules, rulesFor }
}

const declares = (entry: Entry, argument: string) =>
  entry.kind === "prompt"
    ? entry.definition.arguments?.some(({ name }) => name === argument)
    : entry.kind === "tool" && own(entry.definition.inputSchema.properties, argument) !== undefined

/** What is most likely misspelt: a name would leave its tool under a looser pattern, an argument would stay allowed. */
export function idleRules({ rules, rulesFor }: Mount, { entries }: Catalog): string[] {
  const covered = Map.groupBy(
    entries.flatMap((entry) => rulesFor(entry).map((rule) => ({ rule, entry }))),
    ({ rule }) => rule,
  )
  return rules.flatMap((rule) => {
    const { kind, path, says } = rule
    const matches = covered.get(rule) ?? []
    if (matches.length === 0) {
      return kind === "tools" || kind === "prompts" ? `${path.join(".")}: Matches nothing that the server offers.` : []
    }
    return Object.entries(says.arguments ?? {})
      .filter(([name, schema]) => schema === false && !matches.some(({ entry }) => declares(entry, name)))
      .map(
        ([name]) => `${path.join(".")}.arguments.${name}: Forbids an argument that nothing under this rule declares.`,
      )
  })
}

/** For a setting that has one value, the most precise rule that gives it wins. */
export const settingOf = <Key extends keyof Rule>(rules: readonly PlacedRule[], key: Key): Rule[Key] =>
  rules.findLast(({ says }) => says[key] !== undefined)?.says[key]

export interface Origin {
  readonly mount: Mount
  /** The name by which its server knows it. */
  readonly name: string
  readonly rules: readonly PlacedRule[]
}

export const origin = defineTrait<Origin>({ name: "origin" })

/** None for the gateway's own tools. */
export const rulesOver = (entry: Entry | undefined): readonly PlacedRule[] =>
  (entry && origin.read(entry.policy)?.rules) ?? []
