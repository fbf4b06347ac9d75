// The inputs. A row gives its measurements for one column, or none where the interface lacks the feature.
import { ARGUMENTS, atLeast, atMost, EXPECTED, type Measurement, toolName, whole } from "../../kit/index.ts"
import { Clients, type Setup } from "./clients.ts"
import { type Column, type Contender, type Rival, TARGETS } from "./columns.ts"
import {
  type Client,
  driver,
  hear,
  isNotification,
  type Pace,
  rates,
  SERIAL,
  sender,
  type Work,
  wrongAnswer,
} from "./drive.ts"
import { type Data, noteText, promptText, prose } from "./servers/workload.ts"

export interface Cell {
  readonly column: Column
  readonly clients: Clients
  readonly pace: Pace
}

/** A measurement's name is the label of its row. */
export type Row = (cell: Cell) => Promise<Measurement[]>

const SUBSCRIPTIONS = 5000
const STEPS = 100

const call = (name: string, args: object, expect: Work["expect"]): Work => ({
  method: "tools/call",
  params: { name, arguments: args },
  expect,
})
const echo = (data: Data): Work => call("echo", data, `"structuredContent":${JSON.stringify(data)}`)
const large = (work: Work): Work => ({ ...work, inFlight: 1 })
const text = (bytes: number) => echo({ text: prose(bytes) })
const rowOf = (id: number) => ({ id, name: `Customer number ${id}`, tags: ["retail", "north"], active: true })
const rows = (bytes: number) => echo({ rows: Array.from({ length: bytes / 80 }, (_, id) => rowOf(id)) })
const list = (tools: number): Work => ({
  method: "tools/list",
  params: {},
  expect: `"name":"${tools > 1 ? toolName(tools - 2) : "echo"}"`,
})

const perSecond = (rate: number) => (rate < 100 ? rate.toFixed(1) : whole(rate))
const versus = (label: string, ours: number, theirs: number, rival: Rival) =>
  atLeast(
    label,
    ours / theirs,
    rival.target,
    `${perSecond(ours)} against ${perSecond(theirs)} a second by ${rival.name}`,
  )

type Beside = "rival" | "streams" | "tokens" | "bare"
const rivalOf = (column: Column, beside: Beside) => column[beside] ?? (beside === "streams" ? column.rival : undefined)

/** Calls a second beside the column's rival. */
const race =
  (label: string, work: () => Work, { beside = "rival", ...setup }: Setup & { beside?: Beside } = {}): Row =>
  async ({ column, clients, pace }) => {
    const rival = rivalOf(column, beside)
    if (!rival) return []
    const [job, pair] = [work(), [await clients.of(column.ours, setup), await clients.of(rival, setup)]]
    const [ours = 0, theirs = 0] = await rates(
      pair.map((client) => [client, job]),
      pace,
    )
    return [versus(label, ours, theirs, rival)]
  }

/** The same, and our time for each item against that at a tenth of the size. */
const scaled =
  (label: string, size: number, work: (size: number) => Work, setupFor = (_size: number): Setup => ({})): Row =>
  async ({ column, clients, pace }) => {
    const at = async (contender: Contender, amount: number) =>
      [await clients.of(contender, setupFor(amount)), large(work(amount))] as const
    const contenders = [await at(column.ours, size), await at(column.rival, size), await at(column.ours, size / 10)]
    const [ours = 0, theirs = 0, tenth = 0] = await rates(contenders, pace)
    const times = `${(1000 / ours).toFixed(1)} ms against ${(1000 / tenth).toFixed(1)} ms`
    return [
      versus(label, ours, theirs, column.rival),
      atMost(`${label}: growth of time`, tenth / ours / 10, TARGETS.growth, times),
    ]
  }

/** What a fresh server's resident memory gains under large calls, for each byte, against calls of a tenth the size. */
const memory: Row = async ({ column }) => {
  await using fresh = new Clients()
  const client = await fresh.of(column.ours)
  await driver(client, text(100))(1, 0)
  const idle = client.server.residentBytes()
  async function gain(bytes: number) {
    const drive = driver(client, rows(bytes))
    const gains: number[] = []
    while (gains.length < 3) gains.push(await drive(1, 0).then(() => (client.server.residentBytes() - idle) / 2 ** 20))
    return Math.max(...gains)
  }
  const [tenth, full] = [await gain(400_000), await gain(4_000_000)]
  const detail = `${whole(full)} MB against ${whole(tenth)} MB`
  return [atMost("4 MB of rows: growth of memory", full / tenth / 10, TARGETS.growth, detail)]
}

/** Opens subscriptions, then times how long all take to hear of a change: first a tenth of them, then all. */
async function fanOut(client: Client) {
  const uri = "note://notes/1"
  const subscribe = sender(client, "subscriptions/listen", { notifications: { resourceSubscriptions: [uri] } })
  const change = echo({ changed: uri })
  const announce = sender(client, change.method, change.params)
  const notified = (count: number, method: string, answers = 0) => {
    let awaited = count + answers
    return hear(client.link, (message) => {
      if (!message.includes(isNotification(message) ? method : (change.expect as string))) throw wrongAnswer(message)
      return --awaited === 0
    })
  }
  let open = 0
  async function tellMs(count: number) {
    // In waves that the listen queue holds.
    for (; open < count; open += 250) {
      for (let sent = 0; sent < 250; sent++) subscribe()
      await notified(250, "acknowledged")
    }
    const times: number[] = []
    while (times.length < 3) {
      const began = performance.now()
      announce()
      await notified(count, "resources/updated", 1)
      times.push(performance.now() - began)
    }
    return Math.min(...times)
  }
  await driver(client, change)(1, 0)
  const idle = client.server.residentBytes()
  const [tenthMs, ms] = [await tellMs(SUBSCRIPTIONS / 10), await tellMs(SUBSCRIPTIONS)]
  return { tenthMs, ms, kilobytes: (client.server.residentBytes() - idle) / SUBSCRIPTIONS / 1024 }
}

const subscriptions: Row = async ({ column }) => {
  async function measure(contender: Contender) {
    await using fresh = new Clients()
    return await fanOut(await fresh.of(contender))
  }
  const rival = column.streams ?? column.rival
  const [ours, theirs] = [await measure(column.ours), await measure(rival)]
  const label = `${whole(SUBSCRIPTIONS)} subscriptions`
  const each = `${ours.kilobytes.toFixed(1)} kB against ${theirs.kilobytes.toFixed(1)} kB each in ${rival.name}`
  const times = `${ours.ms.toFixed(1)} ms against ${ours.tenthMs.toFixed(1)} ms`
  return [
    versus(`Telling ${label}`, 1000 / ours.ms, 1000 / theirs.ms, rival),
    atLeast("Subscriptions held in 1 MB", theirs.kilobytes / ours.kilobytes, rival.target, each),
    atMost(`Telling ${label}: growth of time`, ours.ms / ours.tenthMs / 10, TARGETS.growth, times),
  ]
}

function progress(): Work {
  const work = echo({ steps: STEPS })
  return { ...work, params: { ...work.params, _meta: { progressToken: SERIAL } }, events: STEPS, inFlight: 4 }
}

export const INPUTS: Record<string, Row> = {
  small: race("100 bytes", () => text(100)),
  bare: race("100 bytes, beside a bare route", () => text(100), { beside: "bare" }),
  legacy: race("100 bytes, 2025 era", () => text(100), { era: "legacy" }),
  list: race("Listing 1 tool", () => list(1)),
  resource: race("A resource", () => ({
    method: "resources/read",
    params: { uri: "note://notes/7" },
    expect: noteText(7),
  })),
  prompt: race("A prompt", () => ({
    method: "prompts/get",
    params: { name: "write", arguments: { topic: "tides" } },
    expect: promptText({ topic: "tides" }),
  })),
  invalid: race("Refusing bad arguments", () => call("echo", { text: 5 }, /(expected|must be) string/)),
  unknown: race("Refusing an unknown tool", () => call("nothing", {}, /"error":.*(Unknown tool|not found)/)),
  unicode: race("10 kB of non-ASCII text", () => echo({ text: "Zürich 東京 😀 ".repeat(500) })),
  progress: race("Streamed progress", progress, { beside: "streams" }),
  text: scaled("4 MB of text", 4_000_000, text),
  rows: scaled("4 MB of rows", 4_000_000, rows),
  among: race("A call among 5,000 tools", () => call(toolName(4998), ARGUMENTS, EXPECTED), { tools: 5000 }),
  catalog: scaled("Listing 5,000 tools", 5000, list, (tools) => ({ tools })),
  tokens: race("A new token on every call", () => text(100), { newTokens: true, beside: "tokens" }),
  subscriptions,
  memory,
}

/** A task is called as by a host without Tasks, which waits for the result. */
function job(tool: "write" | "task", argumentBytes: number, bytes: number): Work {
  const args = { text: prose(argumentBytes), bytes, ...(tool === "write" && { idempotency_key: `key-${SERIAL}` }) }
  return call(tool, args, `"structuredContent":${JSON.stringify({ text: prose(bytes) })}`)
}

export const STORED_INPUTS: Record<string, Row> = {
  small: race("A read of 100 bytes", () => text(100)),
  rows: scaled("A read of 4 MB of rows", 4_000_000, rows),
  write: race("A write of 100 bytes", () => job("write", 100, 100)),
  "write-arguments": scaled("A write with 4 MB of arguments", 4_000_000, (bytes) => job("write", bytes, 100)),
  "write-result": scaled("A write with a 4 MB result", 4_000_000, (bytes) => job("write", 100, bytes)),
  task: race("A task of 100 bytes", () => job("task", 100, 100)),
  "task-arguments": scaled("A task with 4 MB of arguments", 4_000_000, (bytes) => job("task", bytes, 100)),
  "task-result": scaled("A task with a 4 MB result", 4_000_000, (bytes) => job("task", 100, bytes)),
}
