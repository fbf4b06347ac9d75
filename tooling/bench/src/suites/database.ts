// What each kind of call costs one PostgreSQL, behind the preset with everything in the store. Linux only.
import { randomUUID } from "node:crypto"
import { readFileSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import { defineServer, defineTool } from "@bulkhead-mcp/core"
import { preset } from "@bulkhead-mcp/preset"
import { startPostgres } from "@bulkhead-mcp/services"
import { openStore, type Store } from "@bulkhead-mcp/store"
import { defineTask } from "@bulkhead-mcp/tasks"
import { startTestServer, testPrincipal } from "@bulkhead-mcp/testing"
import * as z from "zod"
import { atMost, type Suite, whole } from "../kit/measurement.ts"

const CALLERS = 32
/** Longer than the audit and the bus keep anything back. */
const SETTLE_MS = 200

const common = { description: "Acts on an order.", input: z.object({ order: z.string() }) }
const run = ({ order }: { order: string }) => ({ order, state: "done" })
const tools = [
  defineTool({ ...common, name: "read", risk: "read", run }),
  defineTool({ ...common, name: "write", risk: "write", run }),
  defineTool({ ...common, name: "approval", risk: "destructive", run }),
  defineTask({ ...common, name: "task", risk: "write", run: (args, task) => task.step("act", () => run(args)) }),
]

/** Each with its budget, in plain one-row inserts. The budgets only keep the costs from growing unnoticed. */
const KINDS = {
  read: ["A read", 1],
  write: ["A write", 2],
  approval: ["An approved write", 30],
  task: ["A task of one step", 30],
} as const

async function counters({ query }: Store) {
  const processes = await query<{ pid: number }>`SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()`
  const nanoseconds = processes.map(({ pid }) => Number.parseInt(readFileSync(`/proc/${pid}/schedstat`, "utf8"), 10))
  const [row] = await query<Record<"statements" | "transactions" | "walBytes", number>>`SELECT
    (SELECT sum(calls)::float8 FROM pg_stat_statements) AS statements,
    pg_snapshot_xmax(pg_current_snapshot())::text::float8 AS transactions,
    (pg_current_wal_insert_lsn() - '0/0')::float8 AS "walBytes"`
  return { ...(row as NonNullable<typeof row>), cpuMs: nanoseconds.reduce((sum, each) => sum + each) / 1e6 }
}

/** Rows and their indexes, without the space that dead rows hold until a vacuum. */
async function stored({ query }: Store) {
  await query`VACUUM FULL bulkhead_audit_blocks, bulkhead_idempotency, bulkhead_approvals, bulkhead_tasks`
  const size = (table: string) =>
    query<{ bytes: number }>`SELECT pg_total_relation_size(${table}::text::regclass) AS bytes`
  const tables = ["audit_blocks", "idempotency", "approvals", "tasks"]
  const [audit = 0, ...rest] = (await Promise.all(tables.map((name) => size(`bulkhead_${name}`)))).map(
    ([row]) => row?.bytes ?? 0,
  )
  return { auditBytes: audit, stateBytes: rest.reduce((sum, each) => sum + each) }
}

async function costOf(store: Store, calls: number, atOnce: number, act: (caller: number) => Promise<unknown>) {
  const spread = (count: number) =>
    Promise.all(
      Array.from({ length: atOnce }, async (_, caller) => {
        for (let index = caller; index < count; index += atOnce) await act(caller)
      }),
    )
  const sizes = await stored(store)
  // A vacuum voids the plans of prepared statements.
  const warming = Math.ceil(calls / 5)
  await spread(warming)
  await sleep(SETTLE_MS)
  const before = await counters(store)
  await spread(calls)
  await sleep(SETTLE_MS)
  const after = await counters(store)
  const grown = await stored(store)
  const each = (name: keyof typeof before) => (after[name] - before[name]) / calls
  const kept = (name: keyof typeof sizes) => whole((grown[name] - sizes[name]) / (calls + warming))
  const figures =
    `${each("statements").toFixed(2)} statements, ${each("transactions").toFixed(2)} writing transactions, ` +
    `${whole(1000 * each("cpuMs"))} µs of CPU, ${whole(each("walBytes"))} B of log, ` +
    `${kept("auditBytes")} B of audit, ${kept("stateBytes")} B of state`
  return { cpuMs: each("cpuMs"), figures }
}

const suite: Suite = async function* ({ quick }) {
  const settings = { shared_preload_libraries: "pg_stat_statements", autovacuum: "off" }
  const postgres = await startPostgres({ durable: true, settings })
  const [store, observer] = [await openStore(postgres.url), await openStore(postgres.url, { maxConnections: 1 })]
  try {
    await observer.query`CREATE EXTENSION pg_stat_statements`
    await observer.query`CREATE TABLE plain (id TEXT PRIMARY KEY)`
    const guards = preset({
      env: {},
      store,
      keys: ["1".repeat(64)],
      auth: { issuer: "https://issuer.example.com", audience: "https://orders.example.com/mcp" },
      rateLimit: { limits: [{ per: "user", limit: 1_000_000 }] },
      approval: { openBrowser: false },
    })
    const server = await startTestServer(defineServer({ name: "orders", version: "1.0.0", tools, use: [guards] }))
    const clients = Array.from({ length: CALLERS }, (_, index) =>
      server.client({
        principal: testPrincipal(`user-${index}`, { tenant: `tenant-${index % 4}` }),
        capabilities: { elicitation: {} },
        answer({ params }) {
          const fields = Object.keys((params?.requestedSchema as { properties: object } | undefined)?.properties ?? {})
          return { action: "accept", content: Object.fromEntries(fields.map((field) => [field, true])) }
        },
      }),
    )
    const calling = (name: string) => async (caller: number) => {
      const args = { order: randomUUID(), ...(name !== "read" && { idempotency_key: randomUUID() }) }
      const answer = JSON.stringify(await clients[caller]?.callTool(name, args))
      if (!answer.includes('"state":"done"')) throw new Error(`The ${name} did not finish: ${answer}`)
    }

    try {
      const calls = quick ? 1000 : 4000
      const plain = await costOf(
        observer,
        calls,
        CALLERS,
        () => store.query`INSERT INTO plain VALUES (${randomUUID()})`,
      )
      for (const [name, [title, target]] of Object.entries(KINDS)) {
        const together = await costOf(observer, calls, CALLERS, calling(name))
        const alone = await costOf(observer, calls / 8, 1, calling(name))
        yield atMost(
          `${title}: the database's CPU time against a plain insert's`,
          together.cpuMs / plain.cpuMs,
          target,
          `${CALLERS} at a time: ${together.figures}. One at a time: ${alone.figures}. An insert: ${whole(1000 * plain.cpuMs)} µs`,
        )
      }
    } finally {
      await server.close()
    }
  } finally {
    await Promise.all([store.close(), observer.close()])
    await postgres.close()
  }
}

export default suite
