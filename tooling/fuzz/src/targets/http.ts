import assert from "node:assert/strict"
import { auth, hashApiKey } from "@bulkhead-mcp/auth"
import { defineServer, defineTool } from "@bulkhead-mcp/core"
import { createFetchHandler } from "@bulkhead-mcp/transport-http"
import { mutateBytes } from "../mutate.ts"
import type { Target } from "../target.ts"

const KEY = `bhk_${"k".repeat(43)}`
const ORIGIN = "https://app.example"
const HEADERS = {
  host: "crm.example",
  origin: ORIGIN,
  authorization: `Bearer ${KEY}`,
  accept: "application/json;q=0.9, text/event-stream",
  "content-type": "application/json; charset=utf-8",
  "mcp-protocol-version": "2025-11-25",
  "x-forwarded-for": "192.0.2.1, 2001:db8::1",
  "x-forwarded-proto": "https",
  "x-forwarded-host": "crm.example",
}
const WORDS = ["::", "[", ";q=", "*/*", "DPoP ", "%", "."]
const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "find" } })

/** The handler is called directly: nothing listens, and no request leaves the process. */
export const http: Target = async () => {
  let runs = 0
  let defect: unknown
  const server = defineServer({
    name: "fuzz",
    version: "1",
    tools: [defineTool({ name: "find", description: "Finds.", risk: "read", run: () => ++runs })],
    use: [auth({ apiKeys: [{ hash: hashApiKey(KEY), subject: "job" }], limits: { failuresPerSecond: 1e9 } })],
    log(record) {
      if (record.level === "error") defect = record
    },
  })
  const site = { allowedHosts: [HEADERS.host], allowedOrigins: [ORIGIN], trustedProxies: ["127.0.0.1"] }
  const handler = await createFetchHandler(server, site)

  return async (random) => {
    const headers = new Headers(HEADERS)
    const [name, value] = random.pick(Object.entries(HEADERS))
    const damaged = mutateBytes(random, value, WORDS).toString("latin1")
    // No HTTP parser lets these through.
    headers.set(name, damaged.replace(/[\0\r\n]/g, ""))

    runs = 0
    const request = new Request("https://crm.example/mcp", { method: "POST", headers, body })
    const response = await handler(request, { address: "127.0.0.1" })
    const text = await response.text()
    assert.equal(defect, undefined)
    assert.ok(response.status < 500 && text.length < 8192, `${response.status} ${text.slice(0, 200)}`)
    if (runs === 0) return false
    assert.match(`${headers.get("authorization")}`.trim(), new RegExp(`^(?:[Bb][EeAaRr]{5}) +${KEY}$`))
    assert.equal(URL.parse(`${headers.get("origin")}`)?.origin, ORIGIN)
    assert.match(`${headers.get("host")}`, /^(crm\.example|localhost|[\d.]+|\[[\da-f:.]+\])(:\d+)?$/i)
    return true
  }
}
