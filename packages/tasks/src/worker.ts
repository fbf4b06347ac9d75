import { HandleError } from "@bulkhead-mcp/core"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Latch from "effect/Latch"
import { openClaims } from "./claims.ts"
import type { Execution } from "./execution.ts"
import type { TaskLimits } from "./options.ts"
import type { Job, Queue } from "./queue.ts"
import { runTask, type Workplace } from "./run.ts"
import type { Scheduler } from "./scheduler.ts"

const UNREADABLE = "This worker cannot decrypt the task. It needs the keys of the server that made it."

/** Runs tasks until the scope closes, and then hands them over at their next step. */
export const runWorker = Effect.fnUntraced(function* (
  given: Pick<Workplace, "host" | "inner" | "records" | "settingsOf">,
  queue: Queue,
  scheduler: Scheduler,
  { concurrency, attempts, steps, checkpointBytes }: TaskLimits,
) {
  const { host, records } = given
  const claims = yield* openClaims(records)
  const executions = new Set<Execution>()
  const busy = new Set<number>()
  let closing = false
  let drainingSince: number | undefined
  host.draining.addEventListener("abort", () => {
    drainingSince = Date.now()
  })

  const place: Workplace = {
    ...given,
    claims,
    attempts,
    steps,
    checkpointBytes,
    track(execution) {
      executions.add(execution)
      if (closing) execution.handOver()
      return () => executions.delete(execution)
    },
  }

  const work = Effect.fnUntraced(function* (job: Job, attempt: number) {
    const task = yield* claims.claim(job, attempt)
    if (!task || task.expires_at <= Date.now()) return
    yield* runTask(place, task, attempt)
    scheduler.reconsider(task.tenant)
  })

  const serve = Effect.fnUntraced(function* (slot: number) {
    while (!closing) {
      let taskId: string | undefined
      const exit = yield* Effect.exit(
        queue.take((job, attempt) => {
          busy.add(slot)
          taskId = job.id
          // The queue keeps the text of a failure, which must not hold anything of the task's.
          return Effect.mapError(work(job, attempt), (error) => {
            const why = error instanceof HandleError ? UNREADABLE : error
            host.log("warn", "A task could not run, and will be tried again.", { taskId, attempt, error: why })
            return "See the server's log."
          })
        }),
      )
      busy.delete(slot)
      if (exit._tag === "Failure" && Cause.hasDies(exit.cause)) host.defect(Cause.squash(exit.cause), { taskId })
    }
  })

  const queued = Latch.makeUnsafe()
  records.signals.onQueued(() => busy.size < concurrency && queued.openUnsafe())
  const wakeOnce = Effect.andThen(queued.close, Effect.ignore(queue.wake))
  yield* Effect.forkScoped(Effect.forever(queued.whenOpen(wakeOnce)))

  const slots = Array.from({ length: concurrency }, (_, slot) => slot)
  const fibers = yield* Effect.forEach(slots, (slot) => Effect.forkDetach(serve(slot)))
  yield* Effect.addFinalizer(() => {
    closing = true
    for (const [slot, fiber] of fibers.entries()) if (!busy.has(slot)) fiber.interruptUnsafe()
    for (const execution of executions) execution.handOver()
    const left = host.limits.drainMs - (Date.now() - (drainingSince ?? Date.now()))
    const within = (ms: number) => Effect.timeoutOption(Effect.interruptible(Fiber.awaitAll(fibers)), ms)
    const cutOff = Effect.sync(() => {
      for (const fiber of fibers) fiber.interruptUnsafe()
    })
    // If the database is down the jobs cannot be put back, and their leases run out instead.
    return within(Math.max(left, 0)).pipe(Effect.andThen(cutOff), Effect.andThen(within(2000)))
  })
})
