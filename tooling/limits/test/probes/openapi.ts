import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { idempotency } from "@bulkhead-mcp/idempotency"
import { describeOpenApi, openapi } from "@bulkhead-mcp/openapi"
import { textOf } from "@bulkhead-mcp/testing"
import {
  bytes,
  gate,
  holdFor,
  newFile,
  newFolder,
  newStore,
  sendJson,
  site,
  start,
  stopTime,
  times,
  whole,
} from "../rig.ts"

const documentOf = (operation, more, method = "get") => ({
  openapi: "3.1.0",
  paths: { "/0": { [method]: { operationId: "work", ...operation } } },
  ...more,
})

const PARAMETER = { name: "q", in: "query", schema: { type: "string" } }

async function compiles(document) {
  const { skipped } = await describeOpenApi({ document })
  whole(skipped.length === 0, JSON.stringify(skipped))
}

async function answerOf(handler, options) {
  const { call } = await start({
    backend: openapi({ document: documentOf(), baseUrl: await site(handler), ...options }),
  })
  const { note } = (await call()).structuredContent
  whole(note === undefined, note)
}

const openapiProbes = {
  Document: {
    costly: true,
    low: 1000,
    run(size, options) {
      const padded = (title) => JSON.stringify(documentOf({}, { info: { title } }))
      return describeOpenApi({ document: newFile("api.json", padded(bytes(size - padded("").length))), ...options })
    },
  },
  async "Time to fetch a document"(ms) {
    stopTime()
    const held = gate()
    const document = await site((_request, response) => held.pass().then(() => sendJson(response, documentOf())))
    await holdFor(ms, held, describeOpenApi({ document }))
  },
  "Files of a document": {
    says: "files",
    run(count) {
      const folder = newFolder()
      // An address with another query is another file to the reader.
      const parts = times(count, (index) => ({ $ref: `part.json?${index}` }))
      writeFileSync(join(folder, "part.json"), JSON.stringify(PARAMETER))
      writeFileSync(
        join(folder, "api.json"),
        JSON.stringify(documentOf({ parameters: [parts[0]] }, { "x-parts": parts })),
      )
      return compiles(join(folder, "api.json"))
    },
  },
  "Chain of references to a path, parameter or body"(count) {
    const links = times(count, (index) => ({ $ref: `#/x-chain/${index}` }))
    return compiles(documentOf({ parameters: [links[0]] }, { "x-chain": [...links.slice(1), PARAMETER] }))
  },
  "Nesting of a schema"(levels) {
    const schema = times(levels, Number).reduce((items) => ({ type: "array", items }), { type: "string" })
    return compiles(documentOf({ requestBody: { content: { "application/json": { schema } } } }, {}, "post"))
  },
  "Answer of the API": {
    low: 100,
    says: "was cut",
    run: (size, options) => answerOf((_request, response) => response.end(bytes(size)), options),
  },
  "Answer whose fields are to be hidden": {
    says: "is left out",
    run(size) {
      const answer = { notes: bytes(size - '{"notes":""}'.length) }
      return answerOf((_request, response) => sendJson(response, answer), {
        overrides: { work: { hideInResult: ["notes"] } },
      })
    },
  },
  "Redirects of a read": {
    says: "not followed",
    run: (count) =>
      answerOf(({ url }, response) => {
        const hops = Number(url.slice(1))
        response.writeHead(hops < count ? 302 : 200, { location: `/${hops + 1}` }).end()
      }),
  },
  async "Body shown by a dry run"(length) {
    const requestBody = { content: { "text/plain": { schema: { type: "string" } } } }
    const backend = openapi({
      document: documentOf({ requestBody }, {}, "post"),
      baseUrl: await site(() => {}),
      policy: { work: { risk: "write" } },
    })
    const { call } = await start({ backend, use: [idempotency({ store: newStore() })] })
    const body = "x".repeat(length)
    whole(textOf(await call({ body, dry_run: true })).includes(body))
  },
}

export const probes = { openapi: openapiProbes }
