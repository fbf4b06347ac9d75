// Prints how many milliseconds a fresh process takes to parse a document, or to become a server of it.
import { readFileSync } from "node:fs"
import { defineServer, startEndpoint } from "@bulkhead-mcp/core"
import { openapi } from "@bulkhead-mcp/openapi"
import { parse } from "yaml"

const [job, document = ""] = process.argv.slice(2)
const began = performance.now()
if (job === "parse") {
  const text = new TextDecoder().decode(readFileSync(document))
  if (text.trimStart().startsWith("{")) JSON.parse(text)
  else parse(text)
} else {
  // No operation is called, so the base URL is never used.
  const backend = openapi({ document, baseUrl: "http://127.0.0.1" })
  await startEndpoint(defineServer({ name: "bench", version: "1", backend }), { transport: "stdio", exposure: "local" })
}
console.log(performance.now() - began)
