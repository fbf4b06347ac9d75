// Follows docs/getting-started.md. Only the ports differ, and the packages are the workspace's.
import { exec } from "node:child_process"
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { repository, startServer } from "@bulkhead-mcp/tour"
import { expect, onTestFinished, test } from "vitest"
import { INSPECTOR } from "./inspector.ts"

const page = readFileSync(join(repository, "docs/getting-started.md"), "utf8")
const [setUp, ...blocks] = [...page.matchAll(/^```(\w+)\n(.*?)^```/gms)].map(([, kind, code]) => ({ kind, code }))
const run = { defer: (cleanup) => onTestFinished(async () => void (await cleanup())) }

// `npm test` builds first, and the bundle starts faster.
const BULKHEAD = join(repository, "packages/cli", process.env.BULKHEAD_BUILT ? "dist/bin.js" : "src/bin.ts")

function openProject() {
  const folder = mkdtempSync(join(tmpdir(), "bulkhead-started-"))
  run.defer(() => rmSync(folder, { recursive: true }))
  symlinkSync(join(import.meta.dirname, "../node_modules"), join(folder, "node_modules"))
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }')
  const env = { ...process.env, HOME: folder, BULKHEAD_STATE_DIR: join(folder, "state") }
  const ports = new Map()
  const files = new Map()

  const withPorts = (text) => text.replace(/(?<=127\.0\.0\.1:)300\d/g, (port) => ports.get(port))
  const inShell = (line) =>
    `cd "${folder}" && exec ${withPorts(line)}`
      .replace("npx bulkhead", `node "${BULKHEAD}"`)
      .replace("npx @modelcontextprotocol/inspector", `node "${INSPECTOR}"`)
      .replace("exec node", `exec "${process.execPath}"`)

  async function serve(line, port) {
    const { url } = await startServer(
      run,
      { command: "sh", args: ["-c", inShell(line)], env },
      { ready: /(?<=^Serving )\S+/ },
    )
    ports.set(port, new URL(url).port)
  }
  const finish = (line) =>
    new Promise((resolve) => {
      exec(inShell(line), { env }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, said: stdout + stderr }),
      )
    })

  async function type(line, shown = "") {
    const program = /^node (\S+)/.exec(line)?.[1]
    if (program) return serve(line, /port: (\d+)/.exec(files.get(program))[1])
    if (line.startsWith("npx bulkhead gateway")) return serve(`${line} --port 0`, "3000")
    const [, text, code = 0] = /^(.*?)(?: \(exit (\d)\))?$/.exec(shown)
    // A reader is slower than this test, so a server may not have caught up with the step before.
    await expect
      .poll(() => finish(line), { message: line, timeout: 60_000, interval: 300 })
      .toEqual({ code: Number(code), said: expect.stringContaining(text) })
  }

  return async function follow({ kind, code }) {
    if (kind === "sh") {
      for (const [, line, shown] of code.matchAll(/^([^#\n].*)\n(?:# → (.*))?/gm)) await type(line, shown)
      return
    }
    const name = /^(?:\/\/|#) (\S+)/.exec(code)[1]
    files.set(name, code)
    writeFileSync(join(folder, name), withPorts(code).replace(/port: 300\d/, "port: 0"))
  }
}

test("the set-up installs all that the programs import", () => {
  const installed = setUp.code.split(/\s+/)
  const imported = [...page.matchAll(/from "(?:@bulkhead-mcp\/)?((?:@[\w-]+\/)?[\w-]+)/g)].map(([, name]) => name)
  expect(imported).toContain("sdk-bridge")
  expect(imported.filter((name) => !installed.includes(name))).toEqual([])
})

test("every step gives what the page shows", { timeout: 240_000 }, async () => {
  const follow = openProject()
  for (const block of blocks) await follow(block)
})

test("as a write, the first tool stops the start", async () => {
  const follow = openProject()
  await follow({ kind: "ts", code: blocks[0].code.replace('"read"', '"write"') })
  await expect(follow(blocks[1])).rejects.toThrow("idempotency()")
})

test("on SDK v2, only the import differs", async () => {
  const follow = openProject()
  const at = blocks.findIndex(({ code }) => code.startsWith("// crm.ts"))
  const code = blocks[at].code.replace(/@modelcontextprotocol\/sdk[^"]*/, "@modelcontextprotocol/server")
  await follow({ kind: "ts", code })
  await follow(blocks[at + 1])
})
