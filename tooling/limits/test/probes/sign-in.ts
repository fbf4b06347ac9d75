import { generateKeyPairSync, hash, sign } from "node:crypto"
import { createServer } from "node:https"
import { auth } from "@bulkhead-mcp/auth"
import { defineHandle } from "@bulkhead-mcp/core"
import { oauthProxy } from "@bulkhead-mcp/oauth-proxy"
import { allowAndSignIn, createVisitor } from "@bulkhead-mcp/oauth-proxy/testing"
import { createPages, sealedCookie } from "@bulkhead-mcp/pages"
import { addSignIn } from "@bulkhead-mcp/pages/sign-in"
import { createCertificate, freePort } from "@bulkhead-mcp/services"
import { startIssuer } from "@bulkhead-mcp/testing/issuer"
import { serveHttp } from "@bulkhead-mcp/transport-http"
import { afterAll, vi } from "vitest"
import {
  accepted,
  advance,
  atEnd,
  atOnce,
  bytes,
  gate,
  holdFor,
  newStore,
  serverOf,
  site,
  start,
  stopClock,
  stopTime,
} from "../rig.ts"

const audience = "http://127.0.0.1/mcp"
const REDIRECT = "http://127.0.0.1/callback"
const issuer = await startIssuer()
afterAll(issuer.close)
const certificate = await createCertificate()
afterAll(certificate.remove)

/** A provider that serves only its metadata, padded to the size that `sizeOf` resolves to. */
async function providerOf(sizeOf) {
  const url = await site(async (_request, response) => {
    const padded = (pad) =>
      JSON.stringify({ issuer: url, authorization_endpoint: url, introspection_endpoint: url, pad })
    response.setHeader("content-type", "application/json").end(padded(bytes((await sizeOf()) - padded("").length)))
  })
  return url
}

/** Probes for what begins a sign-in at such a provider. */
const providerProbes = (begin, says) => ({
  "Wait for the provider": {
    says,
    async run(ms) {
      stopTime()
      const held = gate()
      await holdFor(ms, held, begin(await providerOf(() => held.pass().then(() => 300))))
    },
  },
  "Answer of the provider": { says, run: async (size) => begin(await providerOf(async () => size)) },
})

async function startProxy(options) {
  if (!vi.isFakeTimers()) stopClock()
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
    issuer: proxy.issuer,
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

/** Has a client prove itself with a key from a set of this size. */
async function useKeys(size) {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" })
  const keys = JSON.stringify({ keys: [publicKey.export({ format: "jwk" })] }).padEnd(size)
  const serve = ({ url }, response) => response.end(url === "/keys.json" ? keys : metadataOf(client, 500))
  const { host } = new URL(await site(serve, createServer(certificate)))
  const id = `https://${host}/client.json`
  const client = { client_id: id, token_endpoint_auth_method: "private_key_jwt", jwks_uri: `https://${host}/keys.json` }
  const proxy = await startProxy({ metadataDocuments: { privateHosts: [host], ca: `${certificate.cert}` } })
  const claims = { iss: id, sub: id, aud: proxy.issuer, jti: "one", exp: Date.now() / 1000 + 60 }
  const signed = [{ alg: "ES256" }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".")
  const signature = sign("sha256", Buffer.from(signed), { key: privateKey, dsaEncoding: "ieee-p1363" })
  const form = new URLSearchParams({
    token: "any",
    client_assertion_type: "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
    client_assertion: `${signed}.${signature.toString("base64url")}`,
  })
  await proxy.revoke(form)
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
  "Client's keys": useKeys,
  "Time to fetch a client's document or keys": {
    says: /HTTP (400|503)/,
    async run(ms) {
      stopTime()
      const held = gate()
      await holdFor(ms, held, (await publishing(() => held.pass().then(() => 300)))("client"))
    },
  },
  ...providerProbes(
    async (url) => (await startProxy({ upstream: { issuer: url, clientId: "proxy" } })).page(),
    /HTTP 50[23]/,
  ),
  async "Refreshes of a grant in a minute"(count, options) {
    const { signIn, refresh } = await startProxy(options)
    let tokens = await signIn()
    for (let index = 0; index < count; index++) tokens = await refresh(tokens)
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

/** Gives the address at which a sign-in begins. */
async function startPages(provider) {
  function wrap(inner, host) {
    const site = createPages({ host, path: "/notes" })
    addSignIn(site, { issuer: provider, ...issuer.client })
    host.addRoute(site.route)
    return inner
  }
  const server = serverOf({ use: [{ name: "notes", place: "audit", wrap }] })
  const { url, close } = await serveHttp(server, { port: 0, handleSignals: false })
  atEnd(close)
  return new URL("/notes/sign-in", url)
}

const pages = {
  ...providerProbes(async (url) => accepted(fetch(await startPages(url), { redirect: "manual" }))),
  "Time to sign in": {
    step: 1000,
    async run(ms) {
      stopClock()
      const visit = createVisitor()
      const { headers } = await visit(await startPages(issuer.url))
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

export const probes = { "oauth-proxy": proxyProbes, pages }
