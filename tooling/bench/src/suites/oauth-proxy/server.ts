// With a store, the proxy runs beside the server. Without one, the server trusts the development issuer itself.
import { auth } from "@bulkhead-mcp/auth"
import { defineServer, defineTool } from "@bulkhead-mcp/core"
import { oauthProxy } from "@bulkhead-mcp/oauth-proxy"
import { freePort } from "@bulkhead-mcp/services"
import { serveHttp } from "@bulkhead-mcp/transport-http"
import { CLIENT_ID, REDIRECT, SCOPE } from "./client.ts"

const [issuer = "", store] = process.argv.slice(2)
const port = await freePort()
const publicUrl = `http://127.0.0.1:${port}/mcp`

const proxy = oauthProxy({
  publicUrl,
  store,
  upstream: { issuer, clientId: "dev-server", clientSecret: "dev-server-secret" },
  scopes: { [SCOPE]: "Read customers" },
  clients: [{ id: CLIENT_ID, redirectUris: [REDIRECT] }],
  limits: { refreshesPerMinute: 1e9 },
})
const whoami = defineTool({
  name: "whoami",
  description: "Say who is calling.",
  risk: "read",
  scopes: [SCOPE],
  run: (_args, { principal }) => principal.subject,
})
const use = store ? [proxy, auth(proxy.trust)] : [auth({ issuer, audience: publicUrl })]
console.log((await serveHttp(defineServer({ name: "crm", version: "1.0.0", tools: [whoami], use }), { port })).url)
