export type JsonObject = Readonly<Record<string, unknown>>

export const isJsonObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value)

/** Reads a key that came from outside, without finding `constructor` and its kin on the prototype. */
export const own = <T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined =>
  record !== undefined && Object.hasOwn(record, key) ? record[key] : undefined

const unescapeStep = (step: string) =>
  process.getBuiltinModule("node:querystring").unescape(step).replaceAll("~1", "/").replaceAll("~0", "~")

/** What a `$ref` such as `#/$defs/node` points at. One to another document or to an anchor gives `undefined`. */
export function resolveRef(root: unknown, ref: unknown): unknown {
  if (typeof ref !== "string" || (ref !== "#" && !ref.startsWith("#/"))) return undefined
  let node = root
  for (const step of ref.split("/").slice(1)) {
    if (typeof node !== "object" || node === null) return undefined
    node = own(node as JsonObject, /[%~]/.test(step) ? unescapeStep(step) : step)
  }
  return node
}

const sortKeys = (_key: string, value: unknown) =>
  isJsonObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value

/** The same text for any order of keys. */
export const canonicalJson = (value: unknown): string => JSON.stringify(value, sortKeys) ?? ""

/** SHA-256 of a JSON value. Stored data depends on it: it must never change. */
export const digest = (value: unknown): string =>
  process.getBuiltinModule("node:crypto").hash("sha256", canonicalJson(value), "base64url")

/** The path to the first number in a JSON value that passes the test. */
export function findNumber(value: unknown, test: (number: number) => boolean): string[] | undefined {
  if (typeof value === "number") return test(value) ? [] : undefined
  if (typeof value !== "object" || value === null) return undefined
  for (const [key, inner] of Object.entries(value)) {
    const path = findNumber(inner, test)
    if (path) return [key, ...path]
  }
  return undefined
}
