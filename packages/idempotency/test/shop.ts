// A server in a process of its own. Its effects are lines in a file, outside the store.
import { appendFileSync, readFileSync } from "node:fs"
import { defineServer, defineTool } from "@bulkhead-mcp/core"
import * as z from "zod"
import { idempotency, looksUpOutcome, operationId, transactionOf, writesInTransaction } from "../src/index.ts"

const output = z.object({ order: z.string() })
const order = (name, run, traits = [], ask = undefined) =>
  defineTool({
    name,
    description: "Place an order.",
    risk: "write",
    input: z.object({ item: z.string() }),
    output,
    preview: ({ item }) => `Would order ${item}.`,
    traits,
    ask,
    run,
  })

export function shop({ store, effects, afterEffect = () => {} }) {
  async function place({ item }, call) {
    appendFileSync(effects, `${operationId(call)}\n`)
    await afterEffect()
    return { order: item }
  }
  async function insert({ item }, call) {
    await transactionOf(call).query`INSERT INTO orders (item) VALUES (${item})`
    await afterEffect()
    return { order: item }
  }
  const lookup = ({ item }, first) =>
    readFileSync(effects, "utf8").includes(first.operationId) ? { order: item } : undefined
  const tools = [
    order("plain", place),
    order(
      "asks_first",
      (args, call) => place(args, call),
      [],
      async () => void (await afterEffect()),
    ),
    order("looked_up", place, [looksUpOutcome(lookup)]),
    order("in_transaction", insert, [writesInTransaction]),
  ]
  return defineServer({ name: "shop", version: "1", tools, use: [idempotency({ store, leaseMs: 1000 })] })
}

if (import.meta.main) {
  const [transport, store, effects, signal] = process.argv.slice(2)
  const afterEffect = () => signal && process.kill(process.pid, signal)
  const server = shop({ store: store || undefined, effects, afterEffect })
  if (transport === "stdio") await (await import("@bulkhead-mcp/transport-stdio")).serveStdio(server)
  else console.log((await (await import("@bulkhead-mcp/transport-http")).serveHttp(server, { port: 0 })).url)
}
