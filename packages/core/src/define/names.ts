import { compilePattern } from "../foreign/pattern.ts"
import { digest } from "../seam/json.ts"

const LONGEST = 64

/** The form of a tool's name that every host accepts: `[A-Za-z0-9_-]`, at most 64 characters. */
export function portableName(name: string): string {
  const plain = name.replace(/[^\w-]/g, "_")
  return plain.length <= LONGEST ? plain : `${plain.slice(0, LONGEST - 9)}_${digest(name).slice(0, 8)}`
}

/** Tests whether a name or pattern, in its dotted or its portable spelling, covers a tool. */
export function compileToolPattern(pattern: string): (tool: { name: string; alias?: string | undefined }) => boolean {
  const exact = compilePattern(pattern).test
  const portable = compilePattern(pattern.split("*").map(portableName).join("*")).test
  return ({ name, alias = name }) => exact(alias) || exact(name) || portable(name)
}
