// What a call with a key gets: its own run, the first call's outcome, or the reason why it can have neither.
import {
  type CallError,
  describeIssues,
  type Host,
  type JsonObject,
  Refused,
  type Result,
  resentTask,
  runHandler,
  type Service,
  type ToolResult,
  Unfinished,
} from "@bulkhead-mcp/core"
import * as Effect from "effect/Effect"
import type { Ledger, Stored } from "./ledger.ts"
import { asRepeat } from "./notices.ts"
import { decodeOutcome, encodeOutcome } from "./outcome.ts"
import { didNotRun, type Lookup } from "./recovery.ts"
import { type Keyed, operationOf, type Writes } from "./writes.ts"

const FIRST_PAUSE_MS = 5
const LONGEST_PAUSE_MS = 250

const timeOf = ({ startedAt }: Stored) => new Date(startedAt).toISOString()

const keyReused = (first: Stored) =>
  new Refused({
    code: "idempotency_key_reused",
    message: `This idempotency_key was used at ${timeOf(first)} with other arguments. Nothing was done. Use a new key.`,
  })

const inProgress = () =>
  new Refused({
    code: "in_progress",
    message: "A call with this idempotency_key is still running. Send this one again shortly, with the same key.",
  })

const outcomeUnknown = (first: Stored) =>
  new Unfinished({
    code: "outcome_unknown",
    message:
      `The call made at ${timeOf(first)} with this idempotency_key was cut off, and may or may not have taken effect. ` +
      "It was not run again. Find out what happened before you use a new key, which would act again.",
  })

const taskGone = (first: Stored) =>
  new Refused({
    code: "result_expired",
    message:
      `The call made at ${timeOf(first)} with this idempotency_key became a task, which is no longer kept. ` +
      "It was not run again. To act again, use a new key.",
  })

/** A lookup's value has not come through the tool, so it is checked and masked here. */
async function toResult(value: unknown, outputSchema: JsonObject | undefined, host: Host): Promise<ToolResult> {
  if (!outputSchema) {
    return host.scrub(
      typeof value === "string" ? { content: [{ type: "text", text: value }] } : { structuredContent: value },
    )
  }
  const { fromJsonSchema } = await import("@bulkhead-mcp/core/json-schema")
  const { issues } = await fromJsonSchema(outputSchema)["~standard"].validate(value)
  if (issues) throw new TypeError(`A lookup's result does not fit the tool's output: ${describeIssues(issues)}`)
  return host.scrub({ structuredContent: value })
}

/** A lookup that fails, however it does, cannot tell. */
function lookUp(lookup: Lookup, { call, plan }: Keyed, first: Stored) {
  const cutOff = { operationId: operationOf(first), startedAt: new Date(first.startedAt), call }
  const attempt = <T>(step: () => T | Promise<T>) =>
    runHandler<T, T | undefined>(call, step, Effect.succeed, () => Effect.undefined)
  return attempt(() => lookup(call.args, cutOff)).pipe(
    Effect.flatMap((found): Effect.Effect<ToolResult | typeof didNotRun | undefined, CallError> => {
      if (found === didNotRun) return Effect.succeed(didNotRun)
      return found === undefined || found === null
        ? Effect.undefined
        : attempt(() => toResult(found, plan.outputSchema, call.host))
    }),
    Effect.catch(() => Effect.undefined),
  )
}

export function createOnce(inner: Service, writes: Writes, waitMs: number) {
  function report({ call }: Keyed, outcome: string, first: Stored) {
    const { host, principal, peer, method, entry } = call
    const detail = { firstCalledAt: timeOf(first) }
    host.emit({ type: "idempotency", outcome, call, principal, peer, method, target: entry?.name, detail })
  }

  function repeat(keyed: Keyed, first: Stored, text: string): Effect.Effect<Result, CallError> {
    report(keyed, "repeated", first)
    const outcome = decodeOutcome(text)
    const result =
      "result" in outcome
        ? Effect.succeed(outcome.result)
        : Effect.mapError(inner.handle(keyed.call.provide(resentTask, outcome.task)), (error) =>
            error._tag === "NotFound" ? taskGone(first) : error,
          )
    return Effect.map(result, (found) => asRepeat(found, first.startedAt, keyed.plan.fields))
  }

  /** Gives the cut-off call its outcome or frees its key, if its tool has a way. */
  const recover = Effect.fnUntraced(function* (ledger: Ledger, keyed: Keyed, first: Stored) {
    const { recovery } = keyed.plan
    const found = recovery?.by === "lookup" ? yield* lookUp(recovery.lookup, keyed, first) : recovery && didNotRun
    report(keyed, found ? "recovered" : "unknown", first)
    if (!found) return yield* outcomeUnknown(first)
    yield* found === didNotRun ? ledger.evict(first) : ledger.record(first, encodeOutcome(found))
  })

  const resolveRepeat = Effect.fnUntraced(function* (ledger: Ledger, keyed: Keyed) {
    const waitUntil = performance.now() + waitMs
    let cutOff: Stored | undefined
    for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
      const first = yield* ledger.read(keyed.id)
      if (!first) {
        const result = yield* writes.run(ledger, keyed)
        // The effect may be the first call's.
        const repeats = cutOff && keyed.plan.recovery?.by === "upstream" && result?.resultType === undefined
        if (result) return repeats && cutOff ? asRepeat(result, cutOff.startedAt, keyed.plan.fields) : result
      } else if (first.fingerprint !== keyed.fingerprint) {
        return yield* keyReused(first)
      } else if (first.outcome !== null) {
        return yield* repeat(keyed, first, first.outcome)
      } else if (writes.isCutOff(ledger, first) && first.token !== cutOff?.token) {
        cutOff = first
        yield* recover(ledger, keyed, first)
        continue
      }
      if (performance.now() + pauseMs > waitUntil) return yield* inProgress()
      yield* Effect.sleep(pauseMs)
    }
  })

  return (ledger: Ledger, keyed: Keyed): Effect.Effect<Result, CallError> =>
    Effect.flatMap(writes.run(ledger, keyed), (result) =>
      result ? Effect.succeed(result) : resolveRepeat(ledger, keyed),
    )
}
