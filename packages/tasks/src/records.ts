// The table of tasks as their owners see it. A worker's fenced writes are in claims.ts.
import { randomBytes } from "node:crypto"
import {
  cut,
  defineHandle,
  digest,
  type InputRequest,
  type JsonObject,
  type Keyring,
  parseResult,
  type Unavailable,
  type WireError,
} from "@bulkhead-mcp/core"
import { batched, type Store } from "@bulkhead-mcp/store"
import * as Effect from "effect/Effect"
import { type Input, outstanding, withResponses } from "./input.ts"
import { MIGRATIONS } from "./schema.ts"
import { openSignals } from "./signals.ts"

export type Status = "working" | "input_required" | "completed" | "failed" | "cancelled"

/** A task as `tasks/get` gives it. */
export type TaskView = {
  readonly taskId: string
  readonly status: Status
  readonly statusMessage?: string | undefined
  readonly createdAt: string
  readonly lastUpdatedAt: string
  readonly ttlMs: number | null
  readonly pollIntervalMs?: number | undefined
  readonly inputRequests?: Readonly<Record<string, InputRequest>> | undefined
  readonly result?: JsonObject | undefined
  readonly error?: WireError | undefined
}

export interface Ending {
  readonly status: "completed" | "failed" | "cancelled"
  readonly message?: string | undefined
  /** JSON of `{ result }` or `{ error }`. */
  readonly outcome?: string | undefined
}

export interface Row {
  readonly id: string
  readonly owner: string
  readonly tenant: string
  readonly tool: string
  readonly status: Status
  readonly revision: number
  readonly poll_ms: number | null
  readonly created_at: number
  readonly updated_at: number
  readonly expires_at: number
  readonly message: string | null
  readonly outcome: string | null
  readonly input: string | null
}

type Stored = Row & { readonly server: string }

export interface Expired extends Pick<Row, "id" | "tenant" | "tool"> {
  readonly request: string | null
}

export const NEVER = Number.MAX_SAFE_INTEGER
const SWEPT_ROWS = 500
const LONGEST_MESSAGE = 1000

const stored = defineHandle<unknown>({ purpose: "task", ttlMs: Infinity })

export const newTaskId = (): string => randomBytes(16).toString("hex")
export const isTaskId = (text: unknown): text is string => typeof text === "string" && /^[0-9a-f]{32}$/.test(text)
export const hasEnded = ({ status }: { readonly status: Status }): boolean =>
  status !== "working" && status !== "input_required"

/** As JSON, because PostgreSQL's text cannot hold every character. */
export const storedMessage = (message: string | undefined): string | null =>
  message === undefined ? null : JSON.stringify(cut(message, LONGEST_MESSAGE))

export type Records = Effect.Success<ReturnType<typeof openRecords>>

export const openRecords = Effect.fnUntraced(function* (store: Store, keys: Keyring, serverName: string) {
  yield* store.migrate("tasks", MIGRATIONS)
  const { sql, guard } = store
  const server = digest(serverName).slice(0, 16)
  const signals = yield* openSignals(store.bus, server, (ids) =>
    Effect.map(
      guard(sql<{ id: string; revision: number; runs: number }>`SELECT id, revision, runs FROM bulkhead_tasks
        WHERE id IN ${sql.in(ids)} AND expires_at > ${Date.now()}`),
      (rows) => rows.map(({ id, revision, runs }) => [id, `${revision} ${runs}`] as const),
    ),
  )
  const columns = sql.literal(
    "id, owner, tenant, tool, status, revision, poll_ms, created_at, updated_at, expires_at, message, outcome, input",
  )

  /** Bound to its task and its place there, so that no value can be moved to another. */
  const seal = (id: string, place: string, value: unknown) =>
    keys.seal(stored, { issuer: server, subject: id }, value, place)
  const open = <T>(id: string, place: string, sealed: string) =>
    keys.open(stored, { issuer: server, subject: id }, sealed, place) as T

  const ifLive = (row: Stored | undefined): Row | undefined =>
    row?.server === server && row.expires_at > Date.now() ? row : undefined

  const find = (id: string): Effect.Effect<Row | undefined, Unavailable> =>
    isTaskId(id)
      ? Effect.map(guard(sql<Stored>`SELECT server, ${columns} FROM bulkhead_tasks WHERE id = ${id}`), ([row]) =>
          ifLive(row),
        )
      : Effect.undefined

  /** For those who wait, whose tasks start and end together. A list as one value keeps it one prepared statement. */
  const findWithOthers = yield* batched((ids: readonly string[]) => {
    const listed =
      store.dialect === "sqlite"
        ? sql`IN (SELECT value FROM json_each(${JSON.stringify(ids)}))`
        : sql`= ANY (${ids}::text[])`
    return Effect.map(guard(sql<Stored>`SELECT server, ${columns} FROM bulkhead_tasks WHERE id ${listed}`), (rows) =>
      ids.map((id) => ifLive(rows.find((row) => row.id === id))),
    )
  })

  const forgetSteps = (ids: readonly string[]) => sql`DELETE FROM bulkhead_task_steps WHERE task_id IN ${sql.in(ids)}`

  return {
    store,
    server,
    signals,
    columns,
    seal,
    open,
    find,
    forgetSteps,

    view(row: Row): TaskView {
      const asking = row.status === "input_required" && row.input
      return {
        taskId: row.id,
        status: row.status,
        ...(row.message && { statusMessage: JSON.parse(row.message) }),
        createdAt: new Date(row.created_at).toISOString(),
        lastUpdatedAt: new Date(row.updated_at).toISOString(),
        ttlMs: row.expires_at === NEVER ? null : row.expires_at - row.created_at,
        ...(row.poll_ms !== null && { pollIntervalMs: row.poll_ms }),
        ...(asking && { inputRequests: outstanding(open<Input>(row.id, "input", asking)) }),
        ...(row.outcome && (parseResult(row.outcome) as object)),
      }
    },

    /** Ends a task whoever has it, which voids a worker's claim. False if it had ended already. */
    end: Effect.fnUntraced(function* (id: string, { status, message, outcome }: Ending) {
      const ending = sql`UPDATE bulkhead_tasks
        SET status = ${status}, message = ${storedMessage(message)}, outcome = ${outcome ?? null}, stage = NULL,
          claim = NULL, input = NULL, request = NULL, revision = revision + 1, updated_at = ${Date.now()}
        WHERE id = ${id} AND stage IS NOT NULL RETURNING id`
      if ((yield* guard(ending)).length === 0) return false
      signals.changed(id)
      // Whatever stays behind goes when the task expires.
      yield* Effect.ignore(guard(forgetSteps([id])))
      return true
    }),

    /** Stores answers. True if they were the last that the task waited for; it has then moved to `stage`. */
    answer: Effect.fnUntraced(function* (first: Row, responses: JsonObject, stage: "held" | "parked") {
      for (let row: Row | undefined = first; row?.status === "input_required"; row = yield* find(first.id)) {
        const before = open<Input>(row.id, "input", row.input as string)
        const input = withResponses(before, responses)
        if (input === before) break
        const ready = input.asked.every(({ response }) => response)
        const changed = yield* guard(sql`UPDATE bulkhead_tasks
          SET input = ${seal(row.id, "input", input)}, status = ${ready ? "working" : "input_required"},
            stage = ${ready ? stage : "parked"}, revision = revision + 1, updated_at = ${Date.now()}
          WHERE id = ${row.id} AND revision = ${row.revision} RETURNING id`)
        if (changed.length === 0) continue
        signals.changed(row.id)
        return ready
      }
      return false
    }),

    /** Reads a task again at each change until `enough` holds, it is gone, or `patience` ends. */
    until: (id: string, enough: (row: Row) => boolean, patience: Effect.Effect<unknown>) =>
      Effect.suspend(() => {
        let change = Promise.withResolvers<void>()
        const stop = signals.watch(id, () => change.resolve())
        const follow = Effect.gen(function* () {
          while (true) {
            change = Promise.withResolvers()
            const row = isTaskId(id) ? yield* findWithOthers(id) : undefined
            if (!row || enough(row)) return row
            yield* Effect.promise(() => change.promise)
          }
        })
        return Effect.ensuring(
          Effect.raceFirst(
            follow,
            Effect.flatMap(patience, () => find(id)),
          ),
          Effect.sync(stop),
        )
      }),

    /** Removes expired tasks, and tells `onUnfinished` of each that had not ended. */
    sweep: Effect.fnUntraced(function* (onUnfinished: (task: Expired) => void) {
      while (true) {
        const due = yield* guard(sql<{ id: string }>`SELECT id FROM bulkhead_tasks
          WHERE server = ${server} AND expires_at <= ${Date.now()} ORDER BY expires_at LIMIT ${SWEPT_ROWS}`)
        if (due.length === 0) return
        const ids = due.map(({ id }) => id)
        const removal = sql<Expired & { stage: string | null }>`DELETE FROM bulkhead_tasks
          WHERE id IN ${sql.in(ids)} RETURNING id, tenant, tool, stage, request`
        for (const task of yield* guard(sql.withTransaction(Effect.tap(removal, forgetSteps(ids))))) {
          if (task.stage === null) continue
          signals.changed(task.id)
          onUnfinished(task)
        }
        yield* Effect.sleep(1)
      }
    }),
  }
})
