// The writes that this process is running. Each holds its key from before it starts until its outcome is recorded,
// whatever becomes of the request that began it.
import { randomUUID } from "node:crypto"
import {
  type Call,
  type CallError,
  type Host,
  isInputRequired,
  Lifetime,
  MAX_TIMER_MS,
  mayHaveRun,
  outcomeOf,
  type ReservedKey,
  type Result,
  reservedKey,
  type Service,
  taskCreated,
  Unavailable,
  Unfinished,
  waitsInMidRun,
} from "@bulkhead-mcp/core"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import type * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import type * as Scope from "effect/Scope"
import type { Claim, Ledger, Stored, Wanted } from "./ledger.ts"
import { DRY_RUN_META } from "./notices.ts"
import { encodeOutcome, encodeTask } from "./outcome.ts"
import type { Plan } from "./plan.ts"
import { operationSlot } from "./recovery.ts"
import { recordInTransaction, superseded } from "./transaction.ts"

/** A call that has a key. */
export interface Keyed {
  readonly call: Call
  readonly plan: Plan
  readonly id: string
  readonly fingerprint: string
}

export interface Writes {
  /** Whether a first call that has no outcome has lost its holder. */
  isCutOff(ledger: Ledger, first: Stored): boolean
  /** Takes the key and runs the call. Gives `undefined`, with nothing run, if the key is taken. */
  run(ledger: Ledger, keyed: Keyed): Effect.Effect<Result | undefined, CallError>
}

interface Write {
  readonly ledger: Ledger
  readonly claim: Claim
  readonly lifetime: Lifetime
  /** What to tell the ledger at each beat: that it still runs, or an end that could not be recorded yet. */
  state?: Wanted
  /** Its tool has certainly not started. */
  reserved: boolean
  /** Its tool started in an earlier round, so nothing that happens now frees the key. */
  readonly resumed: boolean
  fiber?: Fiber.Fiber<Result | undefined, CallError>
}

type Ending = Exit.Exit<Result, CallError>

const UNWIND_MS = 2000
const RETRY_MS = 500

/** 32 hexadecimal digits fit the key field of every common API. */
export const operationOf = ({ fingerprint }: Pick<Claim, "fingerprint">): string =>
  Buffer.from(fingerprint, "base64url").toString("hex", 0, 16)

/** Only the answer to its question can go on under the key of a tool that waits in mid-run. */
const withToken = (result: Result, { token }: Claim): Result =>
  isInputRequired(result) && waitsInMidRun(result)
    ? { ...result, state: { ...result.state, idempotency: token } }
    : result

export const startWrites = Effect.fnUntraced(function* (
  inner: Service,
  host: Host,
  { leaseMs, ttlMs }: { readonly leaseMs: number; readonly ttlMs: number },
): Effect.fn.Return<Writes, never, Scope.Scope> {
  const held = new Map<string, Write>()
  let heartbeat: NodeJS.Timeout | undefined
  let retry: NodeJS.Timeout | undefined

  const want = ({ id, fingerprint, token }: Claim, outcome: string | null, lease: number, keepMs: number): Wanted => ({
    id,
    fingerprint,
    token,
    outcome,
    leaseMs: lease,
    keepMs,
  })
  const running = (claim: Claim) => want(claim, null, leaseMs, leaseMs + ttlMs)
  const reserving = (claim: Claim) => want(claim, null, leaseMs, leaseMs)
  const cutOff = (claim: Claim) => want(claim, null, 0, ttlMs)
  const free = (claim: Claim) => want(claim, null, 0, 0)
  const unrun = ({ claim, resumed }: Write) => (resumed ? cutOff(claim) : free(claim))

  function release(write: Write) {
    if (held.get(write.claim.id) === write) held.delete(write.claim.id)
  }

  /** A failure leaves the write held, for the next beat to try again. */
  const record = (write: Write, state: Wanted): Effect.Effect<void> => {
    write.state = state
    return Effect.match(write.ledger.put(state), {
      onSuccess: () => void (state.leaseMs === 0 && release(write)),
      onFailure: beatSoon,
    })
  }

  function beatSoon() {
    retry ??= setTimeout(beat, RETRY_MS).unref()
  }

  function beat() {
    clearTimeout(retry)
    retry = undefined
    for (const write of held.values()) if (write.state) Effect.runFork(record(write, write.state))
  }

  /** `undefined` when the write's own transaction has recorded it. */
  function endOf(write: Write, { key, recovery }: Plan, exit: Ending): Wanted | undefined {
    const { claim, reserved } = write
    const transactional = recovery?.by === "transaction"
    if (exit._tag === "Failure") {
      const error = Option.getOrUndefined(Cause.findErrorOption(exit.cause))
      return reserved || (error && !mayHaveRun(error)) ? unrun(write) : cutOff(claim)
    }
    const result = exit.value
    if (isInputRequired(result)) return waitsInMidRun(result) ? cutOff(claim) : unrun(write)
    if (transactional) return result.isError ? free(claim) : undefined
    // A tool that gets the key keeps its own record, and its refusal, such as a waiting approval, need not be final.
    if (key === "shared" && (result.isError || result._meta?.[DRY_RUN_META])) return free(claim)
    try {
      return want(claim, encodeOutcome(result), 0, ttlMs)
    } catch {
      // It cannot be sent either, and the edge reports that.
      return cutOff(claim)
    }
  }

  function reservationOf(write: Write): ReservedKey {
    const { ledger, claim } = write
    const stillOurs = (ours: boolean) => (ours ? Effect.void : Effect.fail(superseded()))
    const taken = Effect.suspend(() => {
      write.state = running(claim)
      return Effect.flatMap(ledger.put(write.state), stillOurs)
    })
    return {
      id: claim.id,
      store: ledger.store,
      take: Effect.map(taken, () => {
        write.reserved = false
      }),
      takeFor: (taskId) => Effect.flatMap(ledger.record(claim, encodeTask(taskId), ttlMs), stillOurs),
    }
  }

  function perform(write: Write, { call, plan }: Keyed): Effect.Effect<Result | undefined, CallError> {
    const { ledger, claim, lifetime } = write
    const state = write.reserved ? reserving(claim) : running(claim)
    const provisional = write.reserved || plan.recovery?.by === "transaction"

    function start(taken: boolean) {
      if (!taken) return Effect.sync(() => void release(write))
      if (call.lifetime.reason) return Effect.andThen(record(write, unrun(write)), Effect.interrupt)
      write.state = state
      // A call may wait long for its task, and a repeat must find that task whatever happens meanwhile.
      let task: string | undefined
      const recordTask = (taskId: string) =>
        Effect.suspend(() => {
          task = encodeTask(taskId)
          // A key that is still reserved was bound to the task as that was stored.
          return write.reserved ? Effect.void : record(write, { ...running(claim), outcome: task })
        })
      let own = call.with({ lifetime }).provide(operationSlot, operationOf(claim)).provide(taskCreated, recordTask)
      if (write.reserved) own = own.provide(reservedKey, reservationOf(write))
      if (plan.recovery?.by === "transaction") own = own.provide(recordInTransaction, write)
      const handled = Effect.exit(Effect.interruptible(Effect.suspend(() => inner.handle(own))))
      return Effect.flatMap(handled, (exit) => {
        // The guards outside saw only the request end.
        if (call.lifetime.reason) {
          const { status, code } = outcomeOf(exit, own)
          const { principal, peer, method, entry } = call
          const detail = { status, code }
          host.emit({
            type: "idempotency",
            outcome: "finished",
            call,
            principal,
            peer,
            method,
            target: entry?.name,
            detail,
          })
        }
        const end = task ? want(claim, task, 0, ttlMs) : endOf(write, plan, exit)
        if (!end) release(write)
        const answer = Effect.mapEager(exit, (result) => withToken(result, claim))
        return end ? Effect.andThen(record(write, end), answer) : answer
      })
    }

    return Effect.matchEffect(ledger.put({ ...state, provisional }), {
      onSuccess: start,
      // The claim may have been committed all the same.
      onFailure(error) {
        write.state = unrun(write)
        beatSoon()
        return Effect.fail(error)
      },
    })
  }

  /** The signal aborts at the deadline. A tool that cannot stop gets as long again for its result to be recorded. */
  function superviseAlone({ fiber, lifetime }: Write, { call, plan }: Keyed, startedAt: number) {
    const deadlineMs = call.entry?.policy.deadlineMs ?? host.limits.deadlineMs
    const leftMs = Math.max(0, startedAt + deadlineMs - performance.now())
    const graceMs = plan.recovery?.by === "transaction" ? 0 : deadlineMs
    const late = new Unfinished({ code: "timeout", message: `The call did not finish within ${deadlineMs} ms.` })
    const timers = [
      setTimeout(() => lifetime.abort(late), leftMs),
      setTimeout(() => fiber?.interruptUnsafe(), Math.min(leftMs + graceMs, MAX_TIMER_MS)),
    ]
    fiber?.addObserver(() => timers.forEach(clearTimeout))
  }

  let drainingSince: number | undefined
  host.draining.addEventListener("abort", () => {
    drainingSince = performance.now()
  })
  const unfinished = () => [...held.values()].flatMap(({ fiber }) => fiber ?? [])
  const allEnded = (withinMs: number) =>
    Effect.timeoutOption(Effect.interruptible(Effect.suspend(() => Fiber.awaitAll(unfinished()))), withinMs)

  yield* Effect.addFinalizer(
    Effect.fnUntraced(function* () {
      const drainedMs = performance.now() - (drainingSince ?? performance.now())
      yield* allEnded(Math.max(0, host.limits.drainMs - drainedMs))
      for (const { lifetime, fiber } of [...held.values()]) {
        lifetime.abort(new Unfinished({ code: "shutdown", message: "The server shut down." }))
        fiber?.interruptUnsafe()
      }
      yield* allEnded(UNWIND_MS)
      clearInterval(heartbeat)
      const lastTries = [...held.values()].flatMap((write) => (write.state ? record(write, write.state) : []))
      yield* Effect.all(lastTries, { concurrency: "unbounded" })
      clearTimeout(retry)
    }),
  )

  return {
    isCutOff({ store }, { id, leaseLeftMs }) {
      if (held.has(id)) return false
      // No lease could be renewed during an outage, so each starts afresh at its end.
      return leaseLeftMs === null || (leaseLeftMs <= 0 && store.sinceOutageMs() > leaseMs)
    },
    run: (ledger, keyed) =>
      Effect.withFiber((request) => {
        const { id, fingerprint } = keyed
        if (held.has(id)) return Effect.undefined
        // Writes outlive their requests, so the server's own count of calls in flight does not bound them.
        if (held.size >= host.limits.callsInFlight) {
          return Effect.fail(new Unavailable({ message: "Too many writes are running. Try again shortly." }))
        }
        heartbeat ??= setInterval(beat, leaseMs / 3).unref()
        const startedAt = performance.now()
        const earlier = keyed.call.round?.state.idempotency as string | undefined
        const claim = { id, fingerprint, token: earlier ?? randomUUID() }
        const resumed = earlier !== undefined
        const write: Write = {
          ledger,
          claim,
          lifetime: new Lifetime(),
          reserved: keyed.plan.reserves && !resumed,
          resumed,
        }
        held.set(id, write)
        const fiber = Effect.runForkWith(request.context)(perform(write, keyed), { uninterruptible: true })
        write.fiber = fiber
        return Effect.callback((resume) => {
          fiber.addObserver(resume)
          return Effect.sync(() => superviseAlone(write, keyed, startedAt))
        })
      }),
  }
})
