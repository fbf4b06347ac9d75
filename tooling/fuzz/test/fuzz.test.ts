import { expect, test } from "vitest"
import { fuzz, TARGETS } from "../src/fuzz.ts"

const SLOW = { audit: 60, check: 100, config: 150, hosts: 200, http: 500, openapi: 150, redaction: 300 }

async function withstands(target) {
  const { cases, accepted } = await fuzz({ target, seed: 1, cases: SLOW[target] ?? 1000 })
  // The input is neither all refused at the door nor all harmless.
  expect(accepted).toBeGreaterThan(0)
  expect(accepted).toBeLessThan(cases)
}

test.each(Object.keys(TARGETS))("%s withstands damaged input", { timeout: 60_000 }, withstands)

test.each([
  ["throws", /null/],
  ["hangs", /hangs/, 500],
  ["grows", /memory/],
])("a parser that %s is reported with its case", { timeout: 60_000 }, async (target, reason, hangMs = undefined) => {
  const module = new URL("faulty.ts", import.meta.url).href
  const { message } = await fuzz({ target, module, seed: 1, cases: 9, hangMs }).catch((error) => error)
  expect(message).toContain("--from 3:")
  expect(message).toMatch(reason)
})
