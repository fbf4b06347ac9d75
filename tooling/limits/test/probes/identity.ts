import { hash } from "node:crypto"
import { createServer } from "node:https"
import { auth, createVerifier, generateApiKey, hashApiKey, memoryReplayGuard } from "@bulkhead-mcp/auth"
import { defineHandle } from "@bulkhead-mcp/core"
import { oauthProxy } from "@bulkhead-mcp/oauth-proxy"
import { allowAndSignIn, createVisitor } from "@bulkhead-mcp/oauth-proxy/testing"
import { createPages, sealedCookie } from "@bulkhead-mcp/pages"
import { addSignIn } from "@bulkhead-mcp/pages/sign-in"
import { createCertificate, freePort } from "@bulkhead-mcp/services"
import { createDpopKey, startIssuer } from "@bulkhead-mcp/testing/issuer"
import { serveHttp } from "@bulkhead-mcp/transport-http"
import { afterAll } from "vitest"
import {
  accepted,
  advance,
  atEnd,
  atOnce,
  bytes,
  gate,
  holdFor,
  newStore,
  sendJson,
  serverOf,
  site,
  start,
  stopClock,
  stopTime,
  tool,
} from "../rig.ts"

const audience = "http://127.0.0.1/mcp"
const REDIRECT = "http://127.0.0.1/callback"
const issuer = await startIssuer()
afterAll(issuer.close)
const certificate = await createCertificate()
afterAll(certificate.remove)

/** A verifier whose issuer answers introspections once the gate opens. */
async function introspecting(held, options) {
  const url = await site(async (request, response) => {
    if (request.method === "GET") return sendJson(response, { issuer: url, introspection_endpoint: url })
    await held.pass()
    sendJson(response, { active: true, sub: "acme-admin", aud: audience, exp: 2 ** 32 })
  })
  return createVerifier({ issuer: url, audience, introspection: issuer.client, ...options })
}

const authProbes = {
  Token: {
    low: 100,
    run(size, options) {
      const key = generateApiKey().key.padEnd(size, "x")
      return createVerifier({ apiKeys: [{ hash: hashApiKey(key), subject: "job" }], ...options }).verify(key)
    },
  },
  async "Refused credentials a second, per address or IPv6 /64"(count, options) {
    stopClock()
    const apiKeys = [{ hash: generateApiKey().hash, subject: "job" }]
    const { client } = await start({ tools: [tool()], use: [auth({ apiKeys, ...options })] })
    for (let index = 0; index < count; index++) {
      const headers = { authorization: `Bearer ${generateApiKey().key}` }
      const refusal = await client({ headers, address: `2001:db8::${index}` })
        .listTools()
        .catch((error) => error)
      if (refusal.status !== 401) throw refusal
    }
  },
  "Introspections at once": {
    costly: true,
    async run(count, options) {
      const held = gate()
      const { verify } = await introspecting(held, options)
      await atOnce(count, held, (index) => verify(`opaque-${index}`))
    },
  },
  async "Wait for the issuer"(ms) {
    stopTime()
    const held = gate()
    await holdFor(ms, held, (await introspecting(held)).verify("opaque"))
  },
  "Token's start ahead of the clock": {
    step: 1000,
    async run(ms) {
      stopClock()
      const token = await issuer.token({ audience, claims: { nbf: (Date.now() + ms) / 1000 } })
      await createVerifier({ issuer: issuer.url, audience }).verify(token)
    },
  },
  async "Age of a DPoP proof"(ms) {
    stopClock()
    const key = await createDpopKey()
    const token = await issuer.token({ audience, dpopThumbprint: key.thumbprint })
    const request = { url: audience, method: "POST" }
    const proof = await key.proof({ ...request, token })
    await advance(ms)
    await createVerifier({ issuer: issuer.url, audience }).verify(token, { ...request, proof })
  },
  "DPoP proofs remembered in memory": {
    says: "recent proofs",
    run(count) {
      const guard = memoryReplayGuard()
      for (let index = 0; index < count; index++) guard.claim(`${index}`, Infinity)
    },
  },
}

async function startProxy(options) {
  stopClock()
  const port = await freePort()
  const resource = `http://127.0.0.1:${port}/mcp`
  const proxy = oauthProxy({
    publicUrl: resource,
    store: newStore(),
    upstream: { issuer: issuer.url, ...issuer.client },
    scopes: { read: "Read" },
    clients: [{ id: "desktop", name: "Desktop host", redirectUris: [REDIRECT] }],
    registration: true,
    ...options,
  })
  const { close } = await serveHttp(serverOf({ use: [proxy, auth(proxy.trust)] }), { port, handleSignals: false })
  atEnd(close)

  const post = (url, body, headers) => accepted(fetch(url, { method: "POST", body, headers }))
  const json = { "content-type": "application/json" }
  const verifier = "v".repeat(43)
  const client = { client_id: "desktop", redirect_uri: REDIRECT }
  const challenge = { code_challenge: hash("sha256", verifier, "base64url"), code_challenge_method: "S256" }
  const link = (changes) =>
    `${proxy.issuer}/authorize?${new URLSearchParams({ ...client, ...challenge, response_type: "code", scope: "read", resource, ...changes })}`
  const grant = (form) => post(`${proxy.issuer}/token`, new URLSearchParams({ ...client, ...form })).then(JSON.parse)
  return {
    link,
    page: () => accepted(fetch(`${proxy.issuer}/apps`, { redirect: "manual" })),
    revoke: (body) => post(`${proxy.issuer}/revoke`, body, { "content-type": "application/x-www-form-urlencoded" }),
    register: (size) => post(`${proxy.issuer}/register`, metadataOf({}, size), json),
    refresh: ({ refresh_token }) => grant({ grant_type: "refresh_token", refresh_token }),
    ping: ({ access_token }) =>
      post(resource, '{"jsonrpc":"2.0","id":1,"method":"ping"}', { ...json, authorization: `Bearer ${access_token}` }),
    async signIn() {
      const back = await allowAndSignIn(link(), (url) => issuer.signIn(url, "acme-admin"))
      return grant({ grant_type: "authorization_code", code: back.searchParams.get("code"), code_verifier: verifier })
    },
  }
}

function metadataOf(fields, size = 300) {
  const padded = (pad) =>
    JSON.stringify({ redirect_uris: [REDIRECT], token_endpoint_auth_method: "none", ...fields, pad })
  return padded(bytes(size - padded("").length))
}

/** Gives a function that connects a client, whose document is served once `sizeOf` has resolved. */
async function publishing(sizeOf) {
  const idOf = (path) => `https://${host}${path}`
  const publish = async ({ url }, response) => response.end(metadataOf({ client_id: idOf(url) }, await sizeOf()))
  const { host } = new URL(await site(publish, createServer(certificate)))
  const { link } = await startProxy({ metadataDocuments: { privateHosts: [host], ca: `${certificate.cert}` } })
  return (name) => accepted(fetch(link({ client_id: idOf(`/${name}.json`) }), { redirect: "manual" }))
}

const repeating = (action) => async (count, options) => {
  const proxy = await startProxy(options)
  for (let index = 0; index < count; index++) await proxy[action]()
}

const proxyProbes = {
  "Page requests and registrations a minute, per address": repeating("page"),
  "Registered clients that no user has allowed": { costly: true, run: repeating("register") },
  "Such clients, per address": repeating("register"),
  Registration: async (size) => (await startProxy()).register(size),
  "Client's metadata document": {
    says: "cannot connect",
    run: async (size) => (await publishing(async () => size))("client"),
  },
  "Such documents fetched at once": {
    says: /HTTP (400|503)/,
    async run(count) {
      const held = gate()
      await atOnce(count, held, await publishing(() => held.pass().then(() => 300)))
    },
  },
  async "Request to the token endpoint"(size) {
    await (await startProxy()).revoke("client_id=desktop&token=".padEnd(size, "x"))
  },
  "Time to allow a client and sign in": {
    step: 1000,
    says: "HTTP 400",
    async run(ms) {
      const visit = createVisitor()
      const { headers } = await visit((await startProxy()).link())
      await advance(ms)
      await accepted(visit(headers.get("location")))
    },
  },
  "Age of an access token": {
    step: 1000,
    async run(ms, options) {
      const { signIn, ping } = await startProxy(options)
      const tokens = await signIn()
      await advance(ms)
      await ping(tokens)
    },
  },
  "Age of a sign-in, however often it is refreshed": {
    low: 3_600_000,
    step: 1000,
    async run(ms, { limits }) {
      // The provider's own session would end sooner, so it is not asked.
      const { signIn, refresh } = await startProxy({ limits: { recheckMs: 2 * ms, unconfirmedMs: 2 * ms, ...limits } })
      const first = await signIn()
      await advance(ms / 2)
      const second = await refresh(first)
      await advance(ms / 2)
      await refresh(second)
    },
  },
  "Time in which a used refresh token still works": {
    step: 1000,
    async run(ms, options) {
      const { signIn, refresh } = await startProxy(options)
      const tokens = await signIn()
      await refresh(tokens)
      await advance(ms)
      await refresh(tokens)
    },
  },
}

const pages = {
  "Time to sign in": {
    step: 1000,
    async run(ms) {
      stopClock()
      function wrap(inner, host) {
        const site = createPages({ host, path: "/notes" })
        addSignIn(site, { issuer: issuer.url, ...issuer.client })
        host.addRoute(site.route)
        return inner
      }
      const server = serverOf({ use: [{ name: "notes", place: "audit", wrap }] })
      const { url, close } = await serveHttp(server, { port: 0, handleSignals: false })
      atEnd(close)
      const visit = createVisitor()
      const { headers } = await visit(new URL("/notes/sign-in", url))
      await advance(ms)
      await accepted(visit(await issuer.signIn(new URL(headers.get("location")), "acme-admin")))
    },
  },
  "Cookie, such as a session": {
    step: 4,
    async run(size) {
      const { host } = (await start()).endpoint
      const cookie = sealedCookie(defineHandle({ purpose: "note", ttlMs: 1000 }))
      const { app, route } = createPages({ host, path: "/notes" })
      let refusal
      app.get("/:length", (c) => {
        try {
          cookie.set(c, "x".repeat(c.req.param("length")))
        } catch (error) {
          refusal = error
        }
        return c.text("Set.")
      })
      const set = (length) => route.fetch(new Request(`http://127.0.0.1/notes/${length}`), { url: audience })
      const [empty] = (await set(0)).headers.get("set-cookie").split(";")
      // Base64 makes four characters of three.
      await set(Math.round((size - empty.length) * 0.75))
      if (refusal) throw refusal
    },
  },
}

export const probes = { auth: authProbes, "oauth-proxy": proxyProbes, pages }
