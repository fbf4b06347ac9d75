import { mkdtempSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { readLock } from "@bulkhead-mcp/pins"
import { describe, expect, test } from "vitest"
import { check, readConfig, toJUnit, toSarif, toTerminal } from "../src/index.ts"
import { CONFIG, findingsOf, serve, tool } from "./server.ts"

const folder = mkdtempSync(join(process.env.BULKHEAD_STATE_DIR, "check-"))
function fileOf(name, content) {
  writeFileSync(join(folder, name), content)
  return join(folder, name)
}

describe("the configuration file", () => {
  const variable = (name) => `\${${name}}`
  const yaml = `# Who calls\nidentities:\n  admin:\n    token: ${variable("TOKEN")}\nreads:\n  notes_list:\nwrites:\nsnapshot: pins.json\n`
  const json = `{\n\t// Who calls\n\t"identities": { "admin": { "token": "${variable("TOKEN")}" } },\n"reads": { "notes_list": {} }, "snapshot": "pins.json",\n}`

  test.for([
    ["a.yaml", yaml],
    ["windows.yml", `\ufeff${yaml.replaceAll("\n", "\r\n")}`],
    ["a.JSON", `\ufeff${json}`],
  ])("%s", async ([name, content]) => {
    expect(await readConfig(fileOf(name, content), { TOKEN: '}"#:\n' })).toMatchObject({
      identities: { admin: { token: '}"#:' } },
      reads: { notes_list: { arguments: {} } },
      snapshot: join(folder, "pins.json"),
    })
  })

  test.for([
    [yaml, "TOKEN is not set"],
    ["Reads: {}", 'unknown key "Reads". Known: identities'],
    ["strict:", "strict: "],
    ["command: node", 'unknown key "command"'],
    ["\n", "is empty"],
    ["\nburst: many", "bad.yaml:2:"],
    ["burst: 2\nburst: 3", "bad.yaml:2:1"],
    ["reads: &a { b: *a }", "refers to itself"],
    ["identities: { a: { token: Bearer sesame } }", "identities.a.token: must be the token alone"],
    ['identities: { a: { token: "sesame }', "bad.yaml:1:"],
    [Buffer.from("\ufeffburst: 5", "utf16le"), "not UTF-8"],
  ])("%s is refused", async ([content, words]) => {
    const { message } = await readConfig(fileOf("bad.yaml", content), {}).catch((error) => error)
    expect(message).toContain(words)
    expect(message).not.toContain("sesame")
  })

  test("a number may come from the environment, or from its default", async () => {
    const file = fileOf("burst.yaml", `burst: ${variable("BURST:-50")}`)
    expect([(await readConfig(file, { BURST: "700" })).burst, (await readConfig(file, {})).burst]).toEqual([700, 50])
  })

  test("the README's example is valid", async () => {
    const [, example] = /```yaml\n(.*?)```/s.exec(readFileSync(new URL("../README.md", import.meta.url), "utf8"))
    const env = Object.fromEntries([...example.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => [name, "a"]))
    expect(Object.keys((await readConfig(fileOf("example.yaml", example), env)).identities)).toHaveLength(3)
  })
})

test("a snapshot is a lock file that keeps other servers' sections, and knows who sees each tool", async () => {
  const snapshot = fileOf("shared.json", JSON.stringify({ version: 1, servers: { other: { instructions: "Hello." } } }))
  const { identities } = CONFIG
  using before = await serve()
  await check({ url: before.url, identities, snapshot, saveSnapshot: true })
  const { servers } = await readLock(snapshot)
  expect(servers.other).toEqual({ instructions: "Hello." })
  expect(servers.notes.callers.notes_add).toEqual(["acme-admin", "globex-admin"])

  const forAll = (result) => ({ ...result, tools: Object.values(servers.notes.tools) })
  using after = await serve({ "tools/list": forAll })
  expect(findingsOf(await check({ url: after.url, identities, snapshot })).join()).toContain(
    "fail drift/snapshot notes_add: Wider: It is now offered to acme-viewer.",
  )

  using broken = await serve({ "tools/list": (result) => ({ ...result, nextCursor: "again" }) })
  await expect(check({ url: broken.url, identities, snapshot, saveSnapshot: true })).rejects.toThrow("was not saved")
  expect((await readLock(snapshot)).servers).toEqual(servers)
})

describe("the outputs", async () => {
  const name = '<b>&"]]>[a](b){0}\x1b[2J\n\ud800\uffff'
  using server = await serve({ open: true, tools: [tool(name), tool("list_users")] })
  const report = await check({ url: server.url })

  test("the terminal's has evidence, reason and fix, and nothing that a terminal acts on", () => {
    const text = toTerminal(report, { columns: 80 })
    expect(text).toMatch(/✗ FAIL hosts\/names\n {2}Wanted .*\n {2}Found .*contains "<".*Why .*Fix /s)
    expect(text).toContain("! WARN design/unbounded-results")
    expect(text.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u)
    for (const { id } of report.checks) expect(toTerminal(report, { verbose: true })).toContain(id)
  })

  test("JUnit has a case for each check, and a warning fails only when strict", () => {
    const xml = toJUnit(report)
    const amount = (text, tag) => text.split(`<${tag}`).length - 1
    const { failed, warned, "not-tested": skipped } = report.totals
    expect(["testcase", "failure", "skipped"].map((tag) => amount(xml, tag))).toEqual([
      report.checks.length,
      failed,
      skipped,
    ])
    expect(amount(toJUnit({ ...report, strict: true }), "failure")).toBe(failed + warned)
    expect(xml.replaceAll("\n", "")).not.toMatch(/<b>|\]\]>|&(?!#)|[\p{Cc}\p{Cs}\uffff]/u)
  })

  test("SARIF has a result for each finding, at a file, whose text makes no link", () => {
    const [{ results, tool }] = JSON.parse(toSarif(report, { file: "my app/check.yaml" })).runs
    expect(results).toHaveLength(findingsOf(report).length)
    for (const { ruleId, ruleIndex, locations } of results) {
      expect(tool.driver.rules[ruleIndex].id).toBe(ruleId)
      expect(locations[0].physicalLocation.artifactLocation.uri).toBe("my%20app/check.yaml")
    }
    expect(results[0]).toMatchObject({ level: "error", message: { text: expect.stringContaining("\\[a\\](b){{0}}") } })
  })

  test("the README lists every check", () => {
    const readme = readFileSync(new URL("../README.md", import.meta.url), "utf8")
    expect(report.checks.map(({ id }) => id).filter((id) => !readme.includes(`\`${id}\``))).toEqual([])
  })
})

test("ignore takes a check, or one subject of it", async () => {
  using server = await serve({ open: true, anyHost: true, tools: [tool("a.b"), tool("a.c")] })
  const report = await check({ url: server.url, ignore: ["access/host", "hosts/* a.b"] })
  expect(findingsOf(report)).toEqual([expect.stringContaining("fail hosts/names a.c")])
  expect(server.requests.filter(({ headers }) => headers.host.includes("invalid"))).toEqual([])
})
