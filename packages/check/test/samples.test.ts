// The four samples pass. Each test names the checks that it leaves untested.
import { mkdtempSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { expect, test } from "vitest"
import { addSampleReleases } from "../../../servers/authorised/src/development/releases.ts"
import * as authorised from "../../../servers/authorised/test/support.ts"
import { startSample as startGateway } from "../../../servers/gateway/src/index.ts"
import * as stateless from "../../../servers/stateless/test/support.ts"
import { check } from "../src/index.ts"
import { findingsOf } from "./server.ts"

const scratch = () => mkdtempSync(join(process.env.BULKHEAD_STATE_DIR, "check-"))
const { defer } = stateless.inTest
const NOT_ON_LOOPBACK_HTTP = ["access/https", "stdio/exit", "stdio/stdout"]

async function expectToPass(options, untested) {
  const snapshot = join(scratch(), "snapshot.json")
  const { burst, reads, writes, ...rest } = options
  await check({
    ...rest,
    snapshot,
    saveSnapshot: true,
    ignore: ["contract/*", "hosts/*", "design/*", "access/*", "state/*"],
  })
  const report = await check({ ...options, snapshot })
  expect(findingsOf(report)).toEqual([])
  const left = report.checks.filter(({ status }) => status !== "passed")
  expect(left.map(({ id }) => id).sort(), left.map(({ id, note }) => `${id}: ${note}`).join("\n")).toEqual(
    untested(report).sort(),
  )
}

test("the embedded sample passes", async () => {
  const folder = scratch()
  writeFileSync(join(folder, "notes.txt"), "Tea at four.\npassword = c0rrect-h0rse-battery\n")
  const main = fileURLToPath(new URL("../../../servers/embedded/src/main.ts", import.meta.url))
  const options = {
    command: process.execPath,
    args: [main, "--no-browser", folder],
    env: { BULKHEAD_STATE_DIR: scratch() },
    reads: {
      files_list: {},
      files_read: { arguments: { path: "notes.txt" } },
      files_search: { arguments: { query: "a" } },
    },
    writes: {
      files_write: { arguments: { path: "{{unique}}.txt", content: "Hello" }, effect: { tool: "files_list" } },
    },
  }
  await expectToPass(options, ({ checks }) => [
    ...checks.filter(({ group }) => group === "access").map(({ id }) => id),
    ...["hosts/accept", "state/replicas", "state/cursor-replica", "state/cursor-caller", "state/streams"],
  ])
})

test("the stateless sample passes", async () => {
  const issuer = await stateless.startDevIssuer()
  defer(issuer.close)
  const { token, startReplica } = await stateless.createDeployment(issuer)
  const [first, second] = [await startReplica(), await startReplica()]
  const customer = { id: "c-1" }
  const options = {
    url: first.url,
    replicas: [second.url],
    identities: {
      "acme-admin": { token: await token("acme-admin"), tenant: "acme", tools: ["*"] },
      "acme-viewer": {
        token: await token("acme-viewer"),
        tenant: "acme",
        tools: ["crm.search_customer", "crm.get_customer"],
      },
      "globex-admin": { token: await token("globex-admin"), tenant: "globex", tools: ["*"] },
    },
    refusedTokens: {
      expired: await token("acme-admin", { expiresInMs: -3_600_000 }),
      wrongAudience: await token("acme-admin", { audience: "https://other.example/mcp" }),
      wrongTenant: await token("someone-of-no-tenant"),
    },
    reads: {
      "crm.search_customer": { arguments: { limit: 2 }, tenantData: "Alder" },
      "crm.get_customer": { arguments: customer, tenantData: "Alder" },
    },
    writes: {
      "crm.add_note": {
        arguments: { ...customer, text: "Called." },
        effect: { tool: "crm.get_customer", arguments: customer },
      },
      "crm.delete_customer": { arguments: customer },
    },
    burst: 3000,
  }
  await expectToPass(options, () => [...NOT_ON_LOOPBACK_HTTP])
})

test("the authorised sample passes", async () => {
  const sample = await authorised.startSample({ replicas: 2 })
  await addSampleReleases(sample.root, "globex")
  const plan = await (await sample.as("acme-admin")).plan("staging", "1.0.0")
  const identity = async (user, tools) => [
    user,
    { token: await sample.tokenOf(user), tenant: user.split("-")[0], tools },
  ]
  const options = {
    url: sample.url,
    replicas: [sample.running[1].url],
    identities: Object.fromEntries([
      await identity("acme-admin", ["*"]),
      await identity("acme-viewer", ["deploy.status", "deploy.list_releases"]),
      await identity("globex-admin", ["*"]),
    ]),
    // The identity provider's own tokens are not for this server.
    refusedTokens: {
      wrongAudience: await authorised.issuer.token({ user: "acme-admin", audience: "https://other.example" }),
    },
    reads: {
      "deploy.status": {},
      "deploy.list_releases": {},
      "deploy.preview": { arguments: { environment: "staging", release: "1.0.0" }, tenantData: plan.sha256 },
    },
    writes: {
      "deploy.execute": { arguments: plan, effect: { tool: "deploy.status" } },
      "deploy.delete_environment": { arguments: { environment: "staging" } },
    },
    burst: 3000,
  }
  await expectToPass(options, () => [
    ...NOT_ON_LOOPBACK_HTTP,
    "access/expired-token",
    "access/wrong-tenant",
    "state/cursor-replica",
    "state/cursor-caller",
  ])
})

test("the gateway sample passes", async () => {
  const { gateway, tokenFor } = await startGateway({ folder: scratch(), defer, watchMs: false, log: () => {} })
  const order = { id: 1003 }
  const options = {
    url: gateway.url,
    identities: {
      operations: { token: await tokenFor("operations"), tenant: "acme", tools: ["*"] },
      assistant: {
        token: await tokenFor("assistant", "acme-viewer"),
        tenant: "acme",
        tools: ["orders_get_*", "orders_list_*", "crm_get_*", "crm_search_*", "everything_*", "search_tools"],
      },
      stranger: {
        token: await tokenFor("assistant", "globex-admin"),
        tenant: "globex",
        tools: ["everything_*", "search_tools"],
      },
    },
    reads: {
      orders_get_order: { arguments: order, tenantData: "Standing desk" },
      crm_search_customer: { arguments: { limit: 2 }, tenantData: "Alder" },
      "everything_trigger-long-running-operation": { arguments: { duration: 0.4, steps: 4 }, progress: true },
    },
    writes: {
      orders_refund_order: {
        arguments: { ...order, amount: 1 },
        effect: { tool: "orders_get_order", arguments: order },
      },
      orders_delete_order: { arguments: order },
    },
    burst: 3000,
    // Both are true of the servers behind it: one has no paging, and the other sees one account for all users.
    ignore: ["design/unbounded-results orders_list_orders", "state/cursor-caller crm_search_customer"],
  }
  await expectToPass(options, () => [
    ...NOT_ON_LOOPBACK_HTTP,
    "access/expired-token",
    "access/wrong-audience",
    "access/wrong-tenant",
    "state/replicas",
    "state/cursor-replica",
    "contract/resources",
    "design/home-directory",
  ])
})
