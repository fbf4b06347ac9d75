// `npm run bench -- openapi [<document>]`. Without a path it measures a generated document.
import { readFileSync, writeFileSync } from "node:fs"
import { basename, join } from "node:path"
import { text } from "node:stream/consumers"
import { parse, stringify } from "yaml"
import { atMost, interleave, median, type Settings, spawnNode } from "../../kit/index.ts"

interface Document {
  readonly paths: Record<string, object>
}

const prose = (words: number) => "what this is for, and when to use it ".repeat(words / 9)
const ref = (index: number) => ({ $ref: `#/components/schemas/Thing${index}` })
const content = (index: number) => ({ "application/json": { schema: ref(index) } })

/** Three operations for each kind of record. Records refer to each other, and to themselves. */
function generate(kinds: number) {
  const paths: Record<string, object> = {}
  const schemas: Record<string, object> = {}
  for (let kind = 0; kind < kinds; kind++) {
    const fields = Array.from({ length: 12 }, (_, field) => [
      `field${field}`,
      { type: field % 3 ? "string" : "integer", description: prose(18), nullable: field % 4 === 0, example: "1" },
    ])
    const related = { owner: ref(kind % 5), children: { type: "array", items: ref(kind) } }
    schemas[`Thing${kind}`] = { type: "object", properties: { ...Object.fromEntries(fields), ...related } }
    const parameters = ["id", "fields", "limit", "marker"].map((name, index) => ({
      name,
      in: index === 0 ? "path" : "query",
      required: index === 0,
      description: prose(27),
      schema: { type: "string" },
    }))
    const responses = Object.fromEntries(
      [200, 400, 404].map((status) => [status, { description: prose(9), content: content(kind) }]),
    )
    const operation = (verb: string) => ({
      operationId: `${verb}_thing${kind}`,
      description: prose(45),
      parameters,
      responses,
    })
    paths[`/things${kind}/{id}`] = {
      get: operation("get"),
      put: { ...operation("put"), requestBody: { required: true, content: content(kind) } },
      delete: operation("delete"),
    }
  }
  return { openapi: "3.0.3", info: { title: "Generated", version: "1" }, paths, components: { schemas } }
}

/** Every operation ten times, under other paths and ids. */
function tenfold(document: Document): Document {
  const copies = Array.from({ length: 10 }, (_, copy) => {
    const renamed = JSON.stringify(document.paths).replaceAll('"operationId":"', `"operationId":"v${copy}_`)
    return Object.entries(JSON.parse(renamed)).map(([path, item]) => [`/v${copy}${path}`, item])
  })
  return { ...document, paths: Object.fromEntries(copies.flat()) }
}

/** A server starts once, so each sample is a fresh process. Its modules are loaded before the clock starts. */
async function timeFresh(job: "parse" | "start", document: string): Promise<number> {
  const elapsed = Number.parseFloat(await text(spawnNode(new URL("fresh.ts", import.meta.url), [job, document]).stdout))
  if (Number.isNaN(elapsed)) throw new Error(`${document} could not be served.`)
  return elapsed
}

export default async function* suite({ quick, args: [given] }: Settings) {
  const folder = process.env.BULKHEAD_STATE_DIR as string
  const [file, large] = [given ?? join(folder, "generated.json"), join(folder, "tenfold")]
  if (!given) writeFileSync(file, JSON.stringify(generate(100), null, 2))
  const written = new TextDecoder().decode(readFileSync(file))
  const isJson = written.trimStart().startsWith("{")
  writeFileSync(
    large,
    isJson ? JSON.stringify(tenfold(JSON.parse(written)), null, 2) : stringify(tenfold(parse(written))),
  )

  const samples = await interleave(quick ? 5 : 15, {
    parse: () => timeFresh("parse", file),
    start: () => timeFresh("start", file),
    tenfold: () => timeFresh("start", large),
  })
  const [parsing, start, tenTimes] = [median(samples.parse), median(samples.start), median(samples.tenfold)]
  const ms = (time: number) => `${time.toFixed(1)} ms`
  yield atMost(
    `OpenAPI start to ready against reading and parsing, ${basename(file)}`,
    start / parsing,
    5,
    `${ms(start)} against ${ms(parsing)}, medians of fresh processes, without loading modules`,
  )
  yield atMost(
    `OpenAPI start with ten times the operations, ${basename(file)}`,
    tenTimes / start,
    10,
    `${ms(tenTimes)} against ${ms(start)}`,
  )
}
