import { Forbidden, Unfinished } from "@bulkhead-mcp/core"
import { testPrincipal, textOf } from "@bulkhead-mcp/testing"
import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { bodyOf, documentOf, json, one, serve, start, startApi, text } from "./support.ts"

const SECRET = "made-up/secret+1"
const secured = (securitySchemes, operation = {}) =>
  one("GET /x", operation, {
    security: [Object.fromEntries(Object.keys(securitySchemes).map((name) => [name, []]))],
    components: { securitySchemes },
  })
const apiKey = (location, name = "key") => ({ type: "apiKey", in: location, name })

test.each([
  [{ type: "http", scheme: "bearer" }, SECRET, { headers: { authorization: `Bearer ${SECRET}` } }],
  [{ type: "oauth2", flows: {} }, `Bearer ${SECRET}\n`, { headers: { authorization: `Bearer ${SECRET}` } }],
  [{ type: "http", scheme: "basic" }, { username: "a", password: "b" }, { headers: { authorization: "Basic YTpi" } }],
  [apiKey("header", "X-Key"), SECRET, { headers: { "x-key": SECRET } }],
  [apiKey("query"), SECRET, { url: "/x?key=made-up%2Fsecret%2B1" }],
  [apiKey("cookie"), SECRET, { headers: { cookie: `key=${SECRET}` } }],
])("the scheme %j", async (scheme, credential, request) => {
  const { send } = await serve(secured({ main: scheme }), { credential })
  expect(await send()).toMatchObject(request)
})

test("several schemes at once, no scheme, and a public operation", async () => {
  const both = await serve(secured({ a: apiKey("query", "a"), b: apiKey("query", "b") }), {
    credentials: { a: "1", b: "2" },
  })
  expect((await both.send()).url).toBe("/x?a=1&b=2")
  const none = await serve(one("GET /x"), { credential: SECRET })
  expect((await none.send()).headers.authorization).toBe(`Bearer ${SECRET}`)
  const open = await serve(secured({ a: apiKey("query") }, { security: [] }), { credential: SECRET })
  expect(JSON.stringify(await open.send())).not.toContain("made-up")
})

test.each([
  ["api_key", "query", { credential: "k" }, { url: "/x?api_key=k" }],
  ["X-Auth-Token", "header", { credential: "k" }, { headers: { "x-auth-token": "k" } }],
  ["Authorization", "header", { credential: "k" }, { headers: { authorization: "Bearer k" } }],
  ["sig", "query", { credentials: { sig: "k" } }, { url: "/x?sig=k" }],
  ["X-Team", "header", { headers: { "x-team": "k" } }, { headers: { "x-team": "k" } }],
])("the parameter %s comes from configuration and is never shown", async (name, location, options, request) => {
  const { send, client } = await serve(
    one("GET /x", { parameters: [{ name, in: location, required: true, schema: text }] }),
    options,
  )
  expect(JSON.stringify(await client.listTools())).not.toContain(name)
  expect(await send()).toMatchObject(request)
  await expect(send({ [name]: "mine" })).rejects.toThrow("unknown key")
})

test("a credential in the body, and one that is missing", async () => {
  const inBody = await serve(one("POST /x", bodyOf({ properties: { q: text, pass: text }, required: ["pass"] })), {
    credentials: { pass: "k" },
  })
  expect((await inBody.send({ q: "a" })).body).toBe('{"q":"a","pass":"k"}')
  const missing = await serve(one("GET /x", { parameters: [{ name: "api_key", in: "query", required: true }] }))
  await expect(missing.send()).rejects.toThrow("no_upstream_credential")
})

test.each([
  ["value", (call) => call.principal.subject],
  ["promise", async (call) => call.principal.subject],
  ["Effect", (call) => Effect.succeed(call.principal.subject)],
])("a function of the call may give a %s", async (_, credential) => {
  const { server, api } = await serve(one("GET /x"), { credential })
  for (const subject of ["reader", "admin"]) await server.client({ principal: testPrincipal(subject) }).callTool("op")
  expect(api.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer reader", "Bearer admin"])
})

test.each([
  [new Error(`The issuer refused ${SECRET}`), "Nothing was sent"],
  [new Unfinished({ code: "lost", message: "lost" }), "Nothing was sent"],
  [new Forbidden({ message: "No exchange for you." }), "No exchange for you."],
])("when the function fails, nothing is sent: %s", async (error, message) => {
  const { call, api } = await serve(one("POST /x"), { credential: () => Promise.reject(error) })
  expect(await call().then(textOf, (failure) => failure.message)).toContain(message)
  expect(api.requests).toEqual([])
})

test("an answer that repeats the credential does not show it", async () => {
  const answer = ({ url }, response) => json(response, { error: `Bad key ${SECRET}` }, 401, { link: `<${url}>` })
  const { call } = await serve(secured({ main: apiKey("query") }), { credential: SECRET, answer })
  expect(textOf(await call())).toBe(
    'http_401: {"status":401,"headers":{"link":"</x?key=[credential]>"},"body":{"error":"Bad key [credential]"}}',
  )
})

test("baseUrl replaces every server, and `servers` one", async () => {
  const [main, uploads] = [await startApi(), await startApi()]
  const document = documentOf(
    {
      "/a": { get: { operationId: "a" } },
      "/b#second": { get: { operationId: "b", servers: [{ url: "https://b.invalid" }] } },
      "/c": { servers: [{ url: "https://c.invalid" }], get: { operationId: "c" } },
    },
    { servers: [{ url: "https://a.invalid" }] },
  )
  const { client } = await start({
    document,
    baseUrl: `${main.url}/v1/`,
    servers: { "https://c.invalid": uploads.url },
  })
  for (const name of ["a", "b", "c"]) await client.callTool(name)
  expect([main, uploads].map(({ requests }) => requests.map(({ url }) => url))).toEqual([["/v1/a", "/v1/b"], ["/c"]])
})

test("without baseUrl the document's server is used, if it is safe to", async () => {
  const api = await startApi()
  const server = { url: "http://127.0.0.1:{port}/{version}", variables: { port: {}, version: { default: "v2" } } }
  const { client } = await start({
    document: one("GET /x", {}, { servers: [server] }),
    serverVariables: { port: new URL(api.url).port },
  })
  await client.callTool("op")
  expect(api.requests[0].url).toBe("/v2/x")

  const plain = one("GET /x", {}, { servers: [{ url: "http://api.invalid" }] })
  await expect(start({ document: one("GET /x") })).rejects.toThrow("Set baseUrl")
  await expect(start({ document: plain, credential: SECRET })).rejects.toThrow("unencrypted")
  const publisher = await startApi((_, response) => json(response, plain))
  await expect(start({ document: `${publisher.url}/openapi.json` })).rejects.toThrow("Confirm it")
})
