import { execFile } from "node:child_process"
import { join } from "node:path"
import { promisify } from "node:util"
import { allowAndSignIn } from "@bulkhead-mcp/oauth-proxy/testing"
import { freePort } from "@bulkhead-mcp/services"
import { commandOf, startServer } from "@bulkhead-mcp/tour"
import { schemaDrift } from "@bulkhead-mcp/tour/schemas"
import { oauthHost } from "@bulkhead-mcp/tour/sign-in"
import { expect, test } from "vitest"
import { clientOf, codeOf, issuer, keyed, newDisk, run, signInAs, startSample } from "./support.ts"

const LOOK = ["deploy_status", "deploy_list_releases"]
const CHANGE = ["deploy_preview", "deploy_request_approval", "deploy_execute", "deploy_rollback"]
const TASKS = ["task_status", "task_cancel"]

test("schemas/ holds what an admin is offered", async () => {
  const admin = await (await startSample()).as("acme-admin")
  const listed = { ...(await admin.listTools()), ...(await admin.listResources()) }
  expect(schemaDrift(join(import.meta.dirname, "../schemas"), listed)).toEqual([])
})

test.each(["modern", "legacy"])("each role sees other tools, even with every scope (%s client)", async (kind) => {
  const sample = await startSample()
  const [viewer, developer, admin] = await Promise.all(
    ["viewer", "developer", "admin"].map((role) => sample.as(`acme-${role}`, { kind })),
  )
  expect(await viewer.names()).toEqual(LOOK)
  expect(await developer.names()).toEqual([...LOOK, ...CHANGE, ...TASKS])
  expect(await admin.names()).toEqual([...LOOK, ...CHANGE, "deploy_delete_environment", ...TASKS])

  const deploy = keyed(await developer.plan("staging", "1.0.0"))
  const answerTo = (client, name, args) => client.call(name, args).catch(({ message }) => message.replace(name, "it"))
  const unknown = await answerTo(viewer, "deploy_nothing", deploy)
  for (const name of ["deploy_execute", "deploy.execute"]) expect(await answerTo(viewer, name, deploy)).toBe(unknown)
  expect(await answerTo(developer, "deploy_delete_environment", keyed({ environment: "staging" }))).toBe(unknown)
  expect(await sample.changes("staging")).toBe(0)
})

test("staging needs no approval, and another tenant sees nothing of it", async () => {
  const sample = await startSample()
  const [developer, outsider] = [await sample.as("acme-developer"), await sample.as("globex-admin")]
  expect((await developer.call("deploy_list_releases", { prefix: "1.1" })).structuredContent.releases).toEqual([
    "1.1.0",
  ])
  const plan = await developer.plan("staging", "1.0.0")
  expect((await developer.call("deploy_request_approval", plan)).structuredContent.state).toBe("not_needed")
  await developer.call("deploy_execute", keyed(plan))

  const stagingFor = async (client) =>
    JSON.parse((await client.readResource({ uri: "deploy://environments/staging" })).contents[0].text)
  const staging = await stagingFor(developer)
  expect(staging).toMatchObject({ live: "1.0.0", revisions: [{ revision: 1, by: "acme-developer" }] })
  expect((await developer.call("deploy_status")).structuredContent.environments[0]).toEqual(staging)
  expect(await stagingFor(outsider)).toEqual({ environment: "staging", revisions: [] })
  expect(codeOf(await outsider.call("deploy_execute", keyed(plan)))).toBe("unknown_release")
})

test("asking for approval of a plan that cannot be carried out says why", async () => {
  const developer = await (await startSample()).as("acme-developer")
  const plan = await developer.plan("production", "1.0.0")
  const refused = await developer.call("deploy_request_approval", { ...plan, release: "9.9.9" })
  expect([codeOf(refused), refused.content[0].text]).toEqual([
    "cannot_request",
    expect.stringContaining("no such release"),
  ])
})

test("without --dev it signs in at the provider that the environment names", async () => {
  const [{ root }, port] = await Promise.all([newDisk(), freePort()])
  const env = {
    DEPLOY_ROOT: root,
    PUBLIC_URL: `http://127.0.0.1:${port}/mcp`,
    UPSTREAM_ISSUER: issuer.url,
    UPSTREAM_CLIENT_ID: issuer.client.clientId,
    UPSTREAM_CLIENT_SECRET: issuer.client.clientSecret,
  }
  const { url } = await startServer(run, commandOf("servers/authorised", ["--port", `${port}`], env))
  const host = oauthHost(url, (link) => allowAndSignIn(link, signInAs("acme-viewer")))
  const client = await host.signedIn(() => clientOf(host))
  expect((await client.call("deploy_list_releases")).structuredContent.releases).toEqual(["1.2.0", "1.1.0", "1.0.0"])
})

test.each([
  [[], "DEPLOY_ROOT is not set.\nPUBLIC_URL is not set."],
  [["--dev", "--host", "127.0.0.1"], "cannot be given a --host"],
])("the arguments %j are refused", async (given, message) => {
  const { command, args, env } = commandOf("servers/authorised", given)
  const ended = promisify(execFile)(command, args, { env })
  await expect(ended).rejects.toMatchObject({ code: 2, stderr: expect.stringContaining(message) })
})
