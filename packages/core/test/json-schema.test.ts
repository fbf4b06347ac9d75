import { expect, test } from "vitest"
import { fromJsonSchema } from "../src/json-schema.ts"

const issuesOf = (schema, value) => fromJsonSchema(schema)["~standard"].validate(value).issues
const unique = { type: "array", uniqueItems: true }

test("uniqueItems compares values, whatever the order of their keys", () => {
  const twice = JSON.parse('[{ "a": 1, "b": [2] }, { "b": [2], "a": 1.0 }]')
  expect(issuesOf(unique, twice)).toEqual([{ path: [], message: "must NOT have duplicate items" }])
  expect(issuesOf({ ...unique, uniqueItems: false }, twice)).toBeUndefined()
  expect(issuesOf(unique, [1, "1", [1], { 1: 1 }, null, "null"])).toBeUndefined()
})

test("uniqueItems reads each item once, and does not compare every pair", () => {
  let reads = 0
  const items = Array.from({ length: 1000 }, (_, id) => ({
    get id() {
      reads++
      return id
    },
  }))
  expect(issuesOf(unique, items)).toBeUndefined()
  expect(reads).toBe(1000)
})
