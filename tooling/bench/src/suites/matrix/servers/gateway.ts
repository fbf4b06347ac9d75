// `<upstream> <API key>`: the gateway with its default guards, under rate limits that the load does not reach.
import { join } from "node:path"
import { hashApiKey } from "@bulkhead-mcp/auth"
import { gateway } from "@bulkhead-mcp/gateway"

const [url = "", key = ""] = process.argv.slice(2)

const running = await gateway({
  port: 0,
  config: {
    auth: { apiKeys: [{ hash: hashApiKey(key), subject: "bench" }] },
    pins: { file: join(process.env.BULKHEAD_STATE_DIR as string, "pins.lock.json"), firstSeen: "accept" },
    rateLimits: [{ limit: 100_000_000 }],
    concurrent: 10_000,
    servers: {
      bench: { url, prefix: "", tools: { "*": { risk: "read" } }, prompts: { "*": {} }, resources: { "*": {} } },
    },
  },
})
console.log(running.url)
