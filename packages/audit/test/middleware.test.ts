import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { anonymous, defineResourceTemplate, defineServer, defineTool, stateDirectoryOf } from "@bulkhead-mcp/core"
import { redaction, secret } from "@bulkhead-mcp/redaction"
import { startTestServer, testPrincipal } from "@bulkhead-mcp/testing"
import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import * as z from "zod"
import { audit, auditOf, fileSink } from "../src/index.ts"
import { filesIn, folder, keys, recordsIn, textIn, verified } from "./support.ts"

const principal = testPrincipal("acme-admin", { tenant: "acme", scopes: ["crm:read"] })
const token = ["ghp", "Zx81".repeat(9)].join("_")

async function serve(use, { onWrite = () => {}, exposure = "loopback" } = {}) {
  const logs = []
  const writes = []
  const input = z.looseObject({ pin: z.string().meta(secret).optional() })
  const tool = (name, run, rest = {}) => defineTool({ name, description: name, risk: "read", input, run, ...rest })
  const tools = [
    tool("crm.search", () => "the response body"),
    tool("crm.update", (args) => void writes.push(onWrite(args)), {
      risk: "write",
      idempotent: true,
      input: z.object({ id: z.number() }),
    }),
    tool("crm.break", () => Promise.reject(new Error("the response body"))),
    tool("crm.wait", () => new Promise(() => {}), { deadlineMs: 5 }),
  ]
  const resources = [
    defineResourceTemplate({ name: "note", description: "A note.", uriTemplate: "note://{id}", read: () => "text" }),
  ]
  const definition = defineServer({
    name: "crm",
    version: "1.0.0",
    tools,
    resources,
    use,
    keys,
    log: (record) => logs.push(record),
  })
  const server = await startTestServer(definition, { exposure })
  return { ...server, logs, writes, call: server.client({ principal }).callTool }
}

/** The file sink, with a switch. */
function breakable(directory) {
  const state = { failure: undefined }
  const sink = (context) =>
    Effect.map(fileSink({ directory })(context), (files) => ({
      ...files,
      append: (...args) => state.failure?.() ?? files.append(...args),
    }))
  return { state, sink }
}

test("with no options, a call is recorded in the state directory", async () => {
  const server = await serve([audit()])
  const traceId = "ab".repeat(16)
  await server.call("crm.search", { query: "Ada" }, { meta: { traceparent: `00-${traceId}-${"cd".repeat(8)}-01` } })
  await expect.poll(async () => (await auditOf(server.endpoint.host).query({ type: "call" })).records).toHaveLength(1)
  await server.close()

  expect(await recordsIn({ name: "crm" }, { type: "call" })).toEqual([
    {
      time: expect.stringMatching(/Z$/),
      writer: expect.any(String),
      seq: 2,
      type: "call",
      server: "crm",
      issuer: "https://issuer.test",
      user: "acme-admin",
      tenant: "acme",
      client: "test-client",
      scopes: ["crm:read"],
      transport: "test",
      address: "127.0.0.1",
      method: "tools/call",
      target: "crm_search",
      risk: "read",
      arguments: { query: "Ada" },
      traceId,
      decision: "allowed",
      outcome: "ok",
      durationMs: expect.any(Number),
    },
  ])
  const [file] = filesIn(join(stateDirectoryOf("crm"), "audit"))
  expect(statSync(file).mode & 0o777).toBe(0o600)
  expect((await verified({ name: "crm" })).ok).toBe(true)
})

test("refusals, failures, time-outs and events are recorded, and no response body", async () => {
  const directory = folder()
  const server = await serve([audit({ directory })])
  const client = server.client({ principal })
  await server.call("crm.search")
  await server.call("crm.update", { id: "one" })
  await server.call("crm.nothing").catch(() => {})
  await server.call("crm.break").catch(() => {})
  await server.call("crm.wait")
  await client.request("tools/call", { name: 1 }).catch(() => {})
  await client.request("resources/read", { uri: "note://7" })
  server.endpoint.host.emit({
    type: "approval",
    outcome: "granted",
    principal,
    target: "crm_update",
    detail: { id: "a1" },
  })
  await server.close()

  expect((await recordsIn({ directory })).slice(2, -1)).toMatchObject([
    { type: "call", target: "crm_update", decision: "refused", code: "invalid_arguments" },
    { target: "crm.nothing", decision: "refused", code: "NotFound" },
    { target: "crm_break", decision: "allowed", outcome: "failed", detail: { errorId: server.logs[0].id } },
    { target: "crm_wait", outcome: "failed", code: "timeout" },
    { type: "refusal", user: "acme-admin", decision: "refused", code: "InvalidParams" },
    { method: "resources/read", target: "note://7", outcome: "ok" },
    { type: "approval", outcome: "granted", tenant: "acme", detail: { id: "a1" } },
  ])
  expect(textIn(directory)).not.toContain("response body")
})

test("drill: a token in a call's arguments would show up in the audit", async () => {
  const directory = folder()
  const server = await serve([audit({ directory })])
  await server.call("crm.search", { query: `use ${token}`, password: "hunter2", pin: "pin-4711", note: "ordinary" })
  await server.call(token).catch(() => {})
  await server.client({ principal }).request("resources/read", { uri: `note://${token}` })
  server.endpoint.host.emit({ type: "task", outcome: "failed", detail: { reason: token } })
  await server.close()
  expect(textIn(directory)).toContain("ordinary")
  for (const planted of [token, "hunter2", "pin-4711"]) expect(textIn(directory)).not.toContain(planted)
})

test("the server's own redaction rules apply too", async () => {
  const directory = folder()
  const server = await serve([audit({ directory }), redaction({ personal: ["email"] })])
  await server.call("crm.search", { query: "someone@example.com" })
  await server.close()
  expect(await recordsIn({ directory }, { type: "call" })).toMatchObject([{ arguments: { query: "[REDACTED:email]" } }])
})

test("a caller's text cannot act on a terminal, forge a line, or push other arguments off the record", async () => {
  const directory = folder()
  const server = await serve([audit({ directory })])
  const query = '\u001b[2J\u009b\u202e\u{e0041}\ud800\n{"type":"seal",}é'
  await server.call("crm.search", { query })
  await server.call("crm.search", { padding: "x".repeat(1e6), id: 7 })
  await server.close()
  expect(textIn(directory)).toMatch(/^[ -~\né…]*$/)
  expect(textIn(directory).length).toBeLessThan(20_000)
  expect(await recordsIn({ directory }, { type: "call" })).toMatchObject([
    { arguments: { query } },
    { arguments: { id: 7 }, argumentsLength: 1_000_021 },
  ])
  expect((await verified({ directory })).ok).toBe(true)
})

test("only a bounded part of huge arguments is redacted, and none of a secret is recorded", async () => {
  const directory = folder()
  let read = 0
  const counting = {
    name: "counting",
    place: "redaction",
    wrap(inner, host) {
      host.addScrubber((value) => {
        read = Math.max(read, JSON.stringify(value).length)
        return value
      })
      return inner
    },
  }
  const server = await serve([audit({ directory }), counting])
  const many = Object.fromEntries(Array.from({ length: 30_000 }, (_, index) => [`k${index}`, index]))
  await server.call("crm.search", {
    id: 7,
    url: `https://me:hunter2${"x".repeat(200_000)}@host`,
    pair: { value: "hunter2", padding: "?key=".repeat(100_000), name: "DB_PASSWORD" },
    crowd: { value: "hunter2", ...many, name: "DB_PASSWORD" },
    list: Array(50_000).fill("ab"),
  })
  await server.close()
  expect(read).toBeLessThan(70_000)
  expect(textIn(directory)).not.toContain("hunter2")
  const [{ arguments: recorded }] = await recordsIn({ directory }, { type: "call" })
  expect(recorded).toMatchObject({ id: 7, pair: { padding: "… (500000 characters)" }, crowd: "… (30002 fields)" })
  expect(recorded.list.at(-1)).toBe("… (50000 items)")
})

test("a refused request's target is not cut in the middle of a secret", async () => {
  const directory = folder()
  const server = await serve([audit({ directory })])
  const name = `https://me:hunter2${"x".repeat(300)}@host`
  await server.call(name, {}).catch(() => {})
  await server.call(name, "no object").catch(() => {})
  await server.close()
  expect(textIn(directory).match(/"target":"https:..me:.REDACTED/g)).toHaveLength(2)
  expect(textIn(directory)).not.toContain("hunter2")
})

test("a write's intent is in the file before the tool runs, and its outcome names the intent", async () => {
  const directory = folder()
  const server = await serve([audit({ directory })], {
    onWrite: ({ id }) => textIn(directory).includes(`{"id":${id}}`),
  })
  await Promise.all(Array.from({ length: 50 }, (_, id) => server.call("crm.update", { id })))
  await server.close()
  expect(server.writes).toEqual(Array(50).fill(true))
  const records = await recordsIn({ directory })
  const calls = records.filter(({ type }) => type === "call")
  expect(calls).toHaveLength(50)
  for (const call of calls)
    expect(records[call.intent - 1]).toMatchObject({ type: "intent", arguments: call.arguments })
})

test("drill: the audit cannot be written", async () => {
  await using unguarded = await serve([])
  await unguarded.call("crm.update", { id: 1 })
  expect(unguarded.writes).toHaveLength(1)

  const directory = join(folder(), "audit")
  const server = await serve([audit({ directory })])
  await server.call("crm.update", { id: 1 })
  rmSync(directory, { recursive: true })
  writeFileSync(directory, "a file where the folder was")
  await expect(server.call("crm.update", { id: 2 })).rejects.toMatchObject({
    status: 503,
    message: expect.stringMatching(/audit cannot be written/),
  })
  expect(server.writes).toHaveLength(1)
  await expect.poll(server.endpoint.notReady).toEqual(["audit"])

  rmSync(directory)
  await expect.poll(server.endpoint.notReady).toEqual([])
  await server.call("crm.update", { id: 3 })
  await server.close()
  expect(server.writes).toHaveLength(2)
  expect((await recordsIn({ directory }, { type: "call" })).slice(-2)).toMatchObject([
    { arguments: { id: 2 }, code: "Unavailable" },
    { arguments: { id: 3 }, outcome: "ok" },
  ])
  expect((await verified({ directory })).findings).toMatchObject([{ kind: "missing", seq: 1 }])
})

test("through an outage reads are kept until the buffer is full, then refused, and nothing is lost", async () => {
  const directory = folder()
  const { state, sink } = breakable(directory)
  const server = await serve([
    audit({ sink: [fileSink({ directory: join(directory, "copy") }), sink], limits: { bufferBytes: 50_000 } }),
  ])
  state.failure = () => Promise.reject(new Error("down"))
  const outcomes = []
  for (let index = 0; index < 300; index++)
    outcomes.push(
      await server.call("crm.search").then(
        () => 200,
        (error) => error.status,
      ),
    )
  const served = outcomes.indexOf(503)
  expect(served).toBeGreaterThan(50)
  expect(outcomes.slice(served)).toEqual(Array(300 - served).fill(503))

  state.failure = undefined
  await expect.poll(() => recordsIn({ directory }, { type: "call" }), { timeout: 5000 }).toHaveLength(served)
  await server.close()
  expect(await recordsIn({ directory }, { type: "suppressed" })).toMatchObject([{ detail: { count: 300 - served } }])
  expect((await verified({ directory })).ok).toBe(true)
  expect(textIn(join(directory, "copy"))).toBe(textIn(directory))
  expect(server.logs.map(({ message }) => message)).toContain("The audit is being written again.")
})

test("a sink that hangs refuses writes in time, and closing says what was lost", async () => {
  const { state, sink } = breakable(folder())
  const limits = { timeoutMs: 50 }
  const server = await serve([audit({ sink, limits })])
  state.failure = () => new Promise(() => {})
  await expect(server.call("crm.update", { id: 1 })).rejects.toMatchObject({ status: 503 })
  await server.close()
  expect(server.writes).toEqual([])
  expect(server.logs.at(-1).message).toMatch(/Up to 4 records are lost/)
})

test("a flood of anonymous requests is counted, not written, and crowds out no one", async () => {
  const directory = folder()
  const server = await serve([audit({ directory, limits: { anonymousBytes: 100_000 } })])
  const stranger = server.client({ principal: anonymous })
  for (let index = 0; index < 1000; index++) {
    await stranger.request("tools/call", { name: index }).catch(() => {})
    await stranger.callTool("crm.search")
  }
  await expect(stranger.callTool("crm.update", { id: 1 })).rejects.toMatchObject({ status: 429 })
  await server.call("crm.update", { id: 2 })
  await server.close()

  expect(readFileSync(filesIn(directory)[0]).length).toBeLessThan(110_000)
  const [{ detail }] = await recordsIn({ directory }, { type: "suppressed" })
  expect(detail.count + (await recordsIn({ directory }, { user: "anonymous" })).length).toBe(2001)
  expect(await recordsIn({ directory }, { user: "acme-admin" })).toHaveLength(2)
})

test("a bad setting stops the start and is named", async () => {
  expect(() => audit({ folder: "x" })).toThrow(/unknown option "folder"/)
  expect(() => audit({ sink: "stderr" })).toThrow(/stderrSink\(\)/)
  expect(() => audit({ retainMs: 30 })).toThrow(/at least a day/)
  expect(() => audit({ limits: { flushMs: 0 } })).toThrow(/flushMs/)
  const file = join(folder(), "file")
  writeFileSync(file, "")
  await expect(serve([audit({ directory: file })])).rejects.toThrow(/Cannot write the audit.*file/)
  const auth = { name: "auth", place: "authenticate", enforces: ["auth"], wrap: (inner) => inner }
  await expect(serve([auth, audit()], { exposure: "network" })).rejects.toThrow(/audit\(\{ directory \}\)/)
})

test("a call that shutdown cannot stop still has its record", async () => {
  const directory = folder()
  const stuck = Promise.withResolvers()
  let begun = 0
  const run = () => Effect.uninterruptible(Effect.promise(() => ++begun && stuck.promise))
  const tools = [
    defineTool({ name: "stuck", description: "Hangs.", risk: "read", run }),
    defineTool({ name: "quick", description: "Answers.", risk: "read", run: async () => "Done." }),
  ]
  const server = await startTestServer(
    defineServer({ name: "crm", version: "1", keys, tools, use: [audit({ directory })], limits: { drainMs: 1 } }),
  )
  const [quick, ...calls] = ["quick", "stuck", "stuck"].map((name) => server.client({ principal }).callTool(name))
  await quick
  await expect.poll(() => begun).toBe(2)
  await server.close()
  stuck.resolve("Late.")
  await Promise.allSettled(calls)
  const cutOff = { target: "stuck", outcome: "failed", code: "shutdown" }
  expect(await recordsIn({ directory }, { type: "call" })).toMatchObject([{ outcome: "ok" }, cutOff, cutOff])
})
