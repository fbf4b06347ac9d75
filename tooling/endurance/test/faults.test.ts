import { mkdtempSync } from "node:fs"
import { join } from "node:path"
import { openAuditLog } from "@bulkhead-mcp/audit"
import { openStore } from "@bulkhead-mcp/store"
import { expect, onTestFinished, test } from "vitest"
import { FAULTS } from "../src/faults/index.ts"
import { reconcile } from "../src/faults/records.ts"
import { failures } from "../src/harness/report.ts"
import { record } from "../src/orders/index.ts"

const short = { replicas: 2, perSecond: 40, calmMs: 700, faultMs: 1000, only: "immediate stop" }
const runs = ["database", "issuer", "upstream", ...(process.platform === "linux" ? ["disk"] : [])]

test.each(runs)("a failing %s doubles, loses and lets through nothing", { timeout: 180_000 }, async (name) => {
  const { criteria, notes, tables } = await FAULTS[name](short)
  expect([...failures(criteria), ...notes]).toEqual([])
  for (const { done } of Object.values(tables.Orders)) expect(done).toBeGreaterThan(0)
})

test("the books notice an effect with no intent, and an answer with no record", async () => {
  const folder = mkdtempSync(join(process.env.BULKHEAD_STATE_DIR, "books-"))
  const settings = { key: "1".repeat(64), ledger: join(folder, "ledger.jsonl") }
  const store = await openStore(join(folder, "store.sqlite"))
  onTestFinished(store.close)
  await store.query`CREATE TABLE effects AS SELECT 'in a transaction' AS name`
  for (const order of ["whole", "unrecorded"]) record(settings.ledger, { order, action: "write", receipt: "" })
  const log = await openAuditLog({ name: "books", directory: folder, keys: [settings.key] })
  log.record({ type: "intent", arguments: { order: "whole" } })
  log.record({ type: "call", outcome: "ok", arguments: { order: "whole" } })
  log.record({ type: "call", outcome: "refused", arguments: { order: "unrecorded" } })
  await log.close()
  const found = await reconcile({ store, settings }, { directory: folder }, ["whole", "unrecorded"])
  expect(found).toMatchObject({ unrecorded: 2, missing: 1, findings: 0 })
})
