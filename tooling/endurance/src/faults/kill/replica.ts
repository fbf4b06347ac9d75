// One process of the server under test. Arguments: "server" or "worker", the store, the ledger, the key.
import { approval } from "@bulkhead-mcp/approval"
import { defineServer } from "@bulkhead-mcp/core"
import { idempotency } from "@bulkhead-mcp/idempotency"
import { startWorker, tasks } from "@bulkhead-mcp/tasks"
import { serveHttp } from "@bulkhead-mcp/transport-http"
import { orderTools } from "../../orders/index.ts"

const [role, store, ledger, key] = process.argv.slice(2) as [string, string, string, string]
const leaseMs = 2000

const server = defineServer({
  name: "crash",
  version: "1.0.0",
  keys: [key],
  tools: orderTools(ledger),
  use: [
    idempotency({ store, leaseMs }),
    approval({ store, openBrowser: false, maxWaiting: 1000 }),
    tasks({ store, waitMs: 100, limits: { leaseMs } }),
  ],
})

console.log(role === "worker" ? await startWorker(server).then(() => "") : (await serveHttp(server, { port: 0 })).url)
