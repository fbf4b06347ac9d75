import { once } from "node:events"
import { request } from "node:http"
import { text } from "node:stream/consumers"
import { serveHttp } from "@bulkhead-mcp/transport-http"
import { serveWebSocket } from "@bulkhead-mcp/transport-websocket"
import { vi } from "vitest"
import { WebSocket } from "ws"
import { advance, atEnd, atOnce, gate, serverOf, stopTime, tool, until, whole } from "../rig.ts"

const CALL = JSON.stringify({
  jsonrpc: "2.0",
  id: 1,
  method: "tools/call",
  params: { name: "work", _meta: { progressToken: 1 } },
})
const HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" }

async function serve(options, run) {
  const { url, close } = await serveHttp(serverOf({ tools: [tool(run)] }), {
    port: 0,
    handleSignals: false,
    ...options,
  })
  atEnd(close)
  return url
}

/** A request on a connection of its own, whose body `write` sends in chunks. */
async function post(url, write = (outgoing) => outgoing.end(CALL), headers = {}) {
  const outgoing = request(url, { method: "POST", agent: false, headers: { ...HEADERS, ...headers } })
  outgoing.on("error", () => {}).flushHeaders()
  atEnd(() => outgoing.destroy())
  const [[response]] = await Promise.all([once(outgoing, "response"), write(outgoing)])
  const body = await text(response)
  if (response.statusCode !== 200) throw Object.assign(new Error(body), { status: response.statusCode })
  return body
}

const http = {
  async "Time to send a request, or without reading a large answer"(ms, options) {
    stopTime()
    const url = await serve(options)
    const timers = vi.getTimerCount()
    await post(url, async (outgoing) => {
      await until(() => vi.getTimerCount() > timers)
      await advance(ms)
      outgoing.end(CALL)
    })
  },
  "Unfinished bodies and unread answers together": {
    costly: true,
    low: 5000,
    run: async (size, options) => post(await serve(options), (outgoing) => outgoing.end(CALL.padEnd(size))),
  },
  "Unread part of an event stream": {
    low: 10_000,
    step: 1000,
    async run(size, options) {
      // Nothing is read between two writes of one tick.
      const url = await serve(options, (_args, call) => {
        call.progress(1, 2, "x".repeat(size))
        call.progress(2, 2, "second")
      })
      whole((await post(url)).includes("second"))
    },
  },
  "Open connections": {
    costly: true,
    says: /ECONNRESET|EPIPE/,
    async run(count, options) {
      const held = gate()
      const url = await serve(options, held.pass)
      await atOnce(count, held, () => post(url))
    },
  },
  "Headers of a request (Node's own limit)": {
    step: 300,
    run: async (size) => post(await serve(), undefined, { cookie: "x".repeat(size) }),
  },
}

const websocket = {
  async "Wait for the answer to a ping"(ms) {
    stopTime()
    const { url, close } = await serveWebSocket(serverOf({ tools: [tool()] }), { port: 0 })
    const socket = new WebSocket(url, { autoPong: false }).on("error", () => {})
    atEnd(close)
    atEnd(() => socket.terminate())
    await once(socket, "open")
    await Promise.all([once(socket, "ping"), vi.advanceTimersToNextTimerAsync()])
    const answered = new Promise((resolve) => socket.on("message", resolve).on("close", () => resolve(false)))
    await advance(ms)
    socket.send(CALL)
    whole(await answered)
  },
}

export const probes = { "transport-http": http, "transport-websocket": websocket }
