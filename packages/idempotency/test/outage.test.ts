import { openStore } from "@bulkhead-mcp/store"
import { expect, onTestFinished, test } from "vitest"
import { didNotRun, looksUpOutcome, transactionOf, writesInTransaction } from "../src/index.ts"
import { codeOf, send, sender, startReplicas, useDatabase } from "./setup.ts"

const database = useDatabase("postgres")

test("a write that runs through an outage longer than its lease is not taken for cut off", async () => {
  const gate = Promise.withResolvers()
  const { tool, sent } = sender({ after: () => gate.promise, traits: [looksUpOutcome(() => didNotRun)] })
  const { one, two } = await startReplicas([tool], { store: database.store, leaseMs: 60_000, waitMs: 0 })
  const first = send(one)
  await expect.poll(() => sent).toHaveLength(1)
  // As a long outage leaves it.
  await database.store.query`UPDATE bulkhead_idempotency SET lease_until = ${database.store.now} - 1`
  await database.postgres.stop()
  await database.postgres.start()
  await expect.poll(() => database.store.query`SELECT 1`).toHaveLength(1)

  expect(codeOf(await send(two))).toBe("in_progress")
  gate.resolve()
  await first
  expect(sent).toHaveLength(1)
})

test("a commit that gets no answer ends the call, and a repeat acts once", async () => {
  const store = await openStore(database.location, { timeoutMs: 1000 })
  onTestFinished(store.close)
  // A deferred check makes the commit wait for another transaction.
  await store.query`CREATE TABLE mails (id INTEGER UNIQUE DEFERRABLE INITIALLY DEFERRED)`
  const [inserted, unlock] = [Promise.withResolvers(), Promise.withResolvers()]
  const blocker = database.store.transaction(async ({ query }) => {
    await query`INSERT INTO mails VALUES (1)`
    inserted.resolve()
    await unlock.promise
    await query`DELETE FROM mails`
  })
  await inserted.promise
  const after = (call) => transactionOf(call).query`INSERT INTO mails VALUES (1)`
  const { tool, sent } = sender({ after, traits: [writesInTransaction] })
  const { one, two } = await startReplicas([tool], { store })

  expect(codeOf(await send(one))).toBe("interrupted")
  unlock.resolve()
  await blocker
  await expect.poll(async () => (await send(two)).structuredContent?.id).toBe(sent.length)
  expect(await database.store.query`SELECT id FROM mails`).toEqual([{ id: 1 }])
})
