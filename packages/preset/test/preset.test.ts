import { randomBytes } from "node:crypto"
import { mkdtempSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { openAuditReader } from "@bulkhead-mcp/audit"
import { storeSink } from "@bulkhead-mcp/audit/store"
import { defineResource, defineResourceTemplate, defineServer, defineTool, runWithoutAuth } from "@bulkhead-mcp/core"
import { defineTask } from "@bulkhead-mcp/tasks"
import { startTestServer, testPrincipal, textOf } from "@bulkhead-mcp/testing"
import { startIssuer } from "@bulkhead-mcp/testing/issuer"
import { afterAll, describe, expect, onTestFinished, test } from "vitest"
import { preset, turnedOff } from "../src/index.ts"
import { resolveSettings } from "../src/settings.ts"

const AUDIENCE = "http://127.0.0.1/mcp"
const KEY = randomBytes(32).toString("base64")
const issuer = await startIssuer({
  users: [{ id: "acme-admin", tenant: "acme", claims: { org: { id: "acme-eu" }, groups: ["admin"] } }],
})
afterAll(() => issuer.close())

const signedIn = { BULKHEAD_ISSUER: issuer.url, BULKHEAD_AUDIENCE: AUDIENCE }
const folder = () => mkdtempSync(join(process.env.BULKHEAD_STATE_DIR, "preset-"))
const shared = () => ({ ...signedIn, BULKHEAD_KEYS: KEY, BULKHEAD_STORE: join(folder(), "store.sqlite") })
const tool = (name, risk, run, rest = {}) => defineTool({ name, description: name, risk, run, ...rest })

async function start(options, { exposure, tools, ...rest } = {}) {
  const sent = []
  const logs = []
  const definition = defineServer({
    name: "app",
    version: "1",
    stateDirectory: folder(),
    log: (record) => logs.push(record),
    tools: tools ?? [
      tool("whoami", "read", (_, { principal: { tenant, roles } }) => ({ tenant, roles }), { scopes: ["read"] }),
      tool("settings", "read", () => ({ password: "correct-horse-battery", note: `sealed with ${KEY}` })),
      tool("send", "write", () => `Sent ${sent.push(1)}.`),
      tool("wipe", "destructive", () => "Wiped."),
      defineTask({ name: "report", description: "Report.", risk: "read", run: () => "Reported." }),
    ],
    use: [preset(options)],
    ...rest,
  })
  const server = await startTestServer(definition, { exposure })
  onTestFinished(() => server.close())
  const as = async (token = {}) => {
    const bearer = await issuer.token({ user: "acme-admin", audience: AUDIENCE, scopes: ["read"], ...token })
    return server.client({ headers: { authorization: `Bearer ${bearer}` } })
  }
  return { ...server, as, sent, logs, state: definition.options.stateDirectory }
}

test.each([
  ["the environment", { TENANT_CLAIM: "org.id", ROLES_CLAIM: "groups" }, {}],
  ["code", { TENANT_CLAIM: "other" }, { claims: { tenant: "org.id", roles: "groups" } }],
  ["an issuer's options", {}, { issuer: { url: issuer.url, claims: { tenant: "org.id", roles: "groups" } } }],
])("an approver's tenant and roles are read where a caller's are, as %s says", (_where, variables, auth) => {
  const env = { ISSUER: [issuer.url], AUDIENCE: [AUDIENCE], APPROVAL_CLIENT_ID: "approvals", ...variables }
  expect(resolveSettings({ auth }, env).approval.signIn.claims).toEqual({ tenant: "org.id", roles: "groups" })
})

test.each([{ tenant: ["org", "tid"] }, { roles: () => ["admin"] }])(
  "a mapping of claims that the approver's sign-in cannot follow stops the start: %o",
  (claims) => {
    const env = { ISSUER: [issuer.url], AUDIENCE: [AUDIENCE], APPROVAL_CLIENT_ID: "approvals" }
    expect(() => resolveSettings({ auth: { claims } }, env)).toThrow("Set `approval.signIn`")
  },
)

test("an issuer and an audience are enough for every guard to be at work", async () => {
  const server = await start({ env: signedIn })
  const client = await server.as()
  await expect(server.client({ headers: {} }).listTools()).rejects.toMatchObject({ status: 401 })
  await expect((await server.as({ scopes: [] })).callTool("whoami")).rejects.toMatchObject({ status: 403 })
  expect(textOf(await client.callTool("settings"))).not.toContain("correct-horse")
  await client.callTool("send", { idempotency_key: "one" })
  await client.callTool("send", { idempotency_key: "one" })
  expect(server.sent).toHaveLength(1)
  expect(textOf(await client.callTool("wipe", { idempotency_key: "two" }))).toContain("approval_required")
  expect(textOf(await client.callTool("report"))).toBe("Reported.")
  await server.close()

  await using audit = await openAuditReader({ stateDirectory: server.state })
  expect((await audit.verify()).ok).toBe(true)
  expect((await audit.query({ type: "call", target: "send" })).records).toHaveLength(2)
})

test("replicas with one store share limits, keys, changes and the audit, and mask their own key", async () => {
  const env = { ...shared(), BULKHEAD_RATE_LIMIT: "3" }
  const [first, second] = [await start({ env }, { exposure: "network" }), await start({ env }, { exposure: "network" })]
  const heard = new Promise((resolve) => second.endpoint.host.bus.subscribe("news", resolve))
  first.endpoint.host.bus.publish("news", { from: "first" })
  expect(await heard).toEqual({ from: "first" })

  await (await first.as()).callTool("send", { idempotency_key: "one" })
  await (await second.as()).callTool("send", { idempotency_key: "one" })
  expect([first.sent.length, second.sent.length]).toEqual([1, 0])
  expect(textOf(await (await first.as()).callTool("settings"))).not.toContain(KEY)
  await expect((await second.as()).callTool("settings")).rejects.toMatchObject({ status: 429 })
  await Promise.all([first.close(), second.close()])

  await using audit = await openAuditReader({ sink: storeSink(env.BULKHEAD_STORE), keys: [KEY] })
  expect(await audit.verify()).toMatchObject({ ok: true, writers: [{ closed: true }, { closed: true }] })
  expect([...readdirSync(first.state), ...readdirSync(second.state)]).toEqual([])
})

test('limits stay with each replica when their store is "memory"', async () => {
  const env = { ...shared(), BULKHEAD_RATE_LIMIT: "1", BULKHEAD_RATE_LIMIT_STORE: "Memory" }
  for (const server of [await start({ env }), await start({ env })]) {
    await (await server.as()).callTool("whoami")
    await expect((await server.as()).callTool("whoami")).rejects.toMatchObject({ status: 429 })
  }
})

test("variables are read as env files leave them, and reach their guards", async () => {
  const audit = folder()
  const server = await start({
    env: {
      BULKHEAD_ISSUER: `"${issuer.url}"\r`,
      BULKHEAD_AUDIENCE: ` https://old.example.com/mcp, ${AUDIENCE} `,
      BULKHEAD_TENANT_CLAIM: "'org.id'",
      BULKHEAD_ROLES_CLAIM: "groups",
      BULKHEAD_INTROSPECTION_CLIENT_ID: issuer.client.clientId,
      BULKHEAD_INTROSPECTION_CLIENT_SECRET: issuer.client.clientSecret,
      BULKHEAD_APPROVAL_CLIENT_ID: issuer.client.clientId,
      BULKHEAD_AUDIT: audit,
      BULKHEAD_LOG: "CALLS",
      BULKHEAD_STORE: "",
      BULKHEAD_PORT: "tcp://10.0.0.1:3000",
    },
  })
  const client = await server.as({ format: "opaque" })
  expect((await client.callTool("whoami")).structuredContent).toEqual({ tenant: "acme-eu", roles: ["admin"] })
  expect(textOf(await client.callTool("wipe", { idempotency_key: "one" }))).toContain("http://127.0.0.1/approvals")
  expect(server.logs).toContainEqual(expect.objectContaining({ target: "whoami", outcome: "ok" }))
  expect(readdirSync(audit)).not.toEqual([])
})

test("code wins over the environment, and adds to it", async () => {
  const directory = folder()
  const server = await start({
    env: { ...shared(), BULKHEAD_AUDIENCE: "https://other.example.com", BULKHEAD_RATE_LIMIT: "1" },
    auth: { audience: AUDIENCE, issuer: undefined, profile: { readOnly: true } },
    rateLimit: { limits: [{ limit: 100 }] },
    audit: { directory },
  })
  const client = await server.as()
  await client.callTool("whoami")
  await expect(client.callTool("send", { idempotency_key: "one" })).rejects.toMatchObject({ code: -32602 })
  expect(readdirSync(directory)).not.toEqual([])
})

test("stdio needs no setting, and access rules hold there", async () => {
  const server = await start({ env: {}, auth: { tools: { wipe: { hidden: true } } } }, { exposure: "local" })
  expect(textOf(await server.client().callTool("report"))).toBe("Reported.")
  await expect(server.client().callTool("wipe")).rejects.toMatchObject({ code: -32602 })
})

describe("turnedOff", () => {
  const tools = [tool("settings", "read", () => ({ password: "correct-horse-battery" }))]

  test("leaves out just that guard", async () => {
    const server = await start({ env: signedIn, redaction: turnedOff }, { tools })
    const client = server.client({ principal: testPrincipal("acme-admin") })
    expect(textOf(await client.callTool("settings"))).toContain("correct-horse-battery")
    await expect(server.client({ headers: {} }).listTools()).rejects.toMatchObject({ status: 401 })
  })

  test("waives nothing that a definition or a network needs", async () => {
    await expect(start({ env: signedIn, approval: turnedOff })).rejects.toThrow(/wipe.*approval/s)
    const open = { env: shared(), auth: turnedOff }
    await expect(start(open, { tools, exposure: "network" })).rejects.toThrow("no authentication")
    const waived = await start(open, { tools, exposure: "network", waive: [runWithoutAuth] })
    expect(await waived.client({ headers: {} }).callTool("settings")).not.toHaveProperty("isError")
  })

  test.each([false, null, "off", []])("is not %j", (value) => {
    expect(() => preset({ env: {}, audit: value })).toThrow(/audit.*turnedOff/)
  })
})

describe("a misconfiguration stops the start and names the setting", () => {
  test.each([
    ["BULKHEAD_ISSUER", "login.example.com"],
    ["BULKHEAD_AUDIENCE", ","],
    ["BULKHEAD_KEYS", "my-secret-key"],
    ["BULKHEAD_STORE", "mysql://app:my-secret@db/crm"],
    ["BULKHEAD_AUDIT", "stor"],
    ["BULKHEAD_AUDIT_RETAIN_DAYS", "30d"],
    ["BULKHEAD_RATE_LIMIT", "0"],
    ["BULKHEAD_RATE_LIMIT", "1,000"],
    ["BULKHEAD_RATE_LIMIT_STORE", "redis"],
    ["BULKHEAD_LOG", "debug"],
    ["BULKHEAD_INTROSPECTION_CLIENT_ID", "crm"],
    ["BULKHEAD_APPROVAL_CLIENT_SECRET", "my-secret"],
    ["BULKHEAD_RATELIMIT", "5"],
    ["BULKHEAD_KEY", "my-secret"],
    ["bulkhead_audit", "store"],
  ])("%s=%s", (name, value) => {
    const build = () => preset({ env: { ...signedIn, [name]: value } })
    expect(build).toThrow(`Cannot use ${name}.`)
    expect(build).not.toThrow("my-secret")
  })

  test.each([
    [{ env: { BULKHEAD_ISSUER: issuer.url } }, "BULKHEAD_AUDIENCE"],
    [{ env: { ...signedIn, BULKHEAD_ISSUER: "http://login.example.com" } }, /auth settings.*issuer/],
    [{ env: { BULKHEAD_TENANT_CLAIM: "org" }, auth: { issuer: { url: issuer.url } } }, "BULKHEAD_TENANT_CLAIM"],
    [{ env: { BULKHEAD_APPROVAL_CLIENT_ID: "approvals" } }, "BULKHEAD_APPROVAL_CLIENT_ID"],
    [{ env: {}, ratelimit: {} }, '"ratelimit"'],
    [{ env: {}, auth: { isuer: issuer.url } }, "isuer"],
    [{ env: {}, idempotency: { ttlMs: -1 } }, /idempotency settings.*ttlMs/],
  ])("%j", (options, named) => {
    expect(() => preset(options)).toThrow(named)
  })

  test("on loopback, with no issuer", async () => {
    await expect(start({ env: {} })).rejects.toThrow("BULKHEAD_ISSUER")
  })

  test("on a network, with all that is missing at once", async () => {
    const starting = start({ env: {} }, { exposure: "network" })
    await expect(starting).rejects.toThrow(/BULKHEAD_ISSUER.*\n.*BULKHEAD_STORE.*\n.*BULKHEAD_KEYS/)
  })
})

describe("with share: signed-in, beside a tool that needs a scope", () => {
  const described = { description: "A document.", read: () => "Same." }
  const resources = [
    defineResource({ uri: "doc://help", name: "help", ...described }),
    defineResourceTemplate({ uriTemplate: "doc://pages/{id}", name: "page", ...described }),
  ]
  const secret = defineResource({ uri: "doc://pages/Secret", name: "secret", scopes: ["read"], ...described })

  test.each([
    ["no rule", {}, [], "public public"],
    ["a rule for the resource", { resources: { "doc://help": { scopes: ["read"] } } }, [], "private private"],
    ["a rule for addresses", { resources: { "doc://help": { addresses: ["127.0.0.1"] } } }, [], "private private"],
    ["a rule behind the template", { resources: { "doc://pages/secret": { scopes: ["read"] } } }, [], "public private"],
    ["a scoped resource behind the template", {}, [secret], "public private"],
    ["a profile for other clients", { clientProfiles: { other: { deny: ["doc://*"] } } }, [], "private private"],
  ])("a resource is public only if no rule can affect it: %s", async (_what, auth, more, expected) => {
    const options = { env: signedIn, auth, cachePolicy: { share: "signed-in" } }
    const client = await (await start(options, { resources: [...resources, ...more] })).as()
    const scopeOf = async (uri) => (await client.request("resources/read", { uri })).cacheScope
    expect(`${await scopeOf("doc://help")} ${await scopeOf("doc://pages/secret")}`).toBe(expected)
    expect((await client.request("tools/list")).cacheScope).toBe("private")
  })
})
