// biome-ignore-all lint/suspicious/noTemplateCurlyInString: it is the configuration's own syntax
import { readFileSync } from "node:fs"
import { Ajv2020 } from "ajv/dist/2020.js"
import { expect, test } from "vitest"
import { parse } from "yaml"
import { loadBytes } from "../src/config/load.ts"
import { configJsonSchema } from "../src/index.ts"

const CLEAN = `auth: run-without-auth
servers:
  crm:
    url: http://127.0.0.1:3001/mcp
    credential: \${TOKEN}
    tools:
      "search_*": { risk: read }
`
const JSON_TEXT = JSON.stringify(parse(CLEAN), null, "\t")
const load = (text, env = { TOKEN: "a:b#c,{}" }) => loadBytes(Buffer.from(text), "gateway.txt", env).config

test("JSON with comments and CRLF gives the same as YAML, and a list of names the same as empty rules", () => {
  expect(load(`\uFEFF// Ours\r\n${JSON_TEXT.replace('"read"', '"read", /* safe */')}`)).toEqual(load(CLEAN))
  expect(load(`${CLEAN}    prompts: [a, "b*"]`).servers.crm.prompts).toEqual({ a: null, "b*": null })
})

test("values from the environment stay values", () => {
  expect(load(CLEAN).servers.crm.credential).toBe("a:b#c,{}")
  const { listen, title } = load(`${CLEAN}listen:\n  port: \${PORT:-8080}\ntitle: $\${TOKEN}`)
  expect([listen.port, title]).toEqual([8080, "${TOKEN}"])
})

test.each([
  ["risk: read", "risc: read", "gateway.txt:7:21: servers.crm.tools.search_*.risc: Unknown setting."],
  ["risk: read", "risk: safe", ":7:21: servers.crm.tools.search_*.risk: Invalid option"],
  ["{TOKEN}", "{OTHER}", ":5:5: servers.crm.credential: The environment variable OTHER is not set."],
  ["auth: run-without-auth", "auth: false", ":1:1: auth: Expected { issuer: URL }"],
  ["auth: run-without-auth", "", "auth: Missing."],
  ["url:", "address:", ":3:3: servers.crm: Needs one of url, command or openapi."],
  ["http://", "", ":4:5: servers.crm.url: Expected an http or https URL."],
  ["    tools:", "    url: http://127.0.0.1/mcp\n    tools:", ':6:5: Not valid YAML: "url" is repeated'],
  ['"search_*"', "*", 'Put quotes around "*"'],
  ["risk: read", "roles: [admin]", "roles: Cannot be checked without auth."],
  ["risk: read", "arguments: { n: { maximun: 1 } }", 'unknown keyword: "maximun"'],
  ["risk: read", "arguments: { n: { enum: production } }", "enum value must be"],
  ["risk: read", "arguments: { n: { type: text } }", "type must be"],
  ["risk: read", "addresses: [office]", "addresses.0: Expected an IP address or a CIDR range."],
  ["risk: read", "approval: { secondPerson: true }", "approval: Needs signIn."],
  ["    tools:", "    limits: { startMS: 1 }\n    tools:", ':3:3: servers.crm: Unknown limit "startMS"'],
  ["servers:", "limits: { deadline: 1 }\nservers:", ':2:1: limits: Unknown limit "deadline"'],
  ["risk: read", "redaction: { personal: [mail] }", 'unknown kind "mail"'],
  ["servers:", "servers:\n  notes: { command: notes, sandbox: { write: [.] } }", "could change"],
  ["risk: read", "redaction: { exempt: all }", "needs a tool's exact name"],
])("with %j as %j, the message has the place and the cause", (from, to, message) => {
  expect(() => load(CLEAN.replace(from, to))).toThrow(message)
})

test("the README's example is valid as printed", () => {
  const [, example] = /```yaml\n(.*?)```/s.exec(readFileSync(new URL("../README.md", import.meta.url), "utf8"))
  expect(Object.keys(load(example, { BILLING_KEY: "key" }).servers)).toEqual(["billing", "wiki"])
})

test("the published schema is the current one, and judges a file as the gateway does", () => {
  const published = JSON.parse(readFileSync(new URL("../config.schema.json", import.meta.url), "utf8"))
  expect(published, "Write it again with: bulkhead gateway --schema").toEqual(configJsonSchema())
  const fits = new Ajv2020({ strict: false, logger: false }).compile(published)
  expect([fits(parse(CLEAN)), fits(parse(CLEAN.replace("risk", "risc")))]).toEqual([true, false])
})
