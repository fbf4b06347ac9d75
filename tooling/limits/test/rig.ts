// What probes are made of. All that one starts here ends with its attempt.
import { once } from "node:events"
import { mkdtempSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import { join } from "node:path"
import { DatabaseSync } from "node:sqlite"
import { defineServer, defineTool } from "@bulkhead-mcp/core"
import { startTestServer, testPrincipal, textOf } from "@bulkhead-mcp/testing"
import { vi } from "vitest"
import * as z from "zod"

const realTimeout = setTimeout
const gates = []
const cleanups = []

export const atEnd = (cleanup) => void cleanups.unshift(cleanup)

/** Runs a probe, and gives all that its refusal says, if there is one. */
export async function attempt(probe) {
  try {
    await probe()
  } catch (error) {
    return `${error._tag ?? error.name} ${error.code ?? ""} HTTP ${error.status ?? ""}: ${error.message}`
  } finally {
    vi.useRealTimers()
    for (const { open } of gates.splice(0)) open()
    for (const cleanup of cleanups.splice(0)) await cleanup()
    vi.restoreAllMocks()
  }
}

/** For a limit that cuts, drops or delays, and so raises no error of its own. */
export function whole(isWhole, evidence = "") {
  if (!isWhole) throw new Error(`It was not whole. ${evidence}`)
}

export const pause = (ms) => new Promise((resolve) => realTimeout(resolve, ms))

export async function until(condition) {
  for (let waited = 0; !(await condition()); waited += 5) {
    if (waited > 15_000) throw new Error(`Never true: ${condition}`)
    await pause(5)
  }
}

/** Holds whoever calls `pass`, until `open`. */
export function gate() {
  const { promise, resolve } = Promise.withResolvers()
  const held = {
    reached: 0,
    open: () => resolve("done"),
    pass() {
      held.reached++
      return promise
    },
  }
  gates.push(held)
  return held
}

/** Stops the clocks, SQLite's among them. Call it before anything is started. Timers go on. */
export function stopClock(...timers) {
  vi.useFakeTimers({ toFake: ["Date", "performance", ...timers], now: Math.floor(Date.now() / 1000) * 1000 })
  const { prepare } = DatabaseSync.prototype
  const changed = new WeakSet()
  vi.spyOn(DatabaseSync.prototype, "prepare").mockImplementation(function (...args) {
    if (!changed.has(this)) this.function("unixepoch", { varargs: true }, () => Date.now() / 1000)
    changed.add(this)
    return prepare.apply(this, args)
  })
}

/** Stops timers too. */
export function stopTime() {
  stopClock("setTimeout", "clearTimeout", "setInterval", "clearInterval")
  vi.spyOn(AbortSignal, "timeout").mockImplementation((ms) => {
    const controller = new AbortController()
    setTimeout(() => controller.abort(new DOMException("Timed out.", "TimeoutError")), ms)
    return controller.signal
  })
}

export const advance = (ms) => vi.advanceTimersByTimeAsync(ms)

/** Keeps work at its gate for `ms` of stopped time, and gives its outcome. */
export async function holdFor(ms, held, work) {
  work.catch(() => {})
  await Promise.race([until(() => held.reached > 0), work])
  await advance(ms)
  await pause(5)
  held.open()
  return work
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index))

/** Text of this many bytes and fewer characters. */
export const bytes = (count) => "é".padEnd(count - 1, "x")

export const nested = (levels, core = "1") => JSON.parse("[".repeat(levels) + core + "]".repeat(levels))

export const newFolder = () => mkdtempSync(join(process.env.BULKHEAD_STATE_DIR, "limit-"))
export const newStore = () => join(newFolder(), "store.sqlite")

export function newFile(name, text) {
  const file = join(newFolder(), name)
  writeFileSync(file, text)
  return file
}

export const tool = (run = () => "done", more = {}) =>
  defineTool({ name: "work", description: "Work.", risk: "read", input: z.looseObject({}), run, ...more })

export const KEYS = ["a".repeat(64)]
export const serverOf = (options) => defineServer({ name: "limits", version: "1", keys: KEYS, log() {}, ...options })

/** Turns a tool's error into a refusal. */
export function succeeded(result) {
  if (result.isError) throw new Error(textOf(result))
  return result
}

export async function start(options, settings) {
  const logs = []
  const server = await startTestServer(serverOf({ log: (record) => logs.push(record), ...options }), settings)
  atEnd(server.close)
  const as = (subject, more) => server.client({ principal: testPrincipal(subject), ...more })
  const client = as("acme-admin")
  const call = (args, caller = client) => caller.callTool("work", args).then(succeeded)
  return { ...server, as, request: client.request, call, logged: () => JSON.stringify(logs) }
}

/** Makes calls that all stay at the gate together, and rejects as soon as one is refused. */
export async function atOnce(count, held, make) {
  const all = Promise.all(times(count, make))
  await Promise.race([all, until(() => held.reached === count || !gates.includes(held))])
}

/** For a limit that holds the surplus back without a word. */
export async function allReach(count, limit, held) {
  await until(() => held.reached >= Math.min(count, limit))
  // Time for one too many to arrive.
  if (count > limit) await pause(300)
  whole(held.reached === count)
}

/** A plain HTTP server on loopback. Gives its origin. */
export async function site(handler, listener = createServer()) {
  await once(listener.on("request", handler).listen(0, "127.0.0.1"), "listening")
  atEnd(() => listener.close().closeAllConnections())
  return `http://127.0.0.1:${listener.address().port}`
}

export const sendJson = (response, value) =>
  response.setHeader("content-type", "application/json").end(JSON.stringify(value))

/** Turns an HTTP error into a refusal. */
export async function accepted(answer) {
  const response = await answer
  const text = await response.text()
  if (response.status >= 400) throw Object.assign(new Error(text), { status: response.status })
  return text
}
