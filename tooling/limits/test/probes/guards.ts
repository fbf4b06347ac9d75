import { audit, openAuditLog, openAuditReader } from "@bulkhead-mcp/audit"
import { BUS_RESET } from "@bulkhead-mcp/core"
import { createLimiter, rateLimit } from "@bulkhead-mcp/rate-limit"
import { redact } from "@bulkhead-mcp/redaction"
import { startRedis, startRelay } from "@bulkhead-mcp/services"
import { openStore } from "@bulkhead-mcp/store"
import { telemetry, traceHeaders } from "@bulkhead-mcp/telemetry"
import { InMemorySpanExporter, SimpleSpanProcessor, TracerProvider } from "@opentelemetry/sdk-trace"
import * as Effect from "effect/Effect"
import {
  atEnd,
  atOnce,
  gate,
  holdFor,
  KEYS,
  nested,
  newFolder,
  newStore,
  start,
  stopClock,
  stopTime,
  tool,
  until,
  whole,
} from "../rig.ts"

const write = tool(undefined, { risk: "write", idempotent: true })

/** Arguments of this length as JSON. */
const argumentsOf = (length) => ({ text: "x".repeat(length - '{"text":""}'.length) })

const rateProbes = {
  "Calls a minute, per user": {
    option: (limit) => [{ limit }],
    async run(count, options) {
      stopClock()
      const { call } = await start({ tools: [tool()], use: [rateLimit(options)] })
      for (let index = 0; index < count; index++) await call()
    },
  },
  async "Calls at once, per user"(count, options) {
    const held = gate()
    const { call } = await start({ tools: [tool(held.pass)], use: [rateLimit(options)] })
    await atOnce(count, held, () => call())
  },
  async "Wait for Redis"(ms) {
    const redis = await startRedis()
    atEnd(redis.close)
    const relay = await startRelay(redis.url)
    atEnd(relay.close)
    const { take, close } = await createLimiter({ name: "limits", limit: 10, store: relay.url })
    atEnd(close)
    await take("acme-admin")
    stopTime()
    relay.freeze()
    await holdFor(ms, { reached: 1, open: relay.thaw }, take("acme-admin"))
  },
  "Callers that a rule counts in memory": {
    says: "RateLimited",
    async run(count) {
      const { take, close } = await createLimiter({ limit: 1, windowMs: 86_400_000 })
      atEnd(close)
      // The first caller who finds no room takes the shared allowance, so only the next is refused.
      for (let index = 0; index <= count; index++) await take(`${index}`)
    },
  },
}

const sinkOf = (append) => () => ({ append: async (_writer, blocks) => append(blocks), async checkpoint() {} })

/** The audit's text after `act`. */
async function recorded(act, options) {
  let text = ""
  const sink = sinkOf((blocks) => {
    for (const { bytes } of blocks) text += bytes
  })
  const server = await start({ tools: [tool()], use: [audit({ sink, ...options })] })
  await act(server)
  await server.close()
  return text
}

async function openLog(options) {
  const log = await openAuditLog({ name: "limits", keys: KEYS, onError() {}, ...options })
  atEnd(log.close)
  return log
}

const auditProbes = {
  "Arguments in a record, as JSON": {
    low: 500,
    async run(length, options) {
      const text = await recorded(({ call }) => call(argumentsOf(length)), options)
      whole(text.includes(JSON.stringify(argumentsOf(length))))
    },
  },
  async "Target in a record"(length) {
    const uri = "note://".padEnd(length, "x")
    whole((await recorded(({ request }) => request("resources/read", { uri }).catch(() => {}))).includes(uri))
  },
  async "Wait of a write for the sink"(ms, options) {
    stopTime()
    const held = gate()
    const { call } = await start({ tools: [write], use: [audit({ sink: sinkOf(held.pass), ...options })] })
    await holdFor(ms, held, call())
  },
  "Records held through an outage": {
    low: 8 * 2 ** 20,
    // Records are counted block by block, and each has some bytes of its own.
    step: 2 ** 20,
    async run(size, options) {
      const log = await openLog({ sink: sinkOf(() => Promise.reject(new Error("Full."))), ...options })
      await log.commit({ type: "first" }).catch(() => {})
      const code = "-".repeat(50_000)
      for (let held = 0; held < size; held += code.length) log.record({ type: "note", code })
    },
  },
  "Records of anonymous calls in a day": {
    costly: true,
    low: 1_000_000,
    // The allowance also pays for each record's seal.
    step: 100_000,
    async run(size, options) {
      let written = 0
      const sink = sinkOf((blocks) => {
        for (const { bytes } of blocks) written += bytes.length
      })
      const { call, client } = await start({ tools: [write], use: [audit({ sink, ...options })] })
      while (written < size) await call(argumentsOf(10_000), client())
    },
  },
  "Own entry, without arguments and detail": {
    step: 100,
    run: async (length) =>
      (await openLog({ sink: sinkOf(() => {}) })).record({ type: "note", code: "x".repeat(length) }),
  },
  async "Records in one query"(limit) {
    const reader = await openAuditReader({ directory: newFolder() })
    atEnd(reader.close)
    await reader.query({ limit })
  },
}

const store = {
  async "Messages that the bus has not yet sent, as JSON"(length) {
    const file = newStore()
    const [sender, receiver] = [await openStore(file), await openStore(file)]
    atEnd(() => Promise.all([sender.close(), receiver.close()]))
    let heard
    for (const topic of ["note", BUS_RESET]) receiver.bus.subscribe(topic, () => (heard ??= topic))
    sender.bus.publish("note", { text: "" })
    sender.bus.publish("note", { text: "x".repeat(length - 2 * '["note",{"text":""}]'.length) })
    await until(() => heard)
    whole(heard === "note")
  },
  async "Wait for the database"(ms, options) {
    stopTime()
    const opened = await openStore(newStore(), options)
    atEnd(opened.close)
    const held = gate()
    await holdFor(ms, held, Effect.runPromise(opened.guard(Effect.promise(held.pass))))
  },
}

const redaction = {
  "Nesting of a value": (levels) => whole(!JSON.stringify(redact(nested(levels))).includes("REDACTED")),
}

const telemetryProbes = {
  async "Captured arguments or result, as JSON"(length) {
    const exporter = new InMemorySpanExporter()
    const tracerProvider = new TracerProvider({ spanProcessors: [new SimpleSpanProcessor({ exporter })] })
    const { call } = await start({ tools: [tool()], use: [telemetry({ tracerProvider, captureArguments: true })] })
    await call(argumentsOf(length))
    const [{ attributes }] = exporter.getFinishedSpans()
    whole(attributes["gen_ai.tool.call.arguments"] === JSON.stringify(argumentsOf(length)))
  },
  "Trace header that is read"(length) {
    const traceparent = `01-${"a".repeat(32)}-${"b".repeat(16)}-01-`.padEnd(length, "x")
    whole(traceHeaders({ meta: { traceparent } }).traceparent)
  },
}

export const probes = { "rate-limit": rateProbes, audit: auditProbes, store, redaction, telemetry: telemetryProbes }
