import { expect, test } from "vitest"
import { FAULTS } from "../src/faults/index.ts"
import { failures } from "../src/harness/report.ts"

const short = { replicas: 2, perSecond: 40, calmMs: 700, faultMs: 1000, only: "immediate stop" }
const runs = ["database", "issuer", "upstream", ...(process.platform === "linux" ? ["disk"] : [])]

test.each(runs)("a failing %s doubles, loses and lets through nothing", { timeout: 180_000 }, async (name) => {
  const { criteria, notes, tables } = await FAULTS[name](short)
  expect([...failures(criteria), ...notes]).toEqual([])
  for (const { done } of Object.values(tables.Orders)) expect(done).toBeGreaterThan(0)
})
