// A gateway of a given size, with a rule of its own for every tool. It prints its address and what its start took.
import { mkdtempSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setFlagsFromString } from "node:v8"
import { runInNewContext } from "node:vm"
import { hashApiKey } from "@bulkhead-mcp/auth"
import { gateway } from "@bulkhead-mcp/gateway"
import { stringify } from "yaml"
import { toolName } from "../../kit/workload.ts"

const [key = "", scratch = "", url = "", serverCount, toolCount] = process.argv.slice(2)
process.env.BULKHEAD_STATE_DIR = mkdtempSync(join(scratch, "state-"))
setFlagsFromString("--expose-gc")

function heapBytes() {
  runInNewContext("gc")()
  return process.memoryUsage().heapUsed
}

const recordOf = (count: number, entry: (index: number) => [string, object]) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)))

const ruleOf = (index: number) => ({
  risk: "read",
  scopes: ["read"],
  roles: ["staff", `team-${index}`],
  arguments: { limit: { maximum: 10 } },
  rateLimits: [{ limit: 100_000_000 }],
  redaction: { keys: [`private${index % 10}`] },
})

function writeConfig(servers: number, tools: number): string {
  const file = join(mkdtempSync(join(scratch, "gateway-")), "gateway.yaml")
  const config = {
    auth: { apiKeys: [{ hash: hashApiKey(key), subject: "bench", scopes: ["read"], roles: ["staff"] }] },
    pins: { firstSeen: "accept" },
    rateLimits: [{ limit: 100_000_000 }],
    servers: recordOf(servers, (index) => [
      `s${index}`,
      { url, limits: { startMs: 60_000 }, tools: recordOf(tools, (tool) => [toolName(tool), ruleOf(tool)]) },
    ]),
  }
  writeFileSync(file, stringify(config))
  return file
}

// Loading the modules takes the same time at any size, and would flatter the ratio.
await (await gateway({ config: writeConfig(1, 1), port: 0, handleSignals: false })).close()

const config = writeConfig(Number(serverCount), Number(toolCount))
const before = heapBytes()
const began = performance.now()
const running = await gateway({ config, port: 0, watchMs: false })
const startMs = performance.now() - began
console.log(JSON.stringify({ url: running.url, startMs, heapBytes: heapBytes() - before }))
