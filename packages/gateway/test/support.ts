import { once } from "node:events"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { generateApiKey } from "@bulkhead-mcp/auth"
import { defineServer, defineTool, runWithoutApproval, runWithoutIdempotency } from "@bulkhead-mcp/core"
import { serveHttp } from "@bulkhead-mcp/transport-http"
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client"
import { onTestFinished } from "vitest"
import { stringify } from "yaml"
import * as z from "zod"
import { gateway } from "../src/index.ts"

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "gateway-"))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

/** It claims to be a read, which the gateway does not believe. */
export const tool = (name, run = (args) => ({ name, ...args }), description = `The tool ${name}.`) =>
  defineTool({ name, description, risk: "read", input: z.looseObject({}), run })

export async function startUpstream(definitions, port = 0) {
  const waive = [runWithoutApproval, runWithoutIdempotency]
  const server = defineServer({ name: "theirs", version: "1.0.0", waive, log() {}, ...definitions })
  const { url, close } = await serveHttp(server, { port, handleSignals: false })
  onTestFinished(close)
  return { url, server, close }
}

export async function listen(answer) {
  const server = createServer(answer)
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${server.address().port}`
}

const people = {
  viewer: { tenant: "acme", roles: ["viewer"], scopes: ["read"] },
  admin: { tenant: "acme", roles: ["admin"], scopes: ["read", "write"] },
  outsider: { tenant: "globex", roles: ["admin"], scopes: ["read", "write"] },
}
const keys = Object.fromEntries(Object.keys(people).map((subject) => [subject, generateApiKey()]))
export const auth = {
  apiKeys: Object.entries(people).map(([subject, rest]) => ({ hash: keys[subject].hash, subject, ...rest })),
}

export const bearer = (user) => `Bearer ${keys[user].key}`

export async function connect(url, user = "admin", capabilities = {}) {
  const client = new Client(
    { name: "test", version: "1" },
    { capabilities, versionNegotiation: { mode: { pin: "2026-07-28" } } },
  )
  const requestInit = { headers: { authorization: bearer(user) } }
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }))
  onTestFinished(() => client.close())
  return Object.assign(client, {
    names: async () => (await client.listTools(undefined, { cacheMode: "bypass" })).tools.map(({ name }) => name),
    /** The result's text, or the error's. */
    say: (name, args = {}, options = undefined) =>
      client.callTool({ name, arguments: args }, options).then(
        ({ content }) => content.map(({ text }) => text).join("\n"),
        (error) => error.message,
      ),
  })
}

export async function startGateway(config, options = {}) {
  const folder = scratch()
  const file = join(folder, "gateway.yaml")
  const base = { name: `test-${crypto.randomUUID().slice(0, 8)}`, auth, pins: "run-without-pins" }
  const write = (next) => writeFileSync(file, typeof next === "string" ? next : stringify({ ...base, ...next }))
  write(config)
  const logs = []
  const log = (record) => logs.push(record)
  const running = await gateway({
    config: file,
    port: 0,
    env: {},
    watchMs: false,
    handleSignals: false,
    log,
    ...options,
  })
  onTestFinished(running.close)
  return Object.assign(running, { folder, write, logs, as: (...who) => connect(running.url, ...who) })
}

export const read = { risk: "read" }
