import { spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { createInterface } from "node:readline"
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js"
import * as v1 from "@modelcontextprotocol/sdk/types.js"
import { expect, onTestFinished, test } from "vitest"

const command = {
  command: process.execPath,
  args: [`${import.meta.dirname}/fixtures/server.ts`],
  env: process.env,
  stderr: "ignore",
}
const info = { name: "test", version: "1" }
const capabilities = { elicitation: {} }
const answer = ({ params }) => ({
  action: "accept",
  content: params.message === "Name?" ? { name: "World" } : { confirm: true },
})
const CHANGES = ["notifications/tools/list_changed", "notifications/resources/updated"]

const clients = {
  async v2(heard) {
    const client = new Client(info, { capabilities, versionNegotiation: { mode: { pin: "2026-07-28" } } })
    client.setRequestHandler("elicitation/create", answer)
    for (const method of CHANGES) client.setNotificationHandler(method, () => void heard.push(method))
    await client.connect(new StdioClientTransport(command))
    await client.listen({ toolsListChanged: true, resourceSubscriptions: ["note://1"] })
    return client
  },
  async v1(heard) {
    const client = new ClientV1(info, { capabilities })
    client.setRequestHandler(v1.ElicitRequestSchema, answer)
    client.fallbackNotificationHandler = async ({ method }) => void heard.push(method)
    await client.connect(new TransportV1(command))
    await client.subscribeResource({ uri: "note://1" })
    return client
  },
}

test.each(Object.keys(clients))("the %s client calls, answers questions and hears of changes", async (name) => {
  const heard = []
  const client = await clients[name](heard)
  onTestFinished(() => client.close())
  expect((await client.listTools()).tools[0].name).toBe("text_echo")
  expect((await client.callTool({ name: "text.echo", arguments: { text: "a\nb" } })).structuredContent).toEqual({
    text: "a\nb",
  })
  expect((await client.callTool({ name: "interview" })).content[0].text).toBe("answer true, run 1")
  await client.callTool({ name: "change" })
  await expect.poll(() => heard).toEqual(CHANGES)
  expect((await client.callTool({ name: "late" })).content[0].text).toBe("late")
})

const call = (id, name, args = {}) =>
  JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: args } })

/** Gives the server all its input at once, and reads all its output. */
function run(input) {
  const { status, stdout, stderr } = spawnSync(command.command, command.args, { input, encoding: "utf8" })
  return {
    status,
    stderr,
    messages: stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line)),
  }
}

test("whatever is printed goes to stderr", () => {
  const { messages, stderr } = run(call(1, "noisy"))
  expect(messages).toMatchObject([{ id: 1, result: { content: [{ text: "Done." }] } }])
  expect(stderr.match(/^noise: /gm)).toHaveLength(7)
})

test("calls run side by side, a cancelled one is not answered, and the end of input waits for the rest", () => {
  const cancel = JSON.stringify({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 2 } })
  const lines = [
    call(1, "sleep", { ms: 200 }),
    call(2, "sleep", { ms: 50_000 }),
    call(3, "text_echo", { text: "" }),
    cancel,
  ]
  const { status, messages, stderr } = run(lines.join("\n"))
  expect([status, messages.map(({ id }) => id)]).toEqual([0, [3, 1]])
  expect(stderr).toContain("aborted")
  expect(stderr).not.toContain("Internal error")
})

test("bad lines get errors and good ones answers, with a byte order mark, CRLF and blank lines", () => {
  const good = (id, bytes = 0) => call(id, "text_echo", { text: "" }).padEnd(bytes)
  const { messages } = run(
    `\uFEFF${good(1)}\r\n\r\n{oops\n${good(2, 1001)}\n${"x".repeat(300_000)}\n${good(3, 1000)}\n`,
  )
  expect(messages.map(({ id, error }) => error?.message ?? id)).toEqual([
    1,
    "The message is not valid JSON at position 1.",
    "The message is larger than the limit of 1000 bytes (limits.messageBytes).",
    "The message is larger than the limit of 1000 bytes (limits.messageBytes).",
    3,
  ])
})

test("when the host goes without a signal, the server and its children exit", async () => {
  const child = spawn(command.command, command.args, { stdio: ["pipe", "pipe", "ignore"] })
  child.stdin.write(`${call(1, "spawn")}\n`)
  const [line] = await once(createInterface(child.stdout), "line")
  const state = () => spawnSync("ps", ["-o", "stat=", "-p", JSON.parse(line).result.content[0].text]).stdout.toString()
  expect(state()).toMatch(/^[SRD]/)
  child.stdout.destroy()
  child.stdin.destroy()
  expect(await once(child, "exit")).toEqual([0, null])
  await expect.poll(state).toMatch(/^(Z.*\n)?$/)
})
