import type { Unavailable } from "@bulkhead-mcp/core"
import type { Migration, Store } from "@bulkhead-mcp/store"
import * as Effect from "effect/Effect"
import type * as Exit from "effect/Exit"
import * as Queue from "effect/Queue"
import type { SharedCounter } from "./counter.ts"
import { type Charge, type Count, type Denial, spend, timeOf } from "./rate.ts"

const MIGRATIONS: readonly Migration[] = [
  [
    `CREATE TABLE bulkhead_rate_limits (
      id TEXT PRIMARY KEY, used DOUBLE PRECISION NOT NULL, counted_at BIGINT NOT NULL, expires_at BIGINT NOT NULL)`,
    "CREATE INDEX bulkhead_rate_limits_expiry ON bulkhead_rate_limits (expires_at)",
  ],
]

/** Expiry is rounded up to this, so that most updates leave its index alone. */
const EXPIRY_STEP_MS = 60_000

/** A count is not worth a wait for the disk, and a replica that stalls must not keep the others from counting. */
const POSTGRES_SETTINGS =
  ", set_config('synchronous_commit', 'off', true), set_config('idle_in_transaction_session_timeout', '4s', true)"

/** How far a row's time may be ahead of ours before we take it that the clock was set back. */
const LOCK_WAIT_MS = 10_000

interface Waiter {
  readonly charges: readonly Charge[]
  resume(exit: Effect.Effect<Denial | undefined, Unavailable>): void
}

/** Calls that arrive while a transaction is under way share the next one. */
export const sqlCounter = Effect.fnUntraced(function* (store: Store) {
  const sql = store.unsyncedSql
  yield* store.migrate("rate-limit", MIGRATIONS)
  store.expire({ table: "bulkhead_rate_limits" })
  const postgres = store.dialect === "postgres"
  const itemsOf = (rows: unknown) =>
    postgres ? sql`json_array_elements(${JSON.stringify(rows)}::json)` : sql`json_each(${JSON.stringify(rows)})`
  const settings = sql.literal(postgres ? POSTGRES_SETTINGS : "")

  const decide = Effect.fnUntraced(function* (waiters: readonly Waiter[]) {
    const meters = new Map(waiters.flatMap(({ charges }) => charges.map(({ key, meter }) => [key, meter] as const)))
    // Rows are locked in the order of their keys, so that replicas cannot wait for each other.
    const keys = [...meters.keys()].sort().map((key) => [key])
    const rows = yield* sql<Count & { id: string; now: number }>`
      INSERT INTO bulkhead_rate_limits SELECT value ->> 0, 0, 0, 0 FROM ${itemsOf(keys)} WHERE true
      ON CONFLICT (id) DO UPDATE SET used = bulkhead_rate_limits.used
      RETURNING id, used, counted_at AS at, ${store.now} AS now ${settings}`
    const counts = new Map(rows.map(({ id, used, at }) => [id, { used, at }]))
    // The statement's time may be earlier than that of the transaction for which it waited.
    const now = rows.reduce((latest, row) => Math.max(latest, row.now, row.at - row.now < LOCK_WAIT_MS ? row.at : 0), 0)
    const countOf = ({ key }: Pick<Charge, "key">) => counts.get(key) as Count
    const denials = waiters.map(({ charges }) => spend(charges, charges.map(countOf), now))

    const changes = [...meters].map(([key, meter]) => {
      const count = countOf({ key })
      return [key, count.used, count.at, Math.ceil(timeOf(meter, count, 0) / EXPIRY_STEP_MS) * EXPIRY_STEP_MS]
    })
    yield* sql`
      INSERT INTO bulkhead_rate_limits
      SELECT value ->> 0, CAST(value ->> 1 AS DOUBLE PRECISION), CAST(value ->> 2 AS BIGINT), CAST(value ->> 3 AS BIGINT)
      FROM ${itemsOf(changes)} WHERE true
      ON CONFLICT (id) DO UPDATE SET used = excluded.used, counted_at = excluded.counted_at, expires_at = excluded.expires_at`
    return denials
  })

  function answer(waiters: readonly Waiter[], exit: Exit.Exit<(Denial | undefined)[], Unavailable>) {
    for (const [index, { resume }] of waiters.entries()) resume(Effect.map(exit, (denials) => denials[index]))
  }

  const queue = yield* Queue.unbounded<Waiter>()
  const round = Effect.flatMap(Queue.takeAll(queue), (waiters) =>
    sql.withTransaction(decide(waiters)).pipe(
      // The removal of expired rows locks them in another order.
      Effect.retry({ times: 1, while: ({ reason }) => reason._tag === "DeadlockError" }),
      store.guard,
      Effect.exit,
      Effect.map((exit) => answer(waiters, exit)),
    ),
  )
  yield* Effect.forkScoped(Effect.forever(round))

  const counter: SharedCounter = {
    count: (charges) => Effect.callback((resume) => void Queue.offerUnsafe(queue, { charges, resume })),
  }
  return counter
})
