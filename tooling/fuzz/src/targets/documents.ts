import assert from "node:assert/strict"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { CheckError, readConfig } from "@bulkhead-mcp/check"
import { StartupError } from "@bulkhead-mcp/core"
import { describeServer, LauncherError, scanText } from "@bulkhead-mcp/launcher/scan"
import { describeOpenApi } from "@bulkhead-mcp/openapi"
import { mutateJson } from "../mutate.ts"
import type { Target } from "../target.ts"

/** What the engine says when code meets a shape that it did not expect. A refusal must say more. */
const DEFECT = /Cannot (read|destructure|convert|use|set|create)|is not (a function|iterable)|call stack/

function refusedWith(kind: new (...args: never[]) => Error, error: unknown): false {
  if (!(error instanceof kind) || DEFECT.test(error.message)) throw error
  return false
}

const OPTIONS = {
  headers: { "x-region": "eu" },
  reads: { find: { arguments: { id: 1 } } },
  ignore: ["hosts/*"],
  limits: { requestMs: 1000 },
}

export const check: Target = async (folder) => {
  const file = join(folder, "check.json")
  function load(text: string | Buffer) {
    writeFileSync(file, text)
    return readConfig(file, {})
  }
  await load(JSON.stringify(OPTIONS))
  return (random) =>
    load(mutateJson(random, OPTIONS)).then(
      () => true,
      (error) => refusedWith(CheckError, error),
    )
}

// Only read, never started.
const HOST = {
  mcpServers: {
    notes: { command: "sh", args: ["-c", 'env A="b c" npx -y notes@1.0.0 | tee log'], env: { API_KEY: "example" } },
    image: { command: "docker", args: ["run", "-v", "./data:/data", "notes:1"] },
    remote: { url: "https://crm.example/mcp", headers: { Authorization: "Bearer example" } },
  },
}

export const hosts: Target = () => (random) => {
  try {
    const report = scanText(mutateJson(random, HOST).toString()).map((server) => describeServer(server))
    assert.doesNotMatch(report.join("\n"), /[^\P{Cc}\n]/u, "a control character would reach the terminal")
    return true
  } catch (error) {
    return refusedWith(LauncherError, error)
  }
}

const pet = { $ref: "#/components/schemas/Pet" }
const API = {
  openapi: "3.0.3",
  servers: [{ url: "https://{region}.pets.example", variables: { region: { default: "eu" } } }],
  paths: {
    "/pets/{id}": {
      parameters: [{ name: "id", in: "path", required: true, schema: { type: "integer", minimum: 1 } }],
      put: {
        operationId: "pets.put",
        tags: ["pets"],
        security: [{ key: [] }],
        parameters: [{ name: "tags", in: "query", style: "form", schema: { type: "array", items: { enum: ["a"] } } }],
        requestBody: { content: { "application/json": { schema: pet } } },
        responses: { 200: { headers: { etag: {} }, content: { "application/json": {} } } },
      },
    },
  },
  components: {
    securitySchemes: { key: { type: "apiKey", in: "header", name: "x-key" } },
    schemas: {
      Pet: {
        allOf: [
          { required: ["name"], properties: { name: { type: "string", pattern: "^a", nullable: true }, parent: pet } },
        ],
      },
    },
  },
}

export const openapi: Target = async () => {
  assert.equal((await describeOpenApi({ document: API })).tools.length, 1)
  return async (random) => {
    try {
      const { tools, skipped } = await describeOpenApi({ document: mutateJson(random, API) })
      assert.doesNotMatch(JSON.stringify(skipped), DEFECT)
      for (const { name, inputSchema } of tools) assert.ok(/^[\w-]{1,64}$/.test(name) && inputSchema.type === "object")
      return tools.length === 1
    } catch (error) {
      return refusedWith(StartupError, error)
    }
  }
}
