import { randomUUID } from "node:crypto"
import { defineServer, defineTool, runWithoutIdempotency, type ToolDefinition } from "@bulkhead-mcp/core"
import { type Relay, startRelay } from "@bulkhead-mcp/services"
import { serveHttp } from "@bulkhead-mcp/transport-http"
import * as z from "zod"
import { type Client, succeeded } from "../harness/client.ts"
import type { Report } from "../harness/report.ts"
import { type Ground, startReplica, startStack } from "../harness/stack.ts"
import { record } from "../orders/index.ts"
import { countOf, drill, eventually, type FaultOptions, planOf } from "./drill.ts"

/** Neither has a guard of its own: whatever the gateway sends takes effect. */
async function startUpstreams({ settings, onClose }: Ground): Promise<{ search: string; relay: Relay }> {
  async function serve(name: string, tools: ToolDefinition[]) {
    const served = await serveHttp(defineServer({ name, version: "1.0.0", tools }), { port: 0, handleSignals: false })
    onClose(served.close)
    return served.url
  }
  const find = defineTool({
    name: "find",
    description: "Finds nothing.",
    risk: "read",
    input: z.object({ query: z.string() }),
    run: ({ query }) => ({ query }),
  })
  const acting = (name: string) =>
    defineTool({
      name,
      description: "Acts on an order.",
      risk: "write",
      waive: [runWithoutIdempotency],
      input: z.object({ order: z.string() }),
      run({ order }) {
        const receipt = randomUUID()
        record(settings.ledger, { order, action: "write", receipt })
        return { receipt }
      },
    })
  const relay = await startRelay(await serve("orders", ["plain", "approved", "purge"].map(acting)))
  onClose(relay.close)
  return { search: await serve("search", [find]), relay }
}

/** One of a gateway's two upstreams stops reading. Afterwards it acts on all that it had been sent meanwhile. */
export async function upstream(options: FaultOptions): Promise<Report> {
  const plan = planOf(options)
  let starting: ReturnType<typeof startUpstreams> | undefined
  async function start(ground: Ground) {
    starting ??= startUpstreams(ground)
    const { search, relay } = await starting
    return startReplica(ground, { search, orders: relay.url }, new URL("gateway-replica.ts", import.meta.url))
  }
  const stack = await startStack({ ...plan, start })
  const { relay } = await (starting as ReturnType<typeof startUpstreams>)

  async function during(replicas: readonly Client[]) {
    const token = await stack.token("reader")
    const reads = (replica: Client) => replica.call("find", { query: "" }, { token }).then(succeeded)
    const value = await countOf(replicas.map((replica) => eventually(() => reads(replica))))
    return [{ name: "replicas that serve the other upstream", value, least: plan.replicas }]
  }
  const fault = { name: "upstream hung", begin: relay.freeze, during, end: relay.thaw }
  return drill(stack, plan, { faults: [fault], kinds: ["plain", "approved"], losesAnswers: true })
}
