import type { Kind, Outcome } from "./client.ts"
import type { Entry } from "./ledger.ts"

export interface Counts {
  sent: number
  /** Had to be sent again at least once. */
  resent: number
  done: number
  unknown: number
  /** Of the unknown ones, those that had taken effect. */
  unknownButDone: number
  doubled: number
  lost: number
  failed: number
}

export interface Tally {
  readonly counts: Partial<Record<Kind, Counts>>
  /** A line for each broken promise. */
  readonly faults: string[]
}

/** A repeatable step may run again, but only under its one key and only until the next step has begun. */
const stepsWentBack = (entries: readonly Entry[]) => {
  const actions = entries.map(({ action }) => action).join(" ")
  const keys = new Set(entries.map(({ action, receipt }) => action + receipt))
  return /write.*reserve|notify.*write/.test(actions) || keys.size > new Set(actions.split(" ")).size
}

/** Sets what clients were told against what happened. */
export function tally(outcomes: readonly Outcome[], ledger: readonly Entry[]): Tally {
  const byOrder = Map.groupBy(ledger, ({ order }) => order)
  const result: Tally = { counts: {}, faults: [] }
  for (const { order, end, detail, resends } of outcomes) {
    const counts = result.counts[order.kind] ?? {
      sent: 0,
      resent: 0,
      done: 0,
      unknown: 0,
      unknownButDone: 0,
      doubled: 0,
      lost: 0,
      failed: 0,
    }
    result.counts[order.kind] = counts
    const entries = byOrder.get(order.name) ?? []
    const writes = entries.filter(({ action }) => action === "write")
    const fault = (what: string) => result.faults.push(`${order.kind} ${order.name} ${what}`)

    const complete = order.kind !== "task" || new Set(entries.map(({ action }) => action)).size === 3
    const judged = end === "done" && !(complete && writes.some(({ receipt }) => receipt === detail)) ? "lost" : end
    counts.sent++
    counts[judged]++
    if (resends > 0) counts.resent++
    if (end === "unknown" && writes.length > 0) counts.unknownButDone++
    if (writes.length > 1 || stepsWentBack(entries)) {
      counts.doubled++
      fault("was doubled")
    }
    if (judged === "lost" || judged === "failed") fault(`${judged === "lost" ? "was lost" : "failed"}: ${detail}`)
    if (end === "unknown" && (order.kind === "transactional" || order.kind === "lookup")) fault("ended as unknown")
  }
  return result
}
