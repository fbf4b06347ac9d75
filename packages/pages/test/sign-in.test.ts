import { startIssuer } from "@bulkhead-mcp/testing/issuer"
import { afterAll, expect, test } from "vitest"
import { checkSignInOptions, personOf } from "../src/identity.ts"
import { addSignIn } from "../src/sign-in.ts"
import { createVisitor, startSite } from "./site.ts"

const issuer = await startIssuer()
afterAll(() => issuer.close())

const start = (options = {}, http = {}) =>
  startSite((pages) => {
    const signIn = addSignIn(pages, { issuer: issuer.url, ...issuer.client, ...options })
    pages.app.all("/admin", signIn.required({ roles: ["admin"] }), (c) => c.text("admin"))
    pages.app.all("*", signIn.required(), (c) => c.json(c.get("person")))
  }, http)

const callbackFor = async (visit, url, user) => issuer.signIn((await visit(url)).headers.get("location"), user)

test("a sign-in that begins on one replica ends on another, and returns to its page", async () => {
  const http = { publicUrl: "http://localhost:1/mcp" }
  const [one, two] = [await start({}, http), await start({}, http)]
  const visit = createVisitor()
  const callback = await callbackFor(visit, `${one.origin}/site/orders?page=2`, "acme-viewer")
  const done = await visit(two.origin + callback.pathname + callback.search)
  expect(done.headers.get("location")).toBe("http://localhost:1/site/orders?page=2")
  expect(await (await visit(`${one.origin}/site`)).json()).toMatchObject({
    issuer: issuer.url,
    subject: "acme-viewer",
    tenant: "acme",
    roles: ["viewer"],
  })
  expect((await visit(`${one.origin}/site/admin`)).status).toBe(403)
})

test("a callback counts once, in the browser that began it, and two tabs do not disturb each other", async () => {
  const { origin } = await start()
  const visit = createVisitor()
  const first = await callbackFor(visit, `${origin}/site/admin`, "acme-admin")
  const second = await callbackFor(visit, `${origin}/site`, "acme-admin")
  expect((await createVisitor()(first)).status).toBe(400)
  expect((await visit(first)).status).toBe(303)
  expect((await visit(first)).status).toBe(400)
  expect((await visit(second)).status).toBe(303)
  expect(await (await visit(`${origin}/site/admin`)).text()).toBe("admin")

  await visit(`${origin}/site/sign-out`, { method: "POST", headers: { origin } })
  expect((await visit(`${origin}/site/admin`, { method: "POST", headers: { origin } })).status).toBe(403)
})

test("an answer that names another issuer signs nobody in, nor does an access token", async () => {
  const { origin } = await start()
  const visit = createVisitor()
  const callback = await callbackFor(visit, `${origin}/site`, "acme-admin")
  callback.searchParams.set("iss", "http://127.0.0.1:1")
  expect((await visit(callback)).status).toBe(502)
  const token = await issuer.token({ user: "acme-admin", audience: `${origin}/mcp` })
  const response = await visit(`${origin}/site`, { headers: { authorization: `Bearer ${token}` } })
  expect(response.headers.get("location")).toContain(issuer.url)
})

test("a public client signs in, and `identify` can turn a person away", async () => {
  const identify = ({ tenant }) => tenant === "acme" && { name: "Someone" }
  const { origin } = await start({ clientId: issuer.hostClientId, clientSecret: undefined, identify })
  const visit = createVisitor()
  expect((await visit(await callbackFor(visit, `${origin}/site`, "globex-admin"))).status).toBe(403)
  await visit(await callbackFor(visit, `${origin}/site`, "acme-admin"))
  expect((await (await visit(`${origin}/site`)).json()).name).toBe("Someone")
})

test("a session ends, and a provider that was down is asked again", async () => {
  const { origin } = await start({ sessionMs: 1 })
  const visit = createVisitor()
  await issuer.stop()
  expect((await visit(`${origin}/site`)).status).toBe(502)
  await issuer.restart()
  expect((await visit(await callbackFor(visit, `${origin}/site`, "acme-admin"))).status).toBe(303)
  await expect.poll(async () => (await visit(`${origin}/site`)).headers.get("location")).toContain(issuer.url)
})

test("claims are found by name or by path", async () => {
  const claims = { iss: "i", sub: "s", oid: "O", "https://a.example/org": 7, realm: { roles: ["x", 1] } }
  const options = { claims: { subject: "oid", tenant: "https://a.example/org", roles: "realm.roles" } }
  const person = { issuer: "i", subject: "O", tenant: "7", name: "O", roles: ["x"], aliases: ["s", "o"] }
  expect(await personOf(claims, options, true)).toEqual(person)
  expect((await personOf(claims, {}, true)).pairwise).toBe(true)
  await expect(personOf(claims, { claims: { subject: "uid" } }, false)).rejects.toThrow('no "uid" claim')
})

test("the tenant is read as from an access token, and an unclear one signs nobody in", async () => {
  const read = (claims) => personOf({ iss: "i", sub: "s", ...claims }, {}, false)
  expect((await read({ org_id: "acme" })).tenant).toBe("acme")
  await expect(read({ tenant: ["acme", "globex"] })).rejects.toThrow("exactly one")
})

test.each([
  [{ issuer: "https://login.microsoftonline.com/common/v2.0" }, "anyone can get an account"],
  [{ claims: { role: "groups" } }, 'unknown option "role"'],
  [{ issuer: "http://login.example" }, "https"],
  [{ clientId: "" }, "clientId"],
  [{ sessionMs: 0 }, "sessionMs"],
  [{ scope: "x" }, 'unknown option "scope"'],
])("bad options are refused: %o", (bad, message) => {
  expect(() => checkSignInOptions({ issuer: "https://login.example", clientId: "c", ...bad })).toThrow(message)
})
