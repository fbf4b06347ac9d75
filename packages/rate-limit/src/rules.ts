import { type Call, checkOptions, compileToolPattern, type Entry, isJsonObject, memoise } from "@bulkhead-mcp/core"
import { checkCount, type Meter, RATE_OPTIONS, type Rate, toMeter } from "./rate.ts"
import { PER, type Per, subjectOf } from "./subject.ts"

/** Which calls a rule counts, and who shares its allowance. */
export interface Selector {
  /** A list gives an allowance to each combination, such as `["user", "tool"]`. Default: `"user"`. */
  readonly per?: Per | readonly Per[] | undefined
  /** Only calls of these tools, in either spelling. `*` stands for any text. Default: every request. */
  readonly tools?: readonly string[] | undefined
  /** Only calls for which this holds. */
  readonly when?: ((call: Call) => boolean) | undefined
  /** Keeps shared counts with their rule when rules with `when` are reordered. */
  readonly name?: string | undefined
}

export interface RateRule extends Selector, Rate {}

export interface ConcurrencyRule extends Selector {
  readonly limit: number
}

/** The rules for the calls of one tool, resource or prompt, or for other requests. Each needs a `name`. */
export type RulesOf = (entry: Entry | undefined) => readonly RateRule[]

export interface Rule {
  readonly id: string
  readonly tools: readonly string[]
  /** Such as "per user and tool". */
  readonly label: string
  covers(entry: Entry | undefined): boolean
  holds(call: Call): boolean
  keyOf(call: Call): string
}

export type CompiledRate = Rule & { readonly meter: Meter }
export type CompiledCap = Rule & { readonly limit: number }

const SELECTOR_OPTIONS = ["per", "tools", "when", "name"]

export function toolMatcher(names: readonly string[]): (entry: Entry) => boolean {
  const patterns = names.map(compileToolPattern)
  return (entry) => entry.kind === "tool" && patterns.some((covers) => covers(entry))
}

function compile(selector: Selector, options: readonly string[], what: string): Rule {
  if (!isJsonObject(selector as unknown))
    throw new TypeError(`${what} must be an object, such as { per: "user", limit: 60 }.`)
  checkOptions(selector, [...SELECTOR_OPTIONS, ...options], what)
  const { tools, when, name } = selector
  const per = [selector.per ?? "user"].flat()
  if (per.length === 0 || !per.every((each) => PER.includes(each))) {
    throw new TypeError(`${what}: per must be one or several of ${PER.join(", ")}.`)
  }
  if (
    tools !== undefined &&
    !(Array.isArray(tools) && tools.length > 0 && tools.every((tool) => typeof tool === "string"))
  ) {
    throw new TypeError(`${what}: tools must be a list of names.`)
  }
  if (when !== undefined && typeof when !== "function") throw new TypeError(`${what}: when must be a function.`)
  const matches = tools || per.includes("tool") ? toolMatcher(tools ?? ["*"]) : undefined
  return {
    id: JSON.stringify([name, per, name ? null : tools]),
    tools: tools ?? [],
    label: `per ${per.join(" and ")}`,
    covers: (entry) => !matches || (entry !== undefined && matches(entry)),
    holds: when ?? (() => true),
    keyOf: subjectOf(per),
  }
}

function listOf<T>(rules: readonly T[], option: string): readonly T[] {
  if (!Array.isArray(rules)) throw new TypeError(`rateLimit: ${option} must be a list of rules.`)
  return rules
}

/** Rules that differ only in what no id holds, such as `when`, are told apart by their order. */
function numberer(): (id: string) => string {
  const alike = new Map<string, number>()
  return (id) => {
    const position = alike.get(id) ?? 0
    alike.set(id, position + 1)
    return `${id} ${position}`
  }
}

function compileRate(given: RateRule, what: string, numbered: (id: string) => string): CompiledRate {
  const rule = compile(given, RATE_OPTIONS, what)
  const meter = toMeter(given, rule.id, what)
  return { ...rule, meter: { ...meter, id: numbered(meter.id) } }
}

export interface Rates {
  /** Those that are known beforehand. */
  readonly listed: readonly CompiledRate[]
  /** Found once for each entry, so that a call never walks the rules of other tools. */
  of(entry: Entry | undefined): readonly CompiledRate[]
}

export function compileRates(limits: readonly RateRule[] | RulesOf): Rates {
  const numbered = numberer()
  const isList = typeof limits !== "function"
  const listed = listOf(isList ? limits : [], "limits").map((given, index) =>
    compileRate(given, `rateLimit: limits[${index}]`, numbered),
  )
  const compileNamed = memoise((given: RateRule) => {
    if (!given?.name) throw new TypeError("rateLimit: a rule that a function gives needs a name.")
    return compileRate(given, `rateLimit: the rule "${given.name}"`, numberer())
  })
  const find = (entry?: Entry) =>
    (isList ? listed : listOf(limits(entry), "limits()").map(compileNamed)).filter((rule) => rule.covers(entry))
  const general = find()
  const particular = memoise<Entry, CompiledRate[]>(find)
  const allAlike = isList && general.length === listed.length
  return { listed, of: (entry) => (allAlike || !entry ? general : particular(entry)) }
}

export function compileCaps(rules: number | readonly ConcurrencyRule[]): CompiledCap[] {
  const numbered = numberer()
  return listOf(typeof rules === "number" ? [{ limit: rules }] : rules, "concurrent").map((given, index) => {
    const what = `rateLimit: concurrent[${index}]`
    const rule = compile(given, ["limit"], what)
    checkCount(given.limit, `${what}: limit`)
    return { ...rule, id: numbered(rule.id), limit: given.limit }
  })
}
