import { auth } from "@bulkhead-mcp/auth"
import { startIssuer } from "@bulkhead-mcp/testing/issuer"
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client"
import { expect, onTestFinished, test } from "vitest"
import { read, startGateway, startUpstream, tool } from "./support.ts"

test("with token exchange, firstSeen pins a server's tools at the first list, and they run as the caller", async () => {
  const issuer = await startIssuer()
  onTestFinished(issuer.close)
  const upstream = await startUpstream({
    tools: [tool("whoami", (_args, { principal }) => principal.subject)],
    use: [auth({ issuer: issuer.url, audience: () => upstream.url })],
  })
  const audience = "http://127.0.0.1/mcp"
  const credential = { grant: "token-exchange", issuer: issuer.url, ...issuer.client, resource: upstream.url }
  const gateway = await startGateway({
    auth: { issuer: issuer.url, audience },
    pins: { firstSeen: "accept" },
    servers: { crm: { url: upstream.url, credential, tools: { whoami: read } } },
  })
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: { pin: "2026-07-28" } } })
  const headers = { authorization: `Bearer ${await issuer.token({ user: "acme-admin", audience })}` }
  await client.connect(new StreamableHTTPClientTransport(new URL(gateway.url), { requestInit: { headers } }))
  onTestFinished(() => client.close())
  const names = async () => (await client.listTools(undefined, { cacheMode: "bypass" })).tools.map(({ name }) => name)

  expect(await names()).toEqual(["crm_whoami"])
  expect((await client.callTool({ name: "crm_whoami" })).content[0].text).toBe("acme-admin")
})
