// Schema libraries drop unknown keys silently, so a model's typo in an optional argument would go unnoticed.
import { isJsonObject, type JsonObject, resolveRef } from "../seam/json.ts"
import { memoise } from "../seam/memo.ts"
import { hasType, type Issue } from "./schema.ts"

const OPENERS = ["additionalProperties", "unevaluatedProperties", "patternProperties"]
const COMBINERS = ["allOf", "anyOf", "oneOf", "$ref", "if", "dependentSchemas"]
const PARTIAL = ["allOf", "if", "then", "else", "not", "dependentSchemas", "contains"]

const hasAny = (schema: JsonObject, keywords: readonly string[]) => keywords.some((key) => schema[key] !== undefined)

/** Says in the listed schema that unknown keys are refused, wherever that is expressible. */
export const closeObject = (schema: JsonObject, keyword: string | undefined): JsonObject =>
  isJsonObject(schema.properties) &&
  !hasAny(schema, OPENERS) &&
  !hasAny(schema, COMBINERS) &&
  !PARTIAL.includes(`${keyword}`)
    ? { ...schema, additionalProperties: false }
    : schema

/** Finds the first unknown key in a value that is otherwise valid. */
type Finder = (value: unknown) => Found | undefined
type Found = { readonly message: string; readonly path: readonly (string | number)[] }

const subschemas = (list: unknown): JsonObject[] => (Array.isArray(list) ? list.filter(isJsonObject) : [])

const inside = (step: string | number, found: Found): Found => ({ ...found, path: [step, ...found.path] })

export function compileUnknownKeys(root: JsonObject): (value: unknown) => Issue | undefined {
  const compileOnce = memoise(compile)

  function follow(schema: JsonObject): JsonObject {
    const target = schema.properties ? schema : resolveRef(root, schema.$ref)
    return isJsonObject(target) ? target : schema
  }

  function finderFor(given: unknown): Finder | undefined {
    if (!isJsonObject(given)) return undefined
    const schema = follow(given)
    if (!hasAny(schema, ["properties", "additionalProperties", "items", "prefixItems", ...COMBINERS])) return undefined
    // Compiled on first use, which also ends the recursion of a schema that refers to itself.
    let finder: Finder | undefined
    return (value) => {
      if (typeof value !== "object" || value === null) return undefined
      finder ??= compileOnce(schema)
      return finder(value)
    }
  }

  function compile(schema: JsonObject): Finder {
    const branches = subschemas(schema.anyOf ?? schema.oneOf).map(follow)
    if (branches.length > 0 && !schema.properties) return compileUnion(branches)
    return hasType(schema, "array") ? compileArray(schema) : compileObject(schema)
  }

  /** Cheap signs that a value was meant for a branch: its type, its required keys and its discriminator. */
  function fits(branch: JsonObject, value: unknown): boolean {
    if (branch.type === undefined) return !hasAny(branch, ["const", "enum"])
    if (!isJsonObject(value)) return hasType(branch, "array")
    const required = Array.isArray(branch.required) ? branch.required : []
    if (!hasType(branch, "object") || !required.every((key) => Object.hasOwn(value, key))) return false
    return Object.entries(isJsonObject(branch.properties) ? branch.properties : {}).every(
      ([key, property]) =>
        !isJsonObject(property) ||
        !("const" in property) ||
        !Object.hasOwn(value, key) ||
        value[key] === property.const,
    )
  }

  function compileUnion(branches: readonly JsonObject[]): Finder {
    const finders = branches.map(finderFor)
    // Branches that share a member would each check it again, at every level of a union that refers to itself.
    const remembered = memoise((value: object) => {
      let first: ReturnType<Finder>
      for (const [index, branch] of branches.entries()) {
        if (!fits(branch, value)) continue
        const found = finders[index]?.(value)
        if (!found) return null
        first ??= found
      }
      return first ?? null
    })
    return (value) => remembered(value as object) ?? undefined
  }

  function compileArray(schema: JsonObject): Finder {
    const leading = Array.isArray(schema.prefixItems) ? schema.prefixItems.map(finderFor) : []
    const others = finderFor(schema.items)
    return (value) => {
      if (!Array.isArray(value) || (!others && leading.length === 0)) return undefined
      for (let index = 0; index < value.length; index++) {
        const found = (index < leading.length ? leading[index] : others)?.(value[index])
        if (found) return inside(index, found)
      }
      return undefined
    }
  }

  function compileObject(schema: JsonObject): Finder {
    const parts = [schema, ...subschemas(schema.allOf).map(follow)]
    const declared = parts.flatMap((part) => (isJsonObject(part.properties) ? Object.entries(part.properties) : []))
    const known = new Map(declared.map(([key, property]) => [key, finderFor(property) ?? null]))
    const closed =
      schema.additionalProperties === false && !schema.patternProperties
        ? true
        : parts.length > 1 &&
          parts.every((part) => part.properties && !hasAny(part, [...OPENERS, "anyOf", "oneOf", "if"]))
    const others = finderFor(schema.additionalProperties)
    return (value) => {
      if (!isJsonObject(value)) return undefined
      for (const key in value) {
        const finder = known.get(key)
        if (finder === null) continue
        if (!finder && closed) {
          return { message: `unknown key (known: ${[...known.keys()].join(", ") || "none"})`, path: [key] }
        }
        const found = (finder ?? others)?.(value[key])
        if (found) return inside(key, found)
      }
      return undefined
    }
  }

  return finderFor(root) ?? (() => undefined)
}
