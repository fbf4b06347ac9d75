// Runs the procedures of the manual as they are printed.
import { exec } from "node:child_process"
import { mkdtempSync, readFileSync, realpathSync } from "node:fs"
import { dirname, join } from "node:path"
import { promisify } from "node:util"
import { approval } from "@bulkhead-mcp/approval"
import { audit, openAuditReader } from "@bulkhead-mcp/audit"
import { defineServer, defineTool } from "@bulkhead-mcp/core"
import { idempotency } from "@bulkhead-mcp/idempotency"
import { findProgram, startPostgres } from "@bulkhead-mcp/services"
import { openStore } from "@bulkhead-mcp/store"
import { defineTask, tasks } from "@bulkhead-mcp/tasks"
import { startTestServer, textOf } from "@bulkhead-mcp/testing"
import * as Effect from "effect/Effect"
import { expect, onTestFinished, test } from "vitest"

const manual = readFileSync(new URL("../../../docs/operating.md", import.meta.url), "utf8")
const blockWith = (text) => manual.split(/^```\w*$/m).find((part, at) => at % 2 === 1 && part.includes(text))
const [OLD, NEW] = ["1".repeat(64), "2".repeat(64)]

function shop(folder) {
  const effects = []
  const acting = (name) => ({ name, description: "Acts.", risk: "write", run: () => `${effects.push(name)}` })
  const tools = [defineTool(acting("write")), defineTask(acting("task"))]
  async function start(store, { keys = [OLD], worker = true } = {}) {
    const use = [
      audit({ directory: join(folder, "audit") }),
      idempotency({ store }),
      approval({ store, openBrowser: false }),
      tasks({ store, worker, waitMs: worker ? 10_000 : 0 }),
    ]
    const server = await startTestServer(defineServer({ name: "shop", version: "1", keys, tools, use, log() {} }))
    onTestFinished(server.close)
    return { ...server, send: (tool, key) => server.client().callTool(tool, { idempotency_key: key }) }
  }
  return { effects, start }
}

async function verify(directory, keys, checkpoints = []) {
  await using reader = await openAuditReader({ directory, keys })
  return await reader.verify({ checkpoints })
}

const newFolder = () => mkdtempSync(join(process.env.BULKHEAD_STATE_DIR, "operating-"))

test.each([
  ["SQLite", "VACUUM INTO", "install -m"],
  ["PostgreSQL", "pg_dump", "pg_restore"],
])("a backup of %s restores, and forgets what the manual says", async (database, backUp, restore) => {
  const folder = newFolder()
  const postgres = database === "PostgreSQL" ? await startPostgres() : undefined
  onTestFinished(() => postgres?.close())
  let location = postgres?.url ?? join(folder, "store.sqlite")
  const programs = postgres ? dirname(realpathSync(findProgram("postgres"))) : dirname(process.execPath)
  const shell = (text) =>
    promisify(exec)(blockWith(text), {
      cwd: folder,
      env: { PATH: `${programs}:${process.env.PATH}`, BULKHEAD_STORE: location, AUDIT: join(folder, "audit") },
    })
  const { effects, start } = shop(folder)

  const first = await start(location, { worker: false })
  await first.send("write", "before")
  await first.send("task", "waiting")
  await shell(backUp)
  await shell("mkdir -m 700")
  await first.send("write", "after")
  await first.close()
  const second = await start(location)
  await second.send("task", "waiting")
  await second.close()
  expect(effects).toEqual(["write", "write", "task"])

  location = (await postgres?.createDatabase()) ?? location
  await shell(restore)
  const store = await openStore(location)
  for (const statement of blockWith("DELETE FROM").split(";").slice(0, -1)) {
    await Effect.runPromise(store.sql.unsafe(statement))
  }
  await store.close()
  const restored = await start(location)
  expect(textOf(await restored.send("write", "before"))).toContain("repeat")
  expect(textOf(await restored.send("task", "waiting"))).toContain("task_cancelled")
  expect(textOf(await restored.send("write", "after"))).toBe("4")
  await restored.close()
  expect(effects).toHaveLength(4)

  const { checkpoints } = await verify(join(folder, "audit"), [OLD])
  expect((await verify(join(folder, "audit-backup"), [OLD])).findings).toEqual([])
  expect((await verify(join(folder, "audit-backup"), [OLD], checkpoints)).findings[0].kind).toBe("cut")
})

test("a rotation loses nothing, and a lost key doubles no write", async () => {
  const folder = newFolder()
  const store = join(folder, "store.sqlite")
  const { effects, start } = shop(folder)
  const first = await start(store, { keys: [OLD, NEW], worker: false })
  await first.send("write", "once")
  await first.send("task", "waiting")
  await first.close()
  const second = await start(store, { keys: [NEW, OLD] })
  await second.send("task", "waiting")
  await second.close()

  const third = await start(store, { keys: [NEW] })
  expect(textOf(await third.send("write", "once"))).toMatch(/repeat.*1$/s)
  expect(textOf(await third.send("task", "waiting"))).toMatch(/repeat.*2$/s)
  expect(effects).toEqual(["write", "task"])
  expect((await verify(join(folder, "audit"), [NEW, OLD])).findings).toEqual([])
  expect((await verify(join(folder, "audit"), [NEW])).findings[0].kind).toBe("unknown_key")
})
