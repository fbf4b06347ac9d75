// Takes one claimed task as far as it can go on this worker.
import {
  Call,
  type CallError,
  findEntry,
  type Host,
  isCallError,
  isInputRequired,
  MAX_TIMER_MS,
  mayHaveRun,
  type Service,
  type ToolEntry,
  Unavailable,
  Unfinished,
  unanswerable,
} from "@bulkhead-mcp/core"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import { checkpointer } from "./checkpoint.ts"
import type { Claim, Claims } from "./claims.ts"
import { type TaskSettings, taskContext } from "./define.ts"
import { type CodedEnding, completed, endedBy, outcomeUnknown, report } from "./endings.ts"
import { Execution, type Halt } from "./execution.ts"
import { type Input, NO_INPUT, roundOf, withRound } from "./input.ts"
import type { Records } from "./records.ts"
import type { StoredRequest } from "./request.ts"

export interface Workplace {
  readonly host: Host
  readonly inner: Service
  readonly records: Records
  readonly claims: Claims
  readonly attempts: number
  readonly steps: number
  readonly checkpointBytes: number
  settingsOf(entry: ToolEntry): TaskSettings | undefined
  /** Tells `execution` when the worker shuts down. Gives the function that forgets it. */
  track(execution: Execution): () => void
}

type Stop =
  Halt | { readonly why: "ended"; readonly ending: CodedEnding } | { readonly why: "later"; readonly error: unknown }

const STATUS_PAUSE_MS = 100
const EMPTY_ROUND_PAUSE_MS = 1000

/** Writes the newest message, at most ten times a second. One that is lost harms nothing. */
function statusWriter({ claims, host }: Workplace, task: Claim): (message: string) => void {
  let newest: string | undefined
  let writing = false
  const write = Effect.gen(function* () {
    while (newest !== undefined) {
      const message = host.scrub(newest)
      newest = undefined
      yield* Effect.ignoreCause(claims.say(task, message))
      yield* Effect.sleep(STATUS_PAUSE_MS)
    }
    writing = false
  })
  return (message) => {
    newest = String(message)
    if (writing) return
    writing = true
    Effect.runFork(write)
  }
}

/** A tool that is not ours asks for input as it would of a client: by ending a round. */
const throughRounds = Effect.fnUntraced(function* ({ inner, host }: Workplace, first: Call, input: Input) {
  let result = yield* inner.handle(first)
  while (isInputRequired(result)) {
    const missing = unanswerable(first.client.capabilities, result.inputRequests)
    if (missing) return yield* missing
    const asking = withRound(input, result)
    if (asking.asked.length > input.asked.length) return { why: "input", input: asking } satisfies Stop
    yield* Effect.sleep(EMPTY_ROUND_PAUSE_MS)
    result = yield* inner.handle(first.with({ round: roundOf(asking) }))
  }
  return { why: "ended", ending: completed(result, host) } satisfies Stop
})

function stopFor(cause: Cause.Cause<CallError>, host: Host, execution: Execution, task: Claim): Stop {
  const failure = Cause.squash(cause)
  const error = isCallError(failure) ? failure : host.defect(failure, { target: task.tool, taskId: task.id })
  const passing = error._tag === "Unavailable" || error._tag === "RateLimited"
  return passing && !mayHaveRun(error) && !execution.hasSteps
    ? { why: "later", error }
    : { why: "ended", ending: endedBy(error, host) }
}

/** Halts the execution when its task is cancelled, expires or is claimed by another. */
function supervise({ records, claims, track }: Workplace, task: Claim, execution: Execution): () => void {
  const lose = () => execution.halt({ why: "lost" })
  const check = Effect.ignore(Effect.map(claims.isHeld(task), (held) => held || lose()))
  const left = Math.max(0, task.expires_at - Date.now())
  const expiry = left < MAX_TIMER_MS ? setTimeout(lose, left) : undefined
  const stops = [records.signals.watch(task.id, () => Effect.runFork(check)), track(execution)]
  return () => {
    clearTimeout(expiry)
    for (const stop of stops) stop()
  }
}

const execute = Effect.fnUntraced(function* (place: Workplace, task: Claim, request: StoredRequest) {
  const { host, inner, records, claims, checkpointBytes } = place
  const params = { name: task.tool, arguments: request.arguments }
  const catalog = yield* inner.catalog(request)
  const entry = findEntry(catalog, "tools/call", params) as ToolEntry | undefined
  // During a rolling deployment another worker may have it.
  if (!entry) return yield* new Unavailable({ message: `This worker has no tool "${task.tool}".` })

  const { risk, idempotent } = entry.policy
  const repeatable = place.settingsOf(entry)?.repeatable ?? (risk === "read" || idempotent === true)
  const checkpoints = task.runs > 1 ? yield* claims.checkpoints(task) : new Map()
  if (task.cut_off && !repeatable && checkpoints.size === 0) return { why: "unknown", step: undefined } satisfies Stop

  const input = task.input ? records.open<Input>(task.id, "input", task.input) : NO_INPUT
  const status = statusWriter(place, task)
  const execution = new Execution({
    taskId: task.id,
    repeatable,
    capabilities: request.client.capabilities,
    checkpoints,
    input,
    maxSteps: place.steps,
    done: checkpointer(checkpoints.values(), { resultBytes: host.limits.resultBytes, checkpointBytes }),
    save: (name, checkpoint, signal) => Effect.runPromise(claims.save(task, name, checkpoint), { signal }),
    status,
  })
  const call = new Call({
    ...request,
    host,
    method: "tools/call",
    params,
    catalog,
    entry,
    round: roundOf(input),
    lifetime: execution.lifetime,
    notify({ method, params: { progress, total, message } = {} }) {
      if (method === "notifications/progress") status(`${message ?? (total ? `${progress} of ${total}` : progress)}`)
    },
  }).provide(taskContext, execution.context)

  const work = Effect.suspend(() => entry.parse?.(request.arguments) ?? Effect.succeed(request.arguments)).pipe(
    Effect.flatMap((args): Effect.Effect<Stop, CallError> => throughRounds(place, call.with({ args }), input)),
    Effect.catchCause((cause) =>
      execution.lifetime.reason ? Effect.never : Effect.succeed(stopFor(cause, host, execution, task)),
    ),
    Effect.tap(() => {
      const lingering = execution.finish()
      return lingering ? Effect.promise(() => lingering) : Effect.void
    }),
  )
  const forget = supervise(place, task, execution)
  const stop: Stop = yield* Effect.raceFirst(
    Effect.promise(() => execution.halted),
    work,
  ).pipe(
    Effect.onInterrupt(() => Effect.sync(() => execution.halt({ why: "lost" }))),
    Effect.ensuring(Effect.sync(forget)),
  )
  return { ...stop, hasSteps: execution.hasSteps }
})

/** Succeeds when the job is done with, fails to have it tried again, and is interrupted to put it back. */
export const runTask = Effect.fnUntraced(function* (place: Workplace, task: Claim, attempt: number) {
  const { host, records, claims } = place
  let request: StoredRequest | undefined
  const stop: Stop & { readonly hasSteps?: boolean } = yield* Effect.suspend(() => {
    request = records.open<StoredRequest>(task.id, "request", task.request)
    return attempt > place.attempts ? Effect.fail(new Error("Each worker died.")) : execute(place, task, request)
  }).pipe(
    Effect.catchCause((cause) =>
      Cause.hasInterruptsOnly(cause)
        ? Effect.interrupt
        : Effect.succeed({ why: "later", error: Cause.squash(cause) } as const),
    ),
  )

  const end = (ending: CodedEnding) =>
    Effect.map(claims.finish(task, ending, task.runs > 1 || stop.hasSteps === true), (written) => {
      if (written) report(host, task, request?.principal, ending.status, ending.code)
    })

  switch (stop.why) {
    case "ended":
      return yield* end(stop.ending)
    case "unknown":
      return yield* end(outcomeUnknown(stop.step, host))
    case "input":
      return void (yield* claims.park(task, stop.input))
    case "lost":
      return
    case "broken":
      return yield* Effect.fail(stop.cause)
    case "handover":
      return yield* Effect.andThen(claims.release(task), Effect.interrupt)
    case "later": {
      const fields = { taskId: task.id, target: task.tool, attempt, error: stop.error }
      if (attempt < place.attempts) return yield* Effect.andThen(claims.release(task), Effect.fail(stop.error))
      host.log("error", "A task has used up its attempts.", fields)
      const message = `The task was given up after ${place.attempts} attempts. Part of it may have taken effect.`
      return yield* end(endedBy(new Unfinished({ code: "attempts_exhausted", message }), host))
    }
  }
})
