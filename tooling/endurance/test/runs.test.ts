import { expect, test } from "vitest"
import { failures } from "../src/harness/report.ts"
import { staysFlat } from "../src/runs/flat.ts"
import { CASES, overload } from "../src/runs/overload.ts"
import { slow } from "../src/runs/slow/run.ts"
import { soak } from "../src/runs/soak.ts"

const LONG_MS = 180_000

test("every kind of act is answered rightly, and the ledger balances", { timeout: LONG_MS }, async () => {
  const { criteria, tables, notes } = await soak({ minutes: 0.05, perSecond: 50 })
  expect([...failures(criteria), ...notes]).toEqual([])
  expect(Object.entries(tables.Acts).filter(([, { sent }]) => sent === 0)).toEqual([])
})

test("a saw-tooth is flat, and one that climbs is not", () => {
  const tooth = (climb) => Array.from({ length: 120 }, (_, at) => 100 + (at % 9) * 10 + at * climb)
  const judge = (climb) => failures([staysFlat({ name: "rows", values: tooth(climb), share: 0.1, slack: 0 })])
  expect([judge(0).length, judge(0.5).length]).toEqual([0, 1])
})

test("at ten times capacity each call is served or refused", { timeout: LONG_MS }, async () => {
  const capped = { ...CASES["waits, with a cap"], ms: 200 }
  const { Figures } = (await overload({ minutes: 0.03, cases: { capped } })).tables
  expect(Figures.neither.capped).toBe(0)
  expect(Math.min(Figures.served.capped, Figures.refused.capped)).toBeGreaterThan(0)
})

const budgetBytes = 16 * 2 ** 20

test("slow peers hold no more than the budget, and honest calls are served", { timeout: LONG_MS }, async () => {
  const ways = ["bodies", "frames", "results"]
  const limits = { bufferedBytes: budgetBytes }
  const { criteria } = await slow({ transports: ["http", "websocket"], ways, peers: 20, budgetBytes, limits })
  expect(criteria.length).toBe(12)
  expect(failures(criteria)).toEqual([])
})

test("a server that holds more than that is found out", { timeout: LONG_MS }, async () => {
  const { criteria } = await slow({ transports: ["http"], ways: ["bodies"], peers: 20, budgetBytes })
  expect(failures(criteria)).toEqual([expect.stringContaining("MiB held")])
})
