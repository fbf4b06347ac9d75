// `<database> [API key]`: with a key, the preset on that store. Without, no guards, and the least that a store must do.
import { hashApiKey } from "@bulkhead-mcp/auth"
import { defineServer, defineTool, runWithoutIdempotency } from "@bulkhead-mcp/core"
import { preset } from "@bulkhead-mcp/preset"
import { openStore } from "@bulkhead-mcp/store"
import { defineTask } from "@bulkhead-mcp/tasks"
import { serveHttp } from "@bulkhead-mcp/transport-http"
import * as Effect from "effect/Effect"
import * as z from "zod"
import { ECHO, prose } from "./workload.ts"

const [location = "", key] = process.argv.slice(2)
const store = await openStore(location)

const input = z.object({ text: z.string(), bytes: z.number() })
const job = { description: "Takes text and gives text.", input, output: z.object({ text: z.string() }) }
const LARGEST = prose(4_000_000)
const work = ({ bytes }: z.infer<typeof input>) => ({ text: LARGEST.slice(0, bytes) })
const echo = defineTool({ ...ECHO, risk: "read", run: async (args) => args })

function guarded(apiKey: string) {
  const tools = [
    echo,
    defineTool({ ...job, name: "write", risk: "write", run: work }),
    defineTask({ ...job, name: "task", risk: "read", run: work }),
  ]
  const auth = { apiKeys: [{ hash: hashApiKey(apiKey), subject: "bench" }] }
  return { tools, use: [preset({ store, auth, rateLimit: { limits: [{ limit: 100_000_000 }] } })] }
}

async function bare() {
  await Effect.runPromise(
    store.migrate("jobs", [() => ["CREATE TABLE jobs (id TEXT PRIMARY KEY, state TEXT, data TEXT)"]]),
  )
  const { query } = store
  const write = defineTool({
    ...job,
    name: "write",
    risk: "write",
    input: input.extend({ idempotency_key: z.string() }),
    waive: [runWithoutIdempotency],
    async run(args) {
      const id = args.idempotency_key
      await query`INSERT INTO jobs (id, state) VALUES (${id}, 'running')`
      const result = work(args)
      await query`UPDATE jobs SET state = 'done', data = ${JSON.stringify(result)} WHERE id = ${id}`
      return result
    },
  })
  const task = defineTool({
    ...job,
    name: "task",
    risk: "read",
    async run(args) {
      const id = crypto.randomUUID()
      await query`INSERT INTO jobs (id, state, data) VALUES (${id}, 'waiting', ${JSON.stringify(args)})`
      const [taken] = await query<{ data: string }>`UPDATE jobs SET state = 'running' WHERE id = ${id} RETURNING data`
      const result = work(JSON.parse(taken?.data as string))
      await query`UPDATE jobs SET state = 'done', data = ${JSON.stringify(result)} WHERE id = ${id}`
      return result
    },
  })
  return { tools: [echo, write, task] }
}

const server = defineServer({ name: "bench", version: "1.0.0", ...(key ? guarded(key) : await bare()) })
console.log((await serveHttp(server, { port: 0 })).url)
