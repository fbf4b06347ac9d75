// The keywords that hold no subschema. Documents get them wrong in many ways, and a tool's schema must still compile.
import { asText, type Node } from "../document/parse.ts"

const TYPES = new Set(["string", "number", "integer", "boolean", "object", "array", "null"])
const LONGEST_EXAMPLE = 100

const isText = (value: unknown) => typeof value === "string" && value !== ""
const isCount = (value: unknown) => Number.isInteger(value) && (value as number) >= 0
const isTrue = (value: unknown) => value === true
const anything = () => true
const isNames = (value: unknown) => Array.isArray(value) && value.every((name) => typeof name === "string")

/** Validators compile patterns in Unicode mode, which rejects much that other languages accept. */
export function isPattern(value: unknown): boolean {
  try {
    return typeof value === "string" && Boolean(new RegExp(value, "u"))
  } catch {
    return false
  }
}

/** Whatever is not here is dropped, extensions above all: `x-mcp-header` in a document must mean nothing to a host. */
const KEPT = new Map<string, (value: unknown) => boolean>([
  ["description", isText],
  ["title", isText],
  ["format", isText],
  ["contentEncoding", isText],
  ["contentMediaType", isText],
  ["pattern", isPattern],
  ["const", anything],
  ["default", anything],
  ["deprecated", isTrue],
  ["uniqueItems", isTrue],
  ["multipleOf", (value) => Number.isFinite(value) && (value as number) > 0],
  ["dependentRequired", (value) => typeof value === "object" && !!value && Object.values(value).every(isNames)],
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"].map((key) => [key, Number.isFinite] as const),
  ...["Length", "Items", "Properties", "Contains"].flatMap((key) => [
    [`min${key}`, isCount] as const,
    [`max${key}`, isCount] as const,
  ]),
])

/** A bound such as `minimum: "1"`. */
const isQuotedNumber = (value: unknown) => typeof value === "string" && /^-?\d+(?:\.\d+)?$/.test(value)

const isShort = (value: unknown) => typeof value !== "object" && `${value}`.length <= LONGEST_EXAMPLE

/** Copies one plain keyword in its 2020-12 form. */
export function copyKeyword(key: string, value: unknown, into: Node): void {
  const fits = KEPT.get(key)
  if (fits?.(value)) into[key] = value
  else if (fits && isQuotedNumber(value) && fits(Number(value))) into[key] = Number(value)
  else if (key === "type") {
    if (TYPES.has(value as string)) into.type = value
    else if (value === "file") Object.assign(into, { type: "string", format: "binary" })
    else if (Array.isArray(value)) {
      // An unquoted `null` in YAML is the value, not the name.
      const types = [...new Set(value.map(asText))]
      if (types.length > 0 && types.every((type) => TYPES.has(type))) into.type = types
    }
  } else if (key === "enum" && Array.isArray(value) && value.length > 0) into.enum = [...new Set(value)]
  else if (key === "required" && Array.isArray(value) && value.length > 0)
    into.required = [...new Set(value.map(asText))]
  else if (key === "example" && isShort(value)) into.examples = [value]
  else if (key === "examples" && Array.isArray(value) && value.every(isShort)) into.examples = value
}

/** Settles what depends on several keywords. */
export function finishKeywords(source: Node, schema: Node): Node {
  if (source.exclusiveMinimum === true && "minimum" in schema) {
    schema.exclusiveMinimum = schema.minimum
    delete schema.minimum
  }
  if (source.exclusiveMaximum === true && "maximum" in schema) {
    schema.exclusiveMaximum = schema.maximum
    delete schema.maximum
  }
  const { type } = schema
  // Unquoted in YAML, the choices of a string read as numbers and booleans, and no value could be both.
  if (type === "string" && Array.isArray(schema.enum) && schema.enum.some((choice) => typeof choice !== "string")) {
    schema.enum = [...new Set(schema.enum.map((choice) => (choice === null ? null : asText(choice))))]
  }
  if (type === "array" || (Array.isArray(type) && type.includes("array"))) schema.items ??= {}
  return source.nullable === true || source["x-nullable"] === true ? orNull(schema) : schema
}

function orNull(schema: Node): Node {
  if (schema.allOf || schema.anyOf || schema.oneOf || schema.not || schema.$ref || "const" in schema) {
    const { description, ...rest } = schema
    return { ...(description !== undefined && { description }), anyOf: [rest, { type: "null" }] }
  }
  return {
    ...schema,
    ...(schema.type !== undefined && { type: [...new Set([schema.type, "null"].flat())] }),
    ...(Array.isArray(schema.enum) && { enum: [...new Set([...schema.enum, null])] }),
  }
}
