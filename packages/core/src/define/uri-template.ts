// Matches as the SDK's UriTemplate does, but in linear time: its regular expression takes cubic time on a template
// such as `logs://{year}-{month}-{day}`, so that one long URI would stop the server for many seconds.
import type { JsonObject } from "../seam/json.ts"

type Operator = "+" | "#" | "." | "/" | "?" | "&"
type Split<List extends string> = List extends `${infer First},${infer Rest}` ? First | Split<Rest> : List
type Names<Template extends string> = Template extends `${string}{${infer Expression}}${infer Rest}`
  ? Split<Expression extends `${Operator}${infer List}` ? List : Expression> | Names<Rest>
  : never

/** The variables of a URI template. An exploded one, such as `{ids*}`, may be a list. */
export type VariablesOf<Template extends string> = {
  readonly [Name in Names<Template> as Name extends `${infer Bare}*` ? Bare : Name]: Name extends `${string}*`
    ? string | string[]
    : string
}

interface Variable {
  readonly name: string
  /** The characters that end it. */
  readonly stops: string
  /** Several values, between commas. */
  readonly exploded: boolean
}

/** A variable, or the spellings of some literal text. */
type Step = Variable | readonly string[]

const STOPS: Readonly<Record<string, string>> = { "+": "\n\r\u2028\u2029", "#": "\n\r\u2028\u2029", "?": "&", "&": "&" }

/** A client may send a space or a non-ASCII character as it is, or percent-encoded. */
const literalSteps = (text: string): Step[] =>
  (text.match(/[!-~]+|[^!-~]/gu) ?? []).map((part) => (/[!-~]/.test(part) ? [part] : [part, encodeURIComponent(part)]))

function expressionSteps(expression: string, template: string): Step[] {
  const operator = /^[+#./?&]?/.exec(expression)?.[0] ?? ""
  const names = expression.slice(operator.length).split(",")
  const isQuery = operator === "?" || operator === "&"
  return names.flatMap((written, index): Step[] => {
    const name = written.replace(/\*$/, "")
    if (!/^[\w.%-]+$/.test(name) || (index > 0 && !isQuery)) {
      throw new TypeError(`"${template}": {${expression}} cannot be matched. Give each variable its own {name}.`)
    }
    const variable = { name, stops: STOPS[operator] ?? "/,", exploded: name !== written }
    if (isQuery) return [[`${index === 0 ? operator : "&"}${name}=`], variable]
    return operator === "." || operator === "/" ? [[operator], variable] : [variable]
  })
}

/**
 * For each place in `uri`, where `step` ends at the latest if it starts there and the later steps can match the rest,
 * which `later` says in the same way. Zero where it cannot.
 */
function endsOf(step: Step, uri: string, later: readonly number[]): number[] {
  const ends = new Array<number>(uri.length + 1).fill(0)
  for (let at = uri.length - 1; at >= 0; at--) {
    if (!("name" in step)) {
      const spelling = step.find((text) => later[at + text.length] && uri.startsWith(text, at))
      if (spelling) ends[at] = at + spelling.length
    } else if (!step.stops.includes(uri.charAt(at))) {
      const overComma = step.exploded && uri[at + 1] === "," && ends[at + 2]
      ends[at] = ends[at + 1] || overComma || (later[at + 1] ? at + 1 : 0)
    }
  }
  return ends
}

function variablesIn(steps: readonly Step[], uri: string): JsonObject | undefined {
  let later = new Array<number>(uri.length + 1).fill(0).fill(uri.length, -1)
  const ends = steps.toReversed().map((step) => {
    later = endsOf(step, uri, later)
    return later
  })
  if (!later[0]) return undefined

  const variables: Record<string, unknown> = {}
  let at = 0
  for (const step of steps) {
    const end = ends.pop()?.[at] as number
    if ("name" in step) {
      const value = uri.slice(at, end)
      const isList = step.exploded && value.includes(",")
      variables[step.name] = isList ? value.split(",").map(decodeURIComponent) : decodeURIComponent(value)
    }
    at = end
  }
  return variables
}

/** The `match` function of a template entry. */
export function templateMatcher(template: string): (uri: string) => JsonObject | undefined {
  if (!/^[^{}]*(\{[^{}]+\}[^{}]*)*$/.test(template)) throw new TypeError(`"${template}" is not a URI template.`)
  const steps = template
    .split(/[{}]/)
    .flatMap((part, index) => (index % 2 === 0 ? literalSteps(part) : expressionSteps(part, template)))
  const start = /^[!-z|~]*/.exec(template)?.[0] ?? ""
  return (uri) => {
    try {
      return uri.startsWith(start) ? variablesIn(steps, uri) : undefined
    } catch {
      return undefined // A broken escape names no resource.
    }
  }
}
