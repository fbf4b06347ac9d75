import { excerpt, isJsonObject, own } from "@bulkhead-mcp/core"
import type { Parsed, Path } from "./parse.ts"
import { type Problem, refuse } from "./problems.ts"

export type Environment = Readonly<Record<string, string | undefined>>

const PLACEHOLDER = /\$(\$)?\{([^{}:]*)(?::-([^{}]*))?\}/g
const MAX_NESTING = 64

/**
 * Fills in `${NAME}` and `${NAME:-default}`. It works on a parsed value, so no secret can change the structure.
 * @throws {StartupError} with a line for each variable that is not set.
 */
export function fillFromEnvironment(value: unknown, env: Environment, placeOf?: Parsed["placeOf"]): unknown {
  const unset: Problem[] = []

  function fill(node: unknown, path: Path): unknown {
    if (path.length > MAX_NESTING) refuse([{ path, message: `Nested more than ${MAX_NESTING} deep` }], placeOf)
    if (Array.isArray(node)) return node.map((item, index) => fill(item, [...path, index]))
    if (isJsonObject(node)) {
      return Object.fromEntries(Object.entries(node).map(([key, item]) => [key, fill(item, [...path, key])]))
    }
    if (typeof node !== "string") return node
    return node.replace(PLACEHOLDER, (whole, escaped?: string, name = "", fallback?: string) => {
      if (escaped) return whole.slice(1)
      const found = own(env, name) || fallback
      if (found === undefined) unset.push({ path, message: `The environment variable ${excerpt(name)} is not set` })
      return found ?? ""
    })
  }

  const filled = fill(value, [])
  refuse(unset, placeOf)
  return filled
}
