// The table of keys. All times are the database's, so replicas need not agree on the clock.
import type { StartupError, Unavailable } from "@bulkhead-mcp/core"
import { batched, type Migration, type Store } from "@bulkhead-mcp/store"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"

const MIGRATIONS: readonly Migration[] = [
  ({ dialect }) => [
    `CREATE TABLE bulkhead_idempotency (
      id TEXT ${dialect === "postgres" ? 'COLLATE "C"' : ""} PRIMARY KEY,
      fingerprint TEXT NOT NULL,
      token TEXT NOT NULL,
      outcome TEXT,
      started_at BIGINT NOT NULL,
      lease_until BIGINT NOT NULL,
      expires_at BIGINT NOT NULL
    )`,
    "CREATE INDEX bulkhead_idempotency_expiry ON bulkhead_idempotency (expires_at)",
  ],
]

/** One try at a write. */
export interface Claim {
  /** A digest of server, principal, tool and key. */
  readonly id: string
  /** A digest of the arguments. */
  readonly fingerprint: string
  /** Random. Only the holder of a row's token can change it before it expires. */
  readonly token: string
}

/** The state that a claim's row should have. Taking, renewing, finishing and freeing a key are all this one write. */
export interface Wanted extends Claim {
  /** JSON. Once it is set, the row is final. */
  readonly outcome: string | null
  /** From now. A row with no outcome and no lease is a call that was cut off. */
  readonly leaseMs: number
  /** From now. With 0 the key is free. A reserved key is kept only as long as its lease. */
  readonly keepMs: number
  /** Nothing acts on this state before a later commit that is synced, which makes this one durable too. */
  readonly provisional?: boolean
}

export interface Stored extends Claim {
  readonly outcome: string | null
  readonly startedAt: number
  /** `null` once its holder has let go. */
  readonly leaseLeftMs: number | null
}

export interface Ledger {
  readonly store: Store
  /** False if the key is another claim's. Concurrent puts share one statement, and so one commit. */
  put(wanted: Wanted): Effect.Effect<boolean, Unavailable>
  read(id: string): Effect.Effect<Stored | undefined, Unavailable>
  /** Frees the key of a call that was cut off, unless that call has come back. */
  evict(claim: Claim): Effect.Effect<unknown, Unavailable>
  /** Records an outcome at once, in the running transaction if there is one. False if the claim was evicted. */
  record(claim: Claim, outcome: string, keepMs?: number): Effect.Effect<boolean, Unavailable>
}

const lengthOf = ({ outcome }: Wanted) => outcome?.length ?? 0

export const openLedger = Effect.fnUntraced(function* (
  store: Store,
): Effect.fn.Return<Ledger, StartupError, Scope.Scope> {
  const { sql, now, guard, dialect } = store
  /** Adds a setting for the rest of the transaction to a RETURNING clause. */
  const setting = (name: string, value: string) =>
    sql.literal(dialect === "postgres" ? `, set_config('${name}', '${value}', true)` : "")
  const unsynced = setting("synchronous_commit", "off")
  // Repeats wait for the row's lock, so PostgreSQL must take it from a replica that freezes before its commit.
  const impatient = setting("idle_in_transaction_session_timeout", "10s")

  function write(batch: readonly Wanted[]) {
    // A statement may touch a row only once, so the last state of each is the one written.
    const latest = [...new Map(batch.map((wanted) => [wanted.id, wanted])).values()]
    // In one order on every replica, or two batches could each wait for a row that the other has locked.
    const sorted = latest.sort((a, b) => (a.id < b.id ? -1 : 1))
    // The longest outcome is a value of its own, which spares it being escaped here and parsed there.
    const longest = sorted.reduce((most, each) => (lengthOf(each) > lengthOf(most) ? each : most))
    const json = JSON.stringify(
      sorted.map((w) => [w.id, w.fingerprint, w.token, w === longest ? null : w.outcome, w.leaseMs, w.keepMs]),
    )
    const rows = dialect === "sqlite" ? sql`json_each(${json})` : sql`jsonb_array_elements(${json}::text::jsonb)`
    // A renewal never shortens a row's life: one that comes late must not turn a taken key back into a reserved one.
    const upsert = sql<{ id: string }>`
      INSERT INTO bulkhead_idempotency AS kept (id, fingerprint, token, outcome, started_at, lease_until, expires_at)
      SELECT value->>0, value->>1, value->>2,
        CASE WHEN value->>0 = ${longest.id} THEN CAST(${longest.outcome} AS TEXT) ELSE value->>3 END, ${now},
        coalesce(${now} + nullif(CAST(value->>4 AS BIGINT), 0), 0), ${now} + CAST(value->>5 AS BIGINT)
      FROM ${rows} WHERE true
      ON CONFLICT (id) DO UPDATE SET
        fingerprint = excluded.fingerprint, token = excluded.token, outcome = excluded.outcome,
        started_at = CASE WHEN kept.token = excluded.token THEN kept.started_at ELSE excluded.started_at END,
        lease_until = excluded.lease_until,
        expires_at = CASE WHEN kept.token = excluded.token AND excluded.lease_until > excluded.started_at
          AND kept.expires_at > excluded.expires_at THEN kept.expires_at ELSE excluded.expires_at END
      WHERE (kept.token = excluded.token AND kept.outcome IS NULL) OR kept.expires_at <= excluded.started_at
      RETURNING id${batch.every(({ provisional }) => provisional) ? unsynced : sql.literal("")}`
    return Effect.map(guard(upsert), (written) => {
      const accepted = new Set(written.map(({ id }) => id))
      return batch.map(({ id }) => accepted.has(id))
    })
  }

  yield* store.migrate("idempotency", MIGRATIONS)
  store.expire({ table: "bulkhead_idempotency" })
  return {
    store,
    put: yield* batched(write, { items: 500, charactersOf: lengthOf }),
    read: (id) =>
      Effect.map(
        guard(sql<Stored>`
          SELECT id, fingerprint, token, outcome, started_at AS "startedAt", nullif(lease_until, 0) - ${now} AS "leaseLeftMs"
          FROM bulkhead_idempotency WHERE id = ${id} AND expires_at > ${now}`),
        ([row]) => row,
      ),
    evict: ({ id, token }) =>
      guard(sql`DELETE FROM bulkhead_idempotency
        WHERE id = ${id} AND token = ${token} AND outcome IS NULL AND lease_until <= ${now}`),
    record: ({ id, token }, outcome, keepMs) =>
      Effect.map(
        guard(sql`UPDATE bulkhead_idempotency SET outcome = ${outcome},
          expires_at = ${keepMs === undefined ? sql`expires_at` : sql`${now} + CAST(${keepMs} AS BIGINT)`}
          WHERE id = ${id} AND token = ${token} AND outcome IS NULL RETURNING id${impatient}`),
        (rows) => rows.length === 1,
      ),
  }
})
