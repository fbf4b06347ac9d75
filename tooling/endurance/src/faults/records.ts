// Sets the audit against the ledger of effects, and against what clients were told.
import { type AuditReader, type AuditReaderOptions, type AuditRecord, openAuditReader } from "@bulkhead-mcp/audit"
import type { Ground } from "../harness/stack.ts"
import { type Entry, readLedger } from "../orders/index.ts"

export type AuditPlace = Pick<AuditReaderOptions, "directory" | "sink">

export interface Reconciled {
  readonly records: number
  readonly findings: number
  /** Effects whose intent is not on record. */
  readonly unrecorded: number
  /** Calls that were answered, and whose end is not on record. */
  readonly missing: number
}

/** Each read and each order carries a name of its own. */
function namesIn(records: readonly AuditRecord[]): Set<unknown> {
  const args = records.map((record) => (record.arguments ?? {}) as { order?: string; query?: string })
  return new Set(args.map(({ order, query }) => order ?? query))
}

async function allRecords(reader: AuditReader, cursor?: string): Promise<readonly AuditRecord[]> {
  const { records, next } = await reader.query({ limit: 100_000, cursor })
  return next ? records.concat(await allRecords(reader, next)) : records
}

/** Effects are read first, so it also holds while the servers run: an intent must be there before its effect. */
export async function reconcile(
  { store, settings }: Ground,
  place: AuditPlace,
  answered: readonly string[],
): Promise<Reconciled> {
  const committed = await store.query<Pick<Entry, "order">>`SELECT name AS "order" FROM effects`
  const effects = [...readLedger(settings.ledger), ...committed]
  const reader = await openAuditReader({ ...place, keys: [settings.key] })
  const [records, { findingCount }] = await Promise.all([allRecords(reader), reader.verify()]).finally(reader.close)

  const intended = namesIn(records.filter(({ type }) => type === "intent"))
  const ended = namesIn(records.filter(({ type, outcome }) => type === "call" && /^(ok|task)$/.test(outcome ?? "")))
  return {
    records: records.length,
    findings: findingCount,
    unrecorded: effects.filter(({ order }) => !intended.has(order)).length,
    missing: answered.filter((name) => !ended.has(name)).length,
  }
}
