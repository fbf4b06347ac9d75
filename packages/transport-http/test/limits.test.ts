import { once } from "node:events"
import { request } from "node:http"
import { setTimeout as sleep } from "node:timers/promises"
import { defineTool } from "@bulkhead-mcp/core"
import { expect, onTestFinished, test } from "vitest"
import { createFetchHandler } from "../src/index.ts"
import { call, createServer, firstChunk, modern, rawSocket, send, start, withHeaders } from "./server.ts"

const echo = call("text_echo", { text: "hi" })
const padded = (bytes) => ({ ...echo, body: echo.body.padEnd(bytes) })
const listen = modern("subscriptions/listen", {
  notifications: { resourceSubscriptions: [`note://${"n".repeat(8000)}`] },
})
const statusOf = async (url) => (await send(url, echo)).status

test.each([undefined, "chunked"])("the body limit is exact (transfer-encoding: %s)", async (encoding) => {
  const { url } = await start({}, { limits: { messageBytes: 1000 } })
  const sized = (bytes) => send(url, withHeaders(padded(bytes), { "transfer-encoding": encoding }))
  expect((await sized(1000)).status).toBe(200)
  expect(await sized(1001)).toMatchObject({
    status: 413,
    json: { error: { message: expect.stringContaining("1000 bytes") } },
  })
})

test("a 4 MB argument comes back whole", async () => {
  const text = "é".repeat(2_000_000)
  const { json } = await send((await start()).url, call("text_echo", { text }))
  expect(json.result.structuredContent.text === text).toBe(true)
})

test("the oldest unfinished body makes room for a newer one", async () => {
  const { url } = await start({ limits: { bufferedBytes: 1500 } })
  const stalled = firstChunk(rawSocket(url, padded(2000), " ".repeat(1000)))
  await send(url, echo)
  expect((await send(url, withHeaders(padded(1500), { "transfer-encoding": "chunked" }))).status).toBe(200)
  expect(await stalled).toMatch(/^HTTP\/1.1 503.*limits.bufferedBytes/s)
})

test("a body in tiny pieces is charged for each piece", async () => {
  const { url } = await start({ limits: { bufferedBytes: 100_000 } })
  const outgoing = request(url, { method: "POST", headers: echo.headers }).on("error", () => {})
  outgoing.flushHeaders()
  for (let count = 0; count < 1000; count++) outgoing.write(" ")
  expect((await once(outgoing, "response"))[0].statusCode).toBe(503)
})

test("a reader who does not read is cut off", async () => {
  const { url } = await start({ limits: { slowPeerMs: 300 } })
  const socket = rawSocket(url, call("large", { bytes: 15_000_000 }))
  await once(socket, "readable")
  // Looking would be reading. The server's timers are in this process, and are due first.
  await sleep(1000)
  const received = await socket.toArray().catch(() => [])
  expect(Buffer.concat(received).length).toBeLessThan(15_000_000)
})

test("a fetch runtime gets a large answer piece by piece, and loses one that it leaves unread", async () => {
  const options = { loopbackOnly: true, limits: { bufferedBytes: 1_500_000 } }
  const handler = await createFetchHandler(createServer().server, options)
  onTestFinished(handler.close)
  const ask = (sent) => handler(new Request("http://localhost/mcp", sent))
  const unread = await ask(call("large", { bytes: 1_000_000 }))
  const text = "é😀".repeat(50_000)
  const read = await ask(call("text_echo", { text }))
  expect((await read.json()).result.structuredContent.text === text).toBe(true)
  await expect(unread.text()).rejects.toThrow("too far behind")
})

test("calls in flight are limited, and a place is freed when a call ends", async () => {
  const { url, waits } = await start({}, { limits: { callsInFlight: 2 } })
  const waiting = [send(url, call("wait")), send(url, call("wait"))]
  await expect.poll(() => waits.length).toBe(2)
  expect(await send(url, echo)).toMatchObject({ status: 503, headers: { "retry-after": "1" } })
  for (const { release } of waits) release("done")
  await Promise.all(waiting)
  expect(await statusOf(url)).toBe(200)
})

test("open streams are limited, and one whose reader falls behind is closed", async () => {
  const { url, server } = await start({ limits: { streamLagBytes: 10_000 } }, { limits: { subscriptions: 1 } })
  const stalled = rawSocket(url, listen)
  await firstChunk(stalled)
  stalled.pause()
  expect(await firstChunk(rawSocket(url, listen))).toMatch(/^HTTP\/1.1 503/)
  for (let count = 0; count < 2000; count++) server.changed({ uri: `note://${"n".repeat(8000)}` })
  await expect.poll(() => firstChunk(rawSocket(url, listen))).toMatch(/^HTTP\/1.1 200/)
})

test("a body that arrives during a pause of the server's own is not too slow", async () => {
  const { url } = await start({ limits: { slowPeerMs: 1000 } })
  const socket = rawSocket(url, echo, echo.body.slice(0, 10))
  await sleep(100)
  // From here the event loop goes on to its timers.
  await new Promise(setImmediate)
  socket.write(echo.body.slice(10))
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100)
  expect(await firstChunk(socket)).toMatch(/^HTTP\/1.1 200/)
})

// Last, because the whole process goes on shedding for a while.
test("while the processor is short, requests wait, and those that wait too long are refused unrun", async () => {
  let runs = 0
  const run = () => void [runs++, Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 120)]
  const tools = [defineTool({ name: "block", description: "Blocks.", risk: "read", run })]
  const handler = await createFetchHandler(createServer({ tools }).server, {
    loopbackOnly: true,
    limits: { queueMs: 200 },
  })
  onTestFinished(handler.close)
  const ask = async () => (await handler(new Request("http://localhost/mcp", call("block")))).status
  await ask()
  await sleep(1)
  const statuses = await Promise.all(Array.from({ length: 30 }, ask))
  expect(new Set(statuses)).toEqual(new Set([200, 503]))
  expect(statuses.filter((status) => status === 200).length).toBe(runs - 1)
  expect(await ask()).toBe(200)
})
