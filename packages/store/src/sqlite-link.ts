import { randomUUID } from "node:crypto"
import { DatabaseSync } from "node:sqlite"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type { Link, Receiver, Settings } from "./driver.ts"

const POLL_MS = 10
const KEPT_BATCHES = 4096

const SCHEMA = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  CREATE TABLE IF NOT EXISTS batches_v1 (id INTEGER PRIMARY KEY, origin TEXT NOT NULL, body TEXT NOT NULL);`

/** A ring of recent batches in a file of its own, so that a message waits for neither a sync nor a transaction. */
export const sqliteLink = Effect.fnUntraced(function* (file: string, { onError }: Settings, receiver: Receiver) {
  const database = yield* Effect.acquireRelease(
    Effect.sync(() => new DatabaseSync(file, { timeout: 100 })),
    (open) => Effect.sync(() => open.close()),
  )
  // The switch to WAL does not wait for a process that is making it too.
  yield* Effect.retry(
    Effect.try(() => database.exec(SCHEMA)),
    { times: 50, schedule: Schedule.spaced(20) },
  )
  const insert = database.prepare("INSERT INTO batches_v1 (origin, body) VALUES (?, ?)")
  const trim = database.prepare("DELETE FROM batches_v1 WHERE id <= ?")
  const newest = database.prepare("SELECT coalesce(max(id), 0) AS id FROM batches_v1")
  const after = database.prepare("SELECT id, origin, body FROM batches_v1 WHERE id > ? ORDER BY id")
  const origin = randomUUID()
  let timer: NodeJS.Timeout | undefined
  let seen: number | undefined
  let failing = false

  function poll() {
    try {
      seen ??= Number(newest.get()?.id)
      for (const batch of after.all(seen) as { id: number; origin: string; body: string }[]) {
        if (batch.id !== seen + 1) receiver.lost()
        seen = batch.id
        if (batch.origin !== origin) receiver.receive(batch.body)
      }
      failing = false
    } catch (error) {
      if (!failing) onError("The store's bus cannot be read.", error)
      failing = true
    }
  }

  const link = {
    send: (text: string) =>
      Effect.try(() => {
        const id = Number(insert.run(origin, text).lastInsertRowid)
        if (id % 256 === 0) trim.run(id - KEPT_BATCHES)
      }),
    wanted(wanted: boolean) {
      clearInterval(timer)
      if (!wanted) return
      seen = undefined
      timer = setInterval(poll, POLL_MS).unref()
      poll()
    },
  } satisfies Link
  yield* Effect.addFinalizer(() => Effect.sync(() => link.wanted(false)))
  return link
})
