import type * as Effect from "effect/Effect"
import type { SqlClient } from "effect/sql/SqlClient"
import type { SqlError } from "effect/sql/SqlError"
import type { Compiler } from "effect/sql/Statement"
import type { ColumnTypes, StoreOptions } from "./types.ts"

export type Settings = { readonly [Key in keyof StoreOptions]-?: NonNullable<StoreOptions[Key]> }

/** Where a link delivers what other processes sent. */
export interface Receiver {
  receive(text: string): void
  /** Something may have been missed. */
  lost(): void
}

/** Carries text to the other processes that have the store open. */
export interface Link {
  send(text: string): Effect.Effect<unknown, unknown>
  /** Whether anyone in this process is subscribed. A link that has to poll rests meanwhile. */
  wanted?(wanted: boolean): void
  /** Absent where the database cannot go away. */
  readonly sinceOutageMs?: () => number
}

/** All that differs between the databases. */
export interface Driver {
  readonly sql: SqlClient
  /** Absent where a transaction can choose that for itself. */
  readonly unsyncedSql?: SqlClient
  readonly compiler: Compiler
  readonly types: ColumnTypes
  /** SQL for the time in milliseconds. */
  readonly now: string
  /** Inside a transaction, keeps other processes from migrating until it ends. */
  readonly lockSchema: Effect.Effect<unknown, SqlError>
  readonly link: Link
}
