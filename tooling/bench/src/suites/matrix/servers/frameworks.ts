// Each framework around our mount, a peer's fetch handler or a bare JSON route. A server loads only what it uses.
import { createServer, type RequestListener } from "node:http"
import type { AddressInfo } from "node:net"
import type { Server } from "@bulkhead-mcp/core"
import type { Effect } from "effect/Effect"
import type { WebSocket } from "ws"
import { listen } from "../../../kit/listen.ts"
import { AUDIENCE } from "./workload.ts"

type Fetch = (request: Request) => Promise<Response>
type Route = { server: Server } | { fetch: Fetch } | { answer: (body: unknown) => Promise<object> }

/** The fastest adapter from Node's requests to a fetch handler. */
const onNode = async (fetch: Fetch) =>
  (await import("@hono/node-server")).getRequestListener((request) => fetch(request))

export const FRAMEWORKS: Record<string, (route: Route) => Promise<void>> = {
  async express(route) {
    const app = (await import("express")).default().disable("etag")
    if ("server" in route) await (await import("@bulkhead-mcp/transport-http/express")).mountExpress(app, route.server)
    else if ("fetch" in route) app.post("/mcp", await onNode(route.fetch))
    else {
      const { json } = (await import("express")).default
      app.post("/mcp", json(), async (request, response) => void response.json(await route.answer(request.body)))
    }
    listen(app as RequestListener)
  },

  async fastify(route) {
    const app = (await import("fastify")).default()
    if ("server" in route) await (await import("@bulkhead-mcp/transport-http/fastify")).mountFastify(app, route.server)
    else if ("fetch" in route) {
      const listener = await onNode(route.fetch)
      app.removeAllContentTypeParsers()
      app.addContentTypeParser("*", (_request, _body, done) => done(null))
      app.post("/mcp", (request, reply) => void listener(request.raw, reply.hijack().raw))
    } else app.post("/mcp", (request) => route.answer(request.body))
    console.log(`${await app.listen({ port: 0, host: "127.0.0.1" })}/mcp`)
  },

  async hono(route) {
    const app = new (await import("hono")).Hono()
    if ("server" in route) await (await import("@bulkhead-mcp/transport-http/hono")).mountHono(app, route.server)
    else if ("fetch" in route) app.post("/mcp", (context) => route.fetch(context.req.raw))
    else app.post("/mcp", async (context) => context.json(await route.answer(await context.req.json())))
    listen((await import("@hono/node-server")).getRequestListener(app.fetch))
  },

  async effect(route) {
    const [Effect, Layer, HttpEffect, HttpRouter, HttpServerResponse, NodeHttpServer] = await Promise.all([
      import("effect/Effect"),
      import("effect/Layer"),
      import("effect/http/HttpEffect"),
      import("effect/http/HttpRouter"),
      import("effect/http/HttpServerResponse"),
      import("@effect/platform-node/NodeHttpServer"),
    ])
    const listener = createServer({ keepAliveTimeout: 75_000 })
    listener.on("listening", () => console.log(`http://127.0.0.1:${(listener.address() as AddressInfo).port}/mcp`))
    const platform = NodeHttpServer.layer(() => listener, { port: 0, host: "127.0.0.1" })

    async function routes() {
      if ("server" in route) return (await import("@bulkhead-mcp/transport-http/effect")).mountEffect(route.server)
      if ("fetch" in route) return HttpRouter.add("POST", "/mcp", HttpEffect.fromWebHandler(route.fetch))
      return HttpRouter.add("POST", "/mcp", (request) =>
        Effect.flatMap(request.json, (body) =>
          Effect.promise(() => route.answer(body).then(HttpServerResponse.jsonUnsafe)),
        ),
      )
    }
    const served = HttpRouter.serve(await routes(), { disableLogger: true, disableListenLog: true })
    await Effect.runPromise(Layer.launch(Layer.provide(served, platform)) as Effect<never, unknown>)
  },
}

/** The least that a server must do about tokens: verify each one. */
export async function tokenChecker(issuer: string) {
  const { createRemoteJWKSet, jwtVerify } = await import("jose")
  const keys = createRemoteJWKSet(new URL(`${issuer}/jwks`))
  return (authorization?: string | null) =>
    jwtVerify(`${authorization}`.slice("Bearer ".length), keys, { issuer, audience: AUDIENCE }).then(
      () => true,
      () => false,
    )
}

/** Serves a fetch handler in the framework of that name, or else straight on Node. */
export async function serveFetch(face: string, handler: Fetch, issuer?: string): Promise<void> {
  const isValid = issuer ? await tokenChecker(issuer) : undefined
  const fetch: Fetch = isValid
    ? async (request) =>
        (await isValid(request.headers.get("authorization"))) ? handler(request) : new Response(null, { status: 401 })
    : handler
  const framework = FRAMEWORKS[face]
  if (framework) await framework({ fetch })
  else listen(await onNode(fetch))
}

export async function serveSockets(onConnection: (socket: WebSocket) => void): Promise<void> {
  const sockets = new (await import("ws")).WebSocketServer({ port: 0, host: "127.0.0.1" })
  sockets.on("listening", () => console.log(`ws://127.0.0.1:${(sockets.address() as AddressInfo).port}`))
  sockets.on("connection", onConnection)
}
