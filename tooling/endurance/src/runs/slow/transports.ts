// Each way to serve, as an application would. Frameworks load only in the process that uses them.
import { once } from "node:events"
import { createServer, type RequestListener } from "node:http"
import type { Server } from "@bulkhead-mcp/core"
import { createFetchHandler, type HandlerOptions, serveHttp } from "@bulkhead-mcp/transport-http"

const LOOPBACK = { port: 0, host: "127.0.0.1" }
const listen = (listener: RequestListener) => once(createServer(listener).listen(LOOPBACK), "listening")

export const TRANSPORTS = {
  http: (server, options) => serveHttp(server, { ...options, ...LOOPBACK }),

  async websocket(server, options) {
    const { serveWebSocket } = await import("@bulkhead-mcp/transport-websocket")
    await serveWebSocket(server, { ...options, ...LOOPBACK })
  },

  async fetch(server, options) {
    const { getRequestListener } = await import("@hono/node-server")
    const handler = await createFetchHandler(server, options)
    await listen(getRequestListener((request) => handler(request)))
  },

  async express(server, options) {
    const { mountExpress } = await import("@bulkhead-mcp/transport-http/express")
    const app = (await import("express")).default()
    await mountExpress(app, server, options)
    await listen(app)
  },

  async fastify(server, options) {
    const { mountFastify } = await import("@bulkhead-mcp/transport-http/fastify")
    const app = (await import("fastify")).default()
    await mountFastify(app, server, options)
    await app.listen(LOOPBACK)
  },

  async hono(server, options) {
    const { mountHono } = await import("@bulkhead-mcp/transport-http/hono")
    const { getRequestListener } = await import("@hono/node-server")
    const app = new (await import("hono")).Hono()
    await mountHono(app, server, options)
    await listen(getRequestListener(app.fetch))
  },

  async effect(server, options) {
    const { mountEffect } = await import("@bulkhead-mcp/transport-http/effect")
    const NodeHttpServer = await import("@effect/platform-node/NodeHttpServer")
    const HttpRouter = await import("effect/http/HttpRouter")
    const Layer = await import("effect/Layer")
    const ManagedRuntime = await import("effect/ManagedRuntime")
    const served = HttpRouter.serve(mountEffect(server, options), { disableLogger: true, disableListenLog: true })
    await ManagedRuntime.make(Layer.provide(served, NodeHttpServer.layer(createServer, LOOPBACK))).context()
  },
} satisfies Record<string, (server: Server, options: HandlerOptions) => Promise<unknown>>

export type Transport = keyof typeof TRANSPORTS
