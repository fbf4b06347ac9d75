import { setTimeout as sleep } from "node:timers/promises"

const TICK_MS = 5

/**
 * Starts `act` at a steady rate until `stop` aborts, however slowly the earlier ones end, and then waits for them all.
 * Resolves to how many it started.
 */
export async function offer(
  perSecond: number,
  stop: AbortSignal,
  act: (index: number) => Promise<unknown>,
): Promise<number> {
  const open = new Set<Promise<unknown>>()
  const began = performance.now()
  let started = 0
  while (!stop.aborted) {
    const due = ((performance.now() - began) * perSecond) / 1000
    while (started < due) {
      const acting = act(started++).finally(() => open.delete(acting))
      open.add(acting)
    }
    await sleep(TICK_MS)
  }
  await Promise.all(open)
  return started
}

/** `share` is from 0 to 1. Gives 0 for no values. */
export const percentile = (values: readonly number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? 0
