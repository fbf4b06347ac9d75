import { argumentRule, auth, generateApiKey } from "@bulkhead-mcp/auth"
import { defineTool } from "@bulkhead-mcp/core"
import { expect, test } from "vitest"
import * as z from "zod"
import { describeClient } from "../src/describe.ts"
import { requestApproval, requestsApprovals } from "../src/index.ts"
import { remover, startReplicas, TERMINAL, useDatabase } from "./setup.ts"

const database = useDatabase("sqlite")

test("asking ahead runs no preview that the caller could not run themselves", async () => {
  const previewed = []
  const { tool } = remover({
    scopes: ["files:write"],
    traits: [argumentRule(({ path }) => !path.startsWith("hr/"))],
    preview: ({ path }) => `Preview ${previewed.push(path)}.`,
  })
  const ahead = defineTool({
    ...{ name: "request", description: "Ask.", risk: "read", traits: [requestsApprovals] },
    input: z.object({ args: z.looseObject({}) }),
    run: ({ args }, call) => requestApproval(call, "files.delete", args),
  })
  const [writer, reader] = [generateApiKey(), generateApiKey()]
  const apiKeys = [
    { hash: writer.hash, subject: "acme-writer", tenant: "acme", scopes: ["files:write"] },
    { hash: reader.hash, subject: "acme-reader", tenant: "acme" },
  ]
  const { one, inbox } = await startReplicas([tool, ahead], database, { use: [auth({ apiKeys })] })
  const request = async ({ key }, args) =>
    (await one.client({ headers: { authorization: `Bearer ${key}` } }).callTool("request", { args })).structuredContent

  expect(await request(reader, { path: "a" })).toMatchObject({ state: "refused", code: "not_allowed" })
  expect(await request(writer, { path: "hr/pay" })).toMatchObject({ state: "refused", code: "not_allowed" })
  expect(await request(writer, { path: "a", tenant: "globex" })).toMatchObject({
    state: "refused",
    code: "wrong_tenant",
  })
  expect([...previewed, ...(await inbox.list(TERMINAL))]).toEqual([])
  expect(await request(writer, { path: "a" })).toMatchObject({ state: "waiting" })
  expect(previewed).toEqual(["a"])
})

test.each([
  [{ id: "x1", registeredAs: "Editor", name: "Editor" }, '"Editor" (x1)'],
  [{ id: "x1", registeredAs: "Editor", name: "other" }, '"Editor" (x1), which calls itself "other"'],
  [{ id: "x1", registeredAs: "x1" }, "x1"],
  [{}, "A client that gives no name"],
])("a client %o is shown as %s", (client, shown) => expect(describeClient({ client })).toBe(shown))
