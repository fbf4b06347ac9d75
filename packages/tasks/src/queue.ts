// Effect's persisted queue, which gives jobs their leases and retries. A job names a task and holds none of its data.
import type { Host } from "@bulkhead-mcp/core"
import type { Migration, Store } from "@bulkhead-mcp/store"
import { valueRows } from "@bulkhead-mcp/store"
import * as Cause from "effect/Cause"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import * as PersistedQueue from "effect/persistence/PersistedQueue"
import { SqlClient } from "effect/sql/SqlClient"
import type { TaskLimits } from "./options.ts"
import type { Records } from "./records.ts"

export interface Job {
  readonly id: string
  readonly turn: number
}

const tableName = "bulkhead_task_queue"
const LONGEST_RETRY_MS = 60_000
const KEPT = Duration.minutes(1)

/** The library's own migrations, under the store's lock. Append another range when a release of it adds some. */
const libraryMigrations =
  (first: number, last: number): Migration =>
  (_types, sql) =>
    Effect.gen(function* () {
      for (const [id, , load] of yield* PersistedQueue.migrationsSql({ tableName })) {
        if (id >= first && id <= last) yield* (yield* load) as Effect.Effect<unknown, unknown, SqlClient>
      }
    }).pipe(Effect.provideService(SqlClient, sql))

/**
 * The library waits for a lost connection for ever, so its statements get a time limit. And since no worker could
 * renew a lease during an outage, every lease starts afresh before the first statement after one.
 */
function outageGuard({ sql, guard }: Store, name: string) {
  const renewAll = sql`UPDATE ${sql(tableName)} SET acquired_at = CURRENT_TIMESTAMP
    WHERE queue_name = ${name} AND state = 'pending' AND acquired_at IS NOT NULL`
  let failed = false
  const renewed = Effect.map(renewAll, () => {
    failed = false
  })
  const noteFailure = Effect.sync(() => {
    failed = true
  })
  return <A, E>(statement: Effect.Effect<A, E>) =>
    Effect.tapError(
      guard(Effect.suspend((): Effect.Effect<A, unknown> => (failed ? Effect.andThen(renewed, statement) : statement))),
      () => noteFailure,
    )
}

export type Queue = Effect.Success<ReturnType<typeof openQueue>>

export const openQueue = Effect.fnUntraced(function* (
  { store, server: name }: Records,
  host: Host,
  limits: TaskLimits,
) {
  yield* store.migrate("task-queue", [libraryMigrations(1, 3)])
  const logger = Logger.make(({ message, cause }) => {
    const [first] = [message].flat()
    host.log("warn", "The task queue failed, and tries again.", { error: first ?? Cause.squash(cause) })
  })
  const logging = Effect.provideService(Logger.CurrentLoggers, new Set([logger]))
  const queue = yield* PersistedQueue.makeStorageSql({
    tableName,
    pollInterval: Math.min(limits.leaseMs / 4, 1000),
    lockExpiration: limits.leaseMs,
    lockRefreshInterval: limits.leaseMs / 4,
  }).pipe(Effect.provideServiceEffect(SqlClient, store.sqlThrough(outageGuard(store, name))), logging)

  const { sql } = store
  const taking = {
    name,
    // The worker counts attempts, because a task that has used them up must still be given its end.
    maxAttempts: 2 ** 31 - 1,
    retryDelay: (attempts: number) => Effect.succeed(Duration.millis(Math.min(500 * 2 ** attempts, LONGEST_RETRY_MS))),
  }

  return {
    /** The rows that the library's `offer` writes, in one statement and not one each. It wakes no worker. */
    offerAll(jobs: readonly Job[]) {
      const rows = jobs.map((job) => [`${job.id}:${job.turn}`, JSON.stringify(job)])
      return sql`WITH job (id, element) AS (VALUES ${valueRows(sql, rows)})
        INSERT INTO ${sql(tableName)} (id, queue_name, element, state, attempts, visible_at, created_at, updated_at)
        SELECT id, ${name}, element, 'pending', 0, CURRENT_TIMESTAMP, CURRENT_TIMESTAMP, CURRENT_TIMESTAMP FROM job`
    },

    /** Waits for a job. It is done if `work` succeeds, retried if it fails, and put back if it is interrupted. */
    take: <E>(work: (job: Job, attempt: number) => Effect.Effect<void, E>) =>
      Effect.scoped(
        Effect.flatMap(logging(queue.take(taking)), ({ element, attempts }) => work(element as Job, attempts)),
      ),

    /** Only an offer makes the queue look before its next poll. This one is never due, and is stored once. */
    wake: queue.offer({ name, id: "wake", element: null, isCustomId: true, delay: Duration.days(20_000) }),

    cleanup: queue.cleanup({ timeToLive: KEPT, failedTimeToLive: KEPT }),
  }
})
