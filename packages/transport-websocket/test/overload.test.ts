import { once } from "node:events"
import { setTimeout as sleep } from "node:timers/promises"
import { defineServer, defineTool } from "@bulkhead-mcp/core"
import { expect, onTestFinished, test } from "vitest"
import { WebSocket } from "ws"
import { serveWebSocket } from "../src/index.ts"

const stall = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms)

async function connect(limits, run, options) {
  const tools = [defineTool({ name: "work", description: "Works.", risk: "read", run })]
  const { url, close } = await serveWebSocket(defineServer({ name: "test", version: "1", tools }), { port: 0, limits })
  onTestFinished(close)
  const socket = new WebSocket(url, options)
  const answers = []
  socket.on("message", (data) => answers.push(JSON.parse(data)))
  await once(socket, "open")
  const send = (message) => socket.send(JSON.stringify({ jsonrpc: "2.0", ...message }))
  return { socket, answers, send, call: (id) => send({ id, method: "tools/call", params: { name: "work" } }) }
}

/** Leaves the event loop late, so that the next messages have to wait. */
async function fallBehind({ send, answers }) {
  send({ id: "ping", method: "ping" })
  await expect.poll(() => answers.splice(0)).toHaveLength(1)
  stall(120)
  await sleep(1)
}

test("a pong that arrives during a pause of the server's own still counts", async () => {
  const { socket } = await connect({ slowPeerMs: 300 }, () => {}, { autoPong: false })
  await once(socket, "ping")
  // From here the event loop goes on to its timers.
  await new Promise(setImmediate)
  socket.pong()
  stall(400)
  const next = (event) => once(socket, event).then(() => event)
  expect(await Promise.race([next("ping"), next("close")])).toBe("ping")
})

test("one long pause refuses none of those who wait, and they run in order", async () => {
  const ids = [...Array(40).keys()]
  const client = await connect({ queueMs: 2500 }, (_, { id }) => void (id === 8 && stall(2600)))
  await fallBehind(client)
  for (const id of ids) client.call(id)
  await expect.poll(() => client.answers.length, { timeout: 15_000 }).toBe(ids.length)
  expect(client.answers.map(({ id, error }) => error ?? id)).toEqual(ids)
})

// Last, because the whole process goes on shedding for a while.
test("requests that wait too long are refused unrun, each by its id, and a cancellation still counts", async () => {
  const ran = []
  let waiting
  function run(_, call) {
    if (call.id !== "slow") return void [ran.push(call.id), stall(120)]
    waiting = call.signal
    return once(waiting, "abort")
  }
  const client = await connect({ queueMs: 200 }, run)
  client.call("slow")
  await fallBehind(client)
  for (let id = 0; id < 20; id++) client.call(id)
  client.send({ method: "notifications/cancelled", params: { requestId: "slow" } })
  await expect.poll(() => [client.answers.length, waiting.aborted], { timeout: 15_000 }).toEqual([20, true])

  const refused = client.answers.filter(({ error }) => error)
  expect(new Set(refused.map(({ error }) => error.code))).toEqual(new Set([-31503]))
  expect([...ran, ...refused.map(({ id }) => id)].sort((a, b) => a - b)).toEqual([...Array(20).keys()])
})
