// A separate entry point, so that servers without foreign schemas never load ajv.
import { Ajv, type ErrorObject, type FuncKeywordDefinition, type ValidateFunction } from "ajv"
import { Ajv2019 } from "ajv/dist/2019.js"
import { Ajv2020 } from "ajv/dist/2020.js"
import formats from "ajv-formats"
import { invalidArguments } from "./define/arguments.ts"
import { type Issue, type Schema, validate } from "./define/schema.ts"
import type { Entry } from "./seam/catalog.ts"
import { canonicalJson, type JsonObject } from "./seam/json.ts"

function dialectOf({ $schema = "https://json-schema.org/draft/2020-12/schema" }: JsonObject) {
  if (/\/2020-12\/schema#?$/.test(`${$schema}`)) return Ajv2020
  if (/\/2019-09\/schema#?$/.test(`${$schema}`)) return Ajv2019
  if (/\/draft-0[67]\/schema#?$/.test(`${$schema}`)) return Ajv
  throw new TypeError(`The JSON Schema dialect "${$schema}" is not supported. Use 2020-12, 2019-09 or draft-07.`)
}

/** In place of ajv's own, which compares every pair of objects: a megabyte of them would take minutes. */
const uniqueItems: FuncKeywordDefinition = {
  keyword: "uniqueItems",
  type: "array",
  errors: false,
  error: { message: "must NOT have duplicate items" },
  validate: (wanted: unknown, items: unknown[]) => !wanted || new Set(items.map(canonicalJson)).size === items.length,
}

/** Each schema gets its own instance, so that its `$id` cannot shadow another's and it can be collected. */
function compile(schema: JsonObject): ValidateFunction {
  const ajv = new (dialectOf(schema))({
    strict: false,
    meta: false,
    validateSchema: false,
    logger: false,
    ownProperties: true,
  })
  formats.default(ajv, { keywords: false })
  ajv.removeKeyword("uniqueItems").addKeyword(uniqueItems)
  // With `$async` ajv returns a promise, which would count as valid.
  const { $async: _, ...synchronous } = schema
  return ajv.compile(synchronous)
}

function toIssue({ instancePath, message = "is invalid", params }: ErrorObject): Issue {
  const path = instancePath.split("/").slice(1)
  if (params.additionalProperty) return { path: [...path, params.additionalProperty], message: "unknown key" }
  return { path, message: params.allowedValues ? `${message}: ${JSON.stringify(params.allowedValues)}` : message }
}

/** A JSON Schema as the `input` or `output` of a tool. It is compiled on first use, and no `$ref` is ever fetched. */
export function fromJsonSchema<T = JsonObject>(schema: JsonObject): Schema<T> {
  let check: ValidateFunction | undefined
  return {
    "~standard": {
      version: 1,
      vendor: "bulkhead",
      jsonSchema: { input: () => schema, output: () => schema },
      validate(value) {
        check ??= compile(schema)
        return check(value) ? { value: value as T } : { issues: (check.errors ?? []).map(toIssue) }
      },
    },
  }
}

/** The `parse` of a foreign tool's entry: its own schema, exactly as declared. */
export function parserFor(inputSchema: JsonObject): NonNullable<Entry["parse"]> {
  const schema = fromJsonSchema(inputSchema)
  return (args) => validate(schema, args, invalidArguments)
}
