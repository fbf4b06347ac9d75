// A worker's writes. The queue cannot stop a worker that slept through its lease, so each write names its claim.
// Each is a single statement: a worker that stalls holds no lock in PostgreSQL.
import { randomUUID } from "node:crypto"
import { digest } from "@bulkhead-mcp/core"
import { batched, valueRows } from "@bulkhead-mcp/store"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type { Checkpoint } from "./checkpoint.ts"
import type { Input } from "./input.ts"
import type { Job } from "./queue.ts"
import { type Ending, type Records, storedMessage } from "./records.ts"

export interface Claim {
  readonly id: string
  readonly claim: string
  readonly tenant: string
  readonly tool: string
  /** How often the task has been claimed, this time included. */
  readonly runs: number
  /** 1 if some earlier claim was never given back. */
  readonly cut_off: number
  readonly expires_at: number
  readonly input: string | null
  readonly request: string
}

/** A worker waits out an outage. If it gave up, what it knows to be done, or not begun, would end as unknown. */
const patiently = Effect.retry(Schedule.upTo(Schedule.spaced(500), { duration: "1 hour" }))

export type Claims = Effect.Success<ReturnType<typeof openClaims>>

export const openClaims = Effect.fnUntraced(function* ({ store, signals, seal, open, forgetSteps }: Records) {
  const { sql, guard } = store
  const held = ({ id, claim }: Claim) => sql`id = ${id} AND claim = ${claim}`
  // So that a successor's claim waits for a checkpoint that is being written, and then reads it.
  const locked = sql.literal(store.dialect === "postgres" ? "FOR SHARE OF bulkhead_tasks" : "")

  /** A job of an earlier turn or attempt has been overtaken, and claims nothing. */
  const claimAll = yield* batched(
    (rows: readonly (readonly [id: string, turn: number, attempt: number, claim: string])[]) => {
      const update = sql<Claim>`WITH job (job_id, job_turn, job_attempt, job_claim) AS (VALUES ${valueRows(sql, rows)})
      UPDATE bulkhead_tasks
      SET claim = job_claim, attempt = job_attempt, runs = runs + 1,
        cut_off = CASE WHEN claim IS NULL OR claim = job_claim THEN cut_off ELSE 1 END
      FROM job WHERE id = job_id AND turn = job_turn AND attempt <= job_attempt AND stage = 'queued'
      RETURNING id, claim, tenant, tool, runs, cut_off, expires_at, input, request`
      return Effect.map(guard(update), (claimed) => rows.map((row) => claimed.find((each) => each.claim === row[3])))
    },
  )

  // The claim stays in the row, so that a second try after a lost answer finds its own work.
  function finishTogether(endings: readonly (readonly [Claim, Ending, hasSteps: boolean])[]) {
    const rows = endings.map(([{ id, claim }, { status, message, outcome }]) => [
      id,
      claim,
      status,
      storedMessage(message),
      outcome,
    ])
    const update = sql<{ claim: string }>`
      WITH ended (end_id, end_claim, end_status, end_message, end_outcome) AS (VALUES ${valueRows(sql, rows)})
      UPDATE bulkhead_tasks
      SET status = end_status, message = end_message, outcome = end_outcome, stage = NULL, input = NULL, request = NULL,
        revision = revision + 1, updated_at = ${Date.now()}
      FROM ended WHERE id = end_id AND claim = end_claim RETURNING claim`
    return Effect.gen(function* () {
      const written = new Set((yield* guard(update)).map((row) => row.claim))
      const stepped = endings.flatMap(([each, , hasSteps]) => (hasSteps && written.has(each.claim) ? each.id : []))
      // Whatever stays behind goes when the task expires.
      if (stepped.length > 0) yield* Effect.ignore(guard(forgetSteps(stepped)))
      return endings.map(([each]) => written.has(each.claim))
    })
  }
  const finishAll = yield* batched(finishTogether, { charactersOf: ([, { outcome }]) => outcome?.length ?? 0 })

  const saveAll = yield* batched(
    (rows: readonly (readonly [id: string, claim: string, step: string, sealed: string])[]) => {
      const upsert = sql<{
        claim: string
      }>`WITH saved (task_id, task_claim, step, checkpoint) AS (VALUES ${valueRows(sql, rows)})
      INSERT INTO bulkhead_task_steps (task_id, step, claim, checkpoint)
      SELECT id, step, claim, checkpoint FROM saved, bulkhead_tasks
      WHERE id = task_id AND claim = task_claim AND status = 'working' ${locked}
      ON CONFLICT (task_id, step) DO UPDATE SET claim = excluded.claim, checkpoint = excluded.checkpoint RETURNING claim`
      return Effect.map(guard(upsert), (written) => rows.map(([, held]) => written.some((row) => row.claim === held)))
    },
    { charactersOf: ([, , , sealed]) => sealed.length },
  )

  const announced = ({ id }: Claim, written: boolean) => {
    if (written) signals.changed(id)
    return written
  }

  return {
    claim: ({ id, turn }: Job, attempt: number) => patiently(claimAll([id, turn, attempt, randomUUID()])),

    finish: (task: Claim, ending: Ending, hasSteps: boolean) =>
      Effect.map(patiently(finishAll([task, ending, hasSteps])), (written) => announced(task, written)),

    isHeld: yield* batched((tasks: readonly Claim[]) =>
      Effect.map(
        guard(
          sql<{
            claim: string | null
          }>`SELECT claim FROM bulkhead_tasks WHERE id IN ${sql.in(tasks.map(({ id }) => id))}`,
        ),
        (rows) => tasks.map((task) => rows.some((row) => row.claim === task.claim)),
      ),
    ),

    checkpoints: ({ id }: Claim) =>
      Effect.map(
        patiently(guard(sql<{ checkpoint: string }>`SELECT checkpoint FROM bulkhead_task_steps WHERE task_id = ${id}`)),
        (rows) => new Map(rows.map((row) => open<[name: string, Checkpoint]>(id, "step", row.checkpoint))),
      ),

    save: (task: Claim, name: string, checkpoint: Checkpoint) =>
      patiently(saveAll([task.id, task.claim, digest([task.id, name]), seal(task.id, "step", [name, checkpoint])])),

    say: (task: Claim, message: string) =>
      Effect.map(
        guard(sql`UPDATE bulkhead_tasks
          SET message = ${storedMessage(message)}, revision = revision + 1, updated_at = ${Date.now()}
          WHERE ${held(task)} AND stage IS NOT NULL RETURNING 1`),
        (rows) => announced(task, rows.length > 0),
      ),

    park(task: Claim, input: Input) {
      const update = sql`UPDATE bulkhead_tasks
        SET status = 'input_required', stage = 'parked', claim = NULL, input = ${seal(task.id, "input", input)},
          revision = revision + 1, updated_at = ${Date.now()}
        WHERE ${held(task)} RETURNING 1`
      return Effect.map(patiently(guard(update)), (rows) => announced(task, rows.length > 0))
    },

    /** Gives the claim back at a point from which it is safe to go on. */
    release: (task: Claim) => patiently(guard(sql`UPDATE bulkhead_tasks SET claim = NULL WHERE ${held(task)}`)),
  }
})
