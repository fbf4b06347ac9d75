import { runWithoutIdempotency } from "@bulkhead-mcp/core"
import { startPostgres, startRelay } from "@bulkhead-mcp/services"
import { openStore } from "@bulkhead-mcp/store"
import { textOf } from "@bulkhead-mcp/testing"
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest"
import { defineTask } from "../src/index.ts"
import { gate, replicas } from "./support.ts"

let postgres
beforeAll(async () => {
  postgres = await startPostgres()
})
afterAll(() => postgres?.close())

const job = (run) =>
  defineTask({ name: "job", description: "A job.", risk: "write", waive: [runWithoutIdempotency], run })

test("an outage that outlasts a lease takes no task from its worker", { timeout: 60_000 }, async () => {
  const held = gate()
  const tool = job((_args, task) => task.step("charge", held.pass))
  const server = await replicas(postgres.url, [tool], { limits: { leaseMs: 2000 } })()
  const id = await server.start("job")
  await held.reached()

  await postgres.stop()
  held.open("Charged.")
  // Longer than the lease, and than any short series of retries.
  await new Promise((resolve) => setTimeout(resolve, 7000))
  await postgres.start()
  expect(textOf((await server.reach(id)).result)).toBe("Charged.")
  expect(held.entered).toBe(1)
})

test("a worker whose connections were stranded by a failover goes on by itself", { timeout: 60_000 }, async () => {
  const relay = await startRelay(postgres.url)
  const store = await openStore(relay.url, { timeoutMs: 1000 })
  onTestFinished(() => relay.close().then(store.close))
  const start = replicas(postgres.url, [job(() => "Done.")], { limits: { leaseMs: 2000 } })
  await start({ store })
  const server = await start({ worker: false })
  await server.reach(await server.start("job"))

  relay.strand()
  const id = await server.start("job")
  await expect.poll(async () => (await server.get(id)).status, { timeout: 40_000 }).toBe("completed")
})
