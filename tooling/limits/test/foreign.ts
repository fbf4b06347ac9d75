// A 2025-era server that lists whatever it is told to, however unreasonable.
import { EventEmitter } from "node:events"
import { createInterface } from "node:readline"
import { PassThrough } from "node:stream"
import { text } from "node:stream/consumers"
import { sendJson, site, times } from "./rig.ts"

export const definition = (more) => ({ name: "work", description: "Work.", inputSchema: { type: "object" }, ...more })

export const GREETING = {
  protocolVersion: "2025-11-25",
  capabilities: { tools: {} },
  serverInfo: { name: "foreign", version: "1" },
}

const USUAL = {
  initialize: () => GREETING,
  ping: () => ({}),
  "tools/list": () => ({ tools: [definition()] }),
  "tools/call": () => ({ content: [] }),
}

export const listing = (tools) => ({ "tools/list": () => ({ tools }) })
export const entries = (count) => listing(times(count, (index) => definition({ name: `t${index}` })))

export const pages = (count) => ({
  "tools/list": ({ cursor = "1" } = {}) => ({
    tools: Number(cursor) === count ? [definition()] : [],
    nextCursor: Number(cursor) < count ? `${Number(cursor) + 1}` : undefined,
  }),
})

export async function answer(handlers, { id, method, params }, context) {
  const handler = handlers[method] ?? USUAL[method]
  const outcome = handler
    ? { result: await handler(params, context) }
    : { error: { code: -32601, message: "Unknown." } }
  return { jsonrpc: "2.0", id, ...outcome }
}

/** As an SDK server. A handler gets `ask`, which puts a question to the client. */
export function sdkServer(handlers = {}, close = () => {}) {
  const asked = []
  function connect(transport) {
    transport.onmessage = async (message) => {
      if (!message.method) return asked[message.id](message)
      if (message.id === undefined) return
      const params = { message: "Sure?", requestedSchema: { type: "object", properties: {} } }
      const ask = () =>
        new Promise((resolve) => {
          const question = { jsonrpc: "2.0", id: asked.push(resolve) - 1, method: "elicitation/create", params }
          transport.send(question, { relatedRequestId: message.id })
        })
      transport.send(await answer(handlers, message, ask))
    }
  }
  return { connect, close: async () => close() }
}

/** As the pipes of a child process. A handler gets the child. */
export function childServer(handlers = {}) {
  const [stdin, stdout, stderr] = times(3, () => new PassThrough())
  const child = Object.assign(new EventEmitter(), { stdin, stdout, stderr, exitCode: null, signalCode: null })
  createInterface(stdin).on("line", async (line) => {
    const message = JSON.parse(line)
    if (message.id !== undefined) stdout.write(`${JSON.stringify(await answer(handlers, message, child))}\n`)
  })
  return child
}

/** Over HTTP. A handler gets the response, and may write it or destroy it. */
export const httpServer = (handlers = {}) =>
  site(async (request, response) => {
    const message = await text(request)
      .then(JSON.parse)
      .catch(() => undefined)
    if (request.headers["last-event-id"]) return handlers.resumed(response)
    if (message && !message.method) await handlers.replied?.()
    if (message?.id === undefined || !message.method) return response.writeHead(message ? 202 : 405).end()
    const reply = await answer(handlers, message, { response, id: message.id })
    if (response.headersSent) response.end(`data: ${JSON.stringify(reply)}\n\n`)
    else sendJson(response, reply)
  })
