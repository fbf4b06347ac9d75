import { openStore } from "@bulkhead-mcp/store"
import { beforeAll, describe, expect, test } from "vitest"
import { createVisitor } from "../src/testing.ts"
import { advance, DIALECTS, locationOf, startRig, WEB_REDIRECT } from "./rig.ts"

describe.each(DIALECTS)("on %s", (dialect) => {
  let rig
  beforeAll(async () => {
    rig = await startRig({ dialect, replicas: 2 })
  })

  /** A browser that stops at each step. */
  function newBrowser() {
    const cookies = new Map()
    const visit = createVisitor(cookies)
    const consent = async (changes) => locationOf(await visit(rig.link(changes).url))
    const upstream = async (changes) => locationOf(await visit(await consent(changes), { decision: "allow" }))
    const callback = async (changes, user = "acme-developer") => rig.upstream.signIn(await upstream(changes), user)
    const signIn = async (changes, user) => locationOf(await visit(await callback(changes, user)))
    const isAsked = async (changes) => (await visit(await consent(changes))).status === 200
    return { cookies, visit, consent, upstream, callback, signIn, isAsked }
  }

  test("state is set only after consent, and is not the host's", async () => {
    const { cookies, visit, consent } = newBrowser()
    const page = await consent()
    await visit(page)
    expect(cookies.size).toBe(1)
    const { origin, searchParams } = locationOf(await visit(page, { decision: "allow" }))
    expect(cookies.size).toBe(2)
    expect(origin).toBe(rig.upstream.url)
    expect(searchParams.get("state")).toMatch(/^[\w-]{43}$/)
    expect(searchParams.get("redirect_uri")).toBe(`${rig.issuer}/callback`)
  })

  test("state works once, even with a copy of the cookies", async () => {
    const { cookies, visit, callback } = newBrowser()
    const back = await callback()
    const copy = createVisitor(new Map(cookies))
    expect(locationOf(await visit(back)).searchParams.has("code")).toBe(true)
    const redeemed = rig.upstream.requests("/token")
    expect((await copy(back)).status).toBe(400)
    expect(rig.upstream.requests("/token")).toBe(redeemed)
  })

  test("neither the consent page nor the way back works in another browser", async () => {
    const [first, second] = [newBrowser(), newBrowser()]
    await second.upstream()
    const page = await first.consent()
    const back = await first.callback()
    for (const visit of [second.visit, createVisitor()]) {
      const answers = [await visit(page), await visit(page, { decision: "allow" }), await visit(back)]
      expect(answers.map(({ status }) => status)).toEqual([400, 400, 400])
    }
    expect(locationOf(await first.visit(back)).searchParams.has("code")).toBe(true)
  })

  test("state lasts ten minutes", async () => {
    const { visit, callback } = newBrowser()
    const back = await callback()
    const store = await openStore(rig.store)
    await store.query`UPDATE bulkhead_oauth_records SET expires_at = expires_at - 600000`
    await store.close()
    expect((await visit(back)).status).toBe(400)
  })

  test.each([
    ["a wrong iss", (query) => query.set("iss", "https://other.example"), 502],
    ["no iss, where the provider promised one", (query) => query.delete("iss"), 502],
    ["no state", (query) => query.delete("state"), 400],
  ])("an answer with %s is refused before its code is used", async (_what, alter, status) => {
    const { visit, callback } = newBrowser()
    const back = await callback()
    alter(back.searchParams)
    const redeemed = rig.upstream.requests("/token")
    expect((await visit(back)).status).toBe(status)
    expect(rig.upstream.requests("/token")).toBe(redeemed)
  })

  test("a refusal at the provider reaches the host", async () => {
    const { visit, upstream } = newBrowser()
    const state = (await upstream()).searchParams.get("state")
    const query = new URLSearchParams({ error: "access_denied", state, iss: rig.upstream.url })
    expect(locationOf(await visit(`${rig.issuer}/callback?${query}`)).searchParams.get("error")).toBe("access_denied")
  })

  test.each([
    ["web", `${WEB_REDIRECT}/`],
    ["web", `${WEB_REDIRECT}?next=1`],
    ["web", "https://app.example:8443/callback"],
    ["web", "https://app.example.other.example/callback"],
    ["web", "https://app.example/x/../callback"],
    ["web", undefined],
    ["desktop", "http://127.0.0.1:5000/other"],
    ["desktop", "http://localhost:5000/callback"],
    ["desktop", "http://127.0.0.1:5000@other.example/callback"],
  ])("%s is not redirected to %s", async (client_id, redirect_uri) => {
    const response = await createVisitor()(rig.link({ client_id, redirect_uri }).url)
    expect([response.status, response.headers.get("location")]).toEqual([400, null])
    expect(await response.text()).toContain("redirect_uri")
  })

  test.each([
    [{ code_challenge: undefined, code_challenge_method: undefined }, "invalid_request"],
    [{ code_challenge_method: "plain" }, "invalid_request"],
    [{ resource: "https://other.example/mcp" }, "invalid_target"],
    [{ prompt: "none" }, "login_required"],
  ])("%o is answered with %s, and with iss", async (changes, error) => {
    const { searchParams } = await newBrowser().consent(changes)
    expect(Object.fromEntries(searchParams)).toMatchObject({ error, iss: rig.issuer, state: "host-state" })
  })

  test("an approval is remembered for its user, client and scopes, and more scopes ask again", async () => {
    const { signIn, isAsked, visit, consent } = newBrowser()
    const web = { client_id: "web" }
    await signIn(web, "globex-developer")
    expect(await isAsked(web)).toBe(false)
    expect(await isAsked({ ...web, scope: "crm:read crm:write" })).toBe(true)
    expect(await isAsked({ ...web, prompt: "consent" })).toBe(true)
    expect(await newBrowser().isAsked(web)).toBe(true)

    async function skipTo(user) {
      const upstream = locationOf(await visit(await consent(web)))
      return locationOf(await visit(await rig.upstream.signIn(upstream, user)))
    }
    expect((await skipTo("globex-developer")).searchParams.has("code")).toBe(true)
    const forAnother = await skipTo("globex-admin")
    expect(forAnother.pathname).toMatch(/^\/oauth\/consent\//)
    expect((await visit(forAnother)).status).toBe(200)
  })

  test("a client that any local program could pose as is asked about every time", async () => {
    const { signIn, isAsked } = newBrowser()
    await signIn()
    expect(await isAsked()).toBe(true)
  })

  test("a user sees and revokes only their own approvals, which ends every grant of that client", async () => {
    const web = { client_id: "web" }
    const [grants, kept, others] = [
      [await rig.tokens(web, "acme-admin"), await rig.tokens(web, "acme-admin")],
      await rig.tokens({}, "acme-admin"),
      await rig.tokens(web, "acme-viewer"),
    ]
    const { visit, isAsked } = newBrowser()
    const apps = `${rig.issuer}/apps`
    expect((await visit(`${apps}/revoke`, { client: "web" })).status).toBe(403)
    await visit(await rig.upstream.signIn(locationOf(await visit(apps)), "acme-admin"))
    expect(await (await visit(apps)).text()).toContain("Web host")

    await visit(`${apps}/revoke`, { client: "web" })
    expect(await (await visit(apps)).text()).not.toContain("Web host")
    expect(await isAsked(web)).toBe(true)
    for (const tokens of [...grants, ...grants]) await expect.poll(() => rig.call(tokens)).toBe(401)
    expect([await rig.call(kept), await rig.call(others)]).toEqual(["acme-admin of acme", "acme-viewer of acme"])
    // Allowing the client again brings no old token back.
    await rig.tokens(web, "acme-admin")
    for (const tokens of grants) expect((await rig.refresh(tokens, web)).error).toBe("invalid_grant")
    expect([(await rig.refresh(kept)).status, (await rig.refresh(others, web)).status]).toEqual([200, 200])

    await visit(`${rig.issuer}/sign-out`, {})
    expect(locationOf(await visit(apps)).origin).toBe(rig.upstream.url)
  })
})

test("an error is not sent on to a site that only the client itself vouches for", async () => {
  const rig = await startRig({ registration: true })
  const redirect_uri = "https://stranger.example/callback"
  const { client_id } = await rig.register({ redirect_uris: [redirect_uri] })
  for (const changes of [{ prompt: "none" }, { code_challenge_method: "plain" }]) {
    const response = await createVisitor()(rig.link({ client_id, redirect_uri, ...changes }).url)
    expect([response.status, response.headers.get("location")]).toEqual([400, null])
    expect(await response.text()).toMatch(
      /href="https:\/\/stranger.example\/callback\?error=.*Go back to stranger.example/,
    )
  }
})

test("one address may start only so many requests in a minute", async () => {
  const rig = await startRig({ limits: { startsPerMinute: 2 } })
  const start = async () => (await createVisitor()(rig.link().url)).status
  expect([await start(), await start(), await start()]).toEqual([303, 303, 429])
  advance(61_000)
  expect(await start()).toBe(303)
})
