import { auth, createVerifier, generateApiKey, hashApiKey, memoryReplayGuard } from "@bulkhead-mcp/auth"
import { createDpopKey, startIssuer } from "@bulkhead-mcp/testing/issuer"
import { afterAll } from "vitest"
import { advance, atOnce, gate, holdFor, sendJson, site, start, stopClock, stopTime, tool } from "../rig.ts"

const audience = "http://127.0.0.1/mcp"
const issuer = await startIssuer()
afterAll(issuer.close)

/** A verifier whose issuer answers introspections once the gate opens. */
async function introspecting(held, options, size = 300) {
  const url = await site(async (request, response) => {
    if (request.method === "GET") return sendJson(response, { issuer: url, introspection_endpoint: url })
    await held.pass()
    const answer = JSON.stringify({ active: true, sub: "acme-admin", aud: audience, exp: 2 ** 32 })
    response.setHeader("content-type", "application/json").end(answer.padEnd(size))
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
  async "Wait for an API key's look-up"(ms) {
    stopTime()
    const held = gate()
    const { verify } = createVerifier({ apiKeys: (hash) => held.pass().then(() => ({ hash, subject: "job" })) })
    await holdFor(ms, held, verify(generateApiKey().key))
  },
  "Answer of the issuer": async (size) => (await introspecting({ pass() {} }, {}, size)).verify("opaque"),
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

export const probes = { auth: authProbes }
