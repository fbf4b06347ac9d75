import { symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { describeOpenApi } from "../src/index.ts"
import { bodyOf, documentOf, folderWith, json, one, ref, serve, startApi, text } from "./support.ts"

const clean = one("GET /x", { description: "Finds\nthings.", parameters: [{ name: "q", in: "query", schema: text }] })
const pretty = JSON.stringify(clean, null, 2)
const yaml = `# Our API
openapi: 3.0
x-base: &query { in: query, schema: { type: string } }
paths:
  /x:
    get:
      operationId: op
      description: |-
        Finds
        things.
      parameters:
        - { <<: *query, name: q }
`
const read = (content, name = "api.txt") => describeOpenApi({ document: join(folderWith({ [name]: content }), name) })

test.each([
  ["JSON with a BOM and CRLF", `\ufeff${pretty.replaceAll("\n", "\r\n")}`],
  ["JSON with comments and a trailing comma", `// Our API\n${pretty.replace(/\n}$/, ", /* end */\n}")}`],
  ["YAML with anchors", yaml],
  ["YAML with CR alone", yaml.replaceAll("\n", "\r")],
  ["YAML with a BOM and CRLF", `\ufeff${yaml.replaceAll("\n", "\r\n")}`],
])("%s reads like the clean document", async (_, content) => {
  expect(await read(content)).toEqual(await describeOpenApi({ document: clean }))
})

const bomb = Array.from(
  { length: 12 },
  (_, level) => `a${level}: &a${level} [${level ? Array(9).fill(`*a${level - 1}`) : 1}]`,
).join("\n")

test.each([
  ["", "is not an OpenAPI document"],
  ['{\n"openapi": "3.0.0"\n"paths": {}}', ":3:1: Not valid JSON: CommaExpected"],
  ["openapi: 3.0.0\npaths:\n\t/x: {}", ":3:1: Not valid YAML"],
  ["openapi: 3.0.0\npaths:\n  /x: {}\n  /x: {}", ':4:3: Not valid YAML: "/x" is repeated'],
  ["openapi: 4.0.0\npaths: {}", "has version 4.0.0"],
  ["openapi: { toString: 0 }\npaths: {}", 'has version {"toString":0}'],
  ["openapi: 3.1.0", 'has no "paths"'],
  ["openapi: 3.1.0\npaths: &p { a: *p }", "Not valid YAML"],
  [bomb, "Not valid YAML"],
  [Buffer.from(`\ufeff${yaml}`, "utf16le"), "Save it as UTF-8"],
])("a bad document gets a message that names the cause: %#", async (content, message) => {
  await expect(read(content)).rejects.toThrow(message)
})

test("a missing or oversize file", async () => {
  const folder = folderWith({ "api.json": clean })
  await expect(describeOpenApi({ document: join(folder, "other.json") })).rejects.toThrow("no such file")
  await expect(describeOpenApi({ document: join(folder, "api.json"), limits: { documentBytes: 9 } })).rejects.toThrow(
    "documentBytes",
  )
})

test("an operation that cannot be served is skipped with its reason, and the others work", async () => {
  const paths = {
    "/x": {
      get: { operationId: "op" },
      post: bodyOf(ref("Gone")),
      put: bodyOf(ref("Loop")),
      trace: {},
      patch: { parameters: [{}] },
    },
    "@other.invalid/x": { get: {} },
  }
  const { send, logs } = await serve(documentOf(paths, { components: { schemas: { Loop: ref("Loop") } } }))
  expect((await send()).url).toBe("/x")
  expect(logs.map(({ operation, reason }) => `${operation} ${reason}`)).toEqual([
    expect.stringMatching(/^POST .*Gone" points at nothing/),
    expect.stringMatching(/^PUT .*itself/),
    expect.stringMatching(/^TRACE .*credentials/),
    expect.stringMatching(/^PATCH .*needs a name/),
    expect.stringMatching(/^GET .*slash/),
  ])
})

test.each(["openapi: 3.0.0", "swagger: 2.0"])("a document in several files: %s", async (version) => {
  const isSwagger = version.startsWith("swagger")
  const schema = { $ref: "../node.json" }
  const post = isSwagger ? { parameters: [{ name: "body", in: "body", schema }] } : bodyOf(schema)
  const folder = folderWith({
    "api.yaml": `${version}\npaths:\n  /x:\n    $ref: paths/x.json`,
    "paths/x.json": { post: { operationId: "op", ...post } },
    "node.json": { properties: { next: { $ref: "#" }, name: { $ref: "#/x-name" } }, "x-name": text },
  })
  const { send } = await serve(join(folder, "api.yaml"))
  expect((await send({ next: { name: "a" } })).body).toBe('{"next":{"name":"a"}}')
  await expect(send({ next: { name: 1 } })).rejects.toThrow("next.name")
})

test("no $ref leaves the document's folder", async () => {
  const paths = {
    "/up": { post: bodyOf({ $ref: "../private.json" }) },
    "/link": { post: bodyOf({ $ref: "link.json" }) },
  }
  const folder = folderWith({ "private.json": text, "api/api.json": documentOf(paths) })
  symlinkSync(join(folder, "private.json"), join(folder, "api/link.json"))
  const { skipped } = await describeOpenApi({ document: join(folder, "api/api.json") })
  expect(skipped.map(({ reason }) => reason)).toEqual(
    Array(2).fill(expect.stringContaining("outside the document's folder")),
  )
})

test("a remote $ref is fetched only from an origin that is listed", async () => {
  const remote = await startApi((_, response) => json(response, text))
  const document = one("POST /x", bodyOf({ $ref: `${remote.url}/name.json` }))
  expect((await describeOpenApi({ document })).skipped[0].reason).toContain("remoteRefs")
  expect(remote.requests).toEqual([])
  const { tools } = await describeOpenApi({ document, remoteRefs: [remote.url] })
  expect(tools[0].inputSchema.properties.body).toEqual(text)
})
