import { once } from "node:events"
import { createServer } from "node:http"
import { join } from "node:path"
import { defineServer } from "@bulkhead-mcp/core"
import { launchChromium } from "@bulkhead-mcp/services"
import { textOf } from "@bulkhead-mcp/testing"
import { startIssuer } from "@bulkhead-mcp/testing/issuer"
import { serveHttp } from "@bulkhead-mcp/transport-http"
import * as Effect from "effect/Effect"
import { afterAll, expect, onTestFinished, test } from "vitest"
import { approval } from "../src/index.ts"
import { codeOf, KEYS, linkOf, newFile, remover } from "./setup.ts"

const [browser, issuer] = await Promise.all([launchChromium(), startIssuer()])
afterAll(() => Promise.all([browser.close(), issuer.close()]))

const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true }
const ARGS = {
  path: '<img src=x onerror="document.title=1">/report\u202Efdp.exe',
  reason: "\nSuperseded by the March release.\n</pre><script>document.title=1</script>",
  options: { recursive: true, keep: ["index.html", "assets/logo.svg", "assets/site.css"], depth: 3 },
  checksum: `${"0123456789abcdef".repeat(16)}END`,
}

/** Set SCREENSHOTS to a folder to keep pictures of the pages. */
const picture = (page, name) =>
  process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true })

const signsIn = {
  name: "signs-in",
  place: "authenticate",
  enforces: ["auth"],
  wrap(inner, host) {
    const developer = { issuer: issuer.url, subject: "acme-developer", tenant: "acme", clientId: "editor", scopes: [] }
    host.addAdmission(() => Effect.succeed(developer))
    return inner
  },
}

async function serve(options, { use = [], http = {} } = {}) {
  const { tool, removed } = remover()
  const guards = [approval({ store: newFile(), ...options }), use]
  const server = defineServer({
    name: "files",
    title: "Team files",
    version: "1",
    keys: KEYS,
    tools: [tool],
    use: guards,
  })
  const { url, close } = await serveHttp(server, { port: 0, ...http })
  onTestFinished(close)
  async function call(args = ARGS) {
    const body = JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: "files_delete", arguments: args },
    })
    return (await (await fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body })).json())
      .result
  }
  return { call, removed, url }
}

const serveOnNetwork = (options) =>
  serve(
    { signIn: { issuer: issuer.url, ...issuer.client }, ...options },
    { use: [signsIn], http: { allowedHosts: ["files.example"] } },
  )

async function newPage(device = {}) {
  const context = await browser.newContext({ viewport: { width: 1100, height: 760 }, ...device })
  onTestFinished(() => context.close())
  return context.newPage()
}

async function openAs(user, link, device) {
  const page = await newPage(device)
  await page.goto(link)
  await page.getByRole("button", { name: user }).click()
  await page.waitForURL(link)
  return page
}

const button = (page, name) => page.getByRole("button", { name, exact: true })

test("a second person with the role approves on a phone, and the caller cannot", async () => {
  const { call, removed, url } = await serveOnNetwork({ rules: [{ roles: ["admin"], secondPerson: true }] })
  const link = linkOf(await call())
  const token = await issuer.token({ user: "acme-admin", audience: url })
  const headers = { authorization: `Bearer ${token}`, origin: new URL(url).origin }
  const body = new URLSearchParams({ verdict: "approve" })
  expect((await fetch(link, { method: "POST", headers, body })).status).toBe(403)

  const caller = await openAs("acme-developer", link, { colorScheme: "dark" })
  await picture(caller, "caller-dark")
  expect(await button(caller, "Approve").count()).toBe(0)
  expect((await caller.request.post(link, { form: { verdict: "approve" }, headers })).status()).toBe(403)
  expect(await (await openAs("globex-admin", link)).innerText("main")).not.toContain("files.delete")
  expect(codeOf(await call())).toBe("approval_required")

  const admin = await openAs("acme-admin", link.replace(/\/\w+$/, "/"), PHONE)
  await picture(admin, "list-phone")
  const complaints = []
  admin.on("console", (message) => complaints.push(message.text()))
  await admin.getByRole("link", { name: "files.delete" }).tap()
  await button(admin, "Approve").waitFor()
  await picture(admin, "request-phone")
  const shown = await admin.innerText("main")
  for (const part of [
    "acme-developer of acme",
    "editor",
    "Would delete <img",
    "\\u{202E}",
    "<script>",
    ARGS.checksum,
  ]) {
    expect(shown).toContain(part)
  }
  expect(await admin.locator("main img, main script").count()).toBe(0)
  const overflows = () =>
    [document.documentElement, ...document.querySelectorAll("pre")].some((each) => each.scrollWidth > each.clientWidth)
  expect(await admin.evaluate(overflows)).toBe(false)
  expect(await admin.evaluate(() => innerWidth)).toBe(360)
  expect((await button(admin, "Approve").boundingBox()).height).toBeGreaterThanOrEqual(44)
  expect(complaints).toEqual([])

  await button(admin, "Approve").tap()
  expect(await admin.getByRole("status").innerText()).toContain("Approved by acme-admin")
  expect(textOf(await call())).toBe("Deleted 1.")
  expect(removed).toEqual([ARGS.path])
})

test("another site can neither frame the page nor post its form, and a keyboard can deny", async () => {
  const { call, removed } = await serveOnNetwork()
  const link = linkOf(await call())
  const page = await openAs("acme-developer", link)
  await picture(page, "request")

  // Another port is the same site, so the browser sends the session's cookie along.
  const other = createServer((_request, response) =>
    response
      .setHeader("content-type", "text/html")
      .end(
        `<iframe src="${link}"></iframe><form method="post" action="${link}"><button name="verdict" value="approve">Win</button></form>`,
      ),
  )
  await once(other.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => other.close().closeAllConnections())
  await page.goto(`http://127.0.0.1:${other.address().port}`)
  expect(page.frames()[1].url()).toContain("chrome-error")
  await button(page, "Win").click()
  await page.waitForURL(link)
  expect(await page.innerText("h1")).toBe("Refused")

  await page.goto(link)
  const reached = []
  for (const _ of [1, 2, 3, 4]) {
    await page.keyboard.press("Tab")
    reached.push(await page.evaluate(() => document.activeElement.textContent))
  }
  expect(reached).toEqual(["Skip to content", "Approvals", "Sign out", "Deny"])
  await page.keyboard.press("Enter")
  expect(await page.getByRole("status").innerText()).toContain("Denied")
  expect(codeOf(await call())).toBe("approval_denied")
  expect(removed).toEqual([])
})

test("on the user's own machine, the link only asks the server to open the private page", async () => {
  const opened = []
  const { call } = await serve({ waitMs: 0, openBrowser: (url) => opened.push(url) })
  const args = { path: "notes/2026.md" }
  const page = await newPage()
  await page.goto(linkOf(await call(args)))
  await picture(page, "locked")
  expect(await page.content()).not.toContain(args.path)
  await button(page, "Open the private page").click()
  await page.getByRole("heading", { name: "Opened" }).waitFor()
  expect(await page.content()).not.toContain(opened[1].split("=")[1])

  await page.goto(opened[1])
  await button(page, "Approve").click()
  await page.getByRole("status").waitFor()
  await picture(page, "approved")
  expect(textOf(await call(args))).toBe("Deleted 1.")
})
