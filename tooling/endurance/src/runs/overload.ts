import { setTimeout as sleep } from "node:timers/promises"
import type { NodeChild } from "@bulkhead-mcp/services"
import { type Answer, succeeded } from "../harness/client.ts"
import { offer, percentile } from "../harness/load.ts"
import { type Criterion, mebibytes, type Report, type RunOptions, rounded } from "../harness/report.ts"
import { type Stack, startReplica, startStack } from "../harness/stack.ts"
import { vitalsOf } from "../harness/vitals.ts"

interface Case {
  readonly tool: string
  readonly ms: number
  /** Changes to the replica's settings. */
  readonly settings?: object
  readonly mostRecoveryS: number
}

/** The tools are dear enough for a load of ten times their capacity to fit on the same machine. */
export const CASES: Readonly<Record<string, Case>> = {
  // The server cannot tell a queue from a slow tool, so all of its places fill, and have to empty.
  "waits for a pool": { tool: "pooled", ms: 40, mostRecoveryS: 60 },
  "waits, with a cap": { tool: "pooled", ms: 40, settings: { pooledAtOnce: 16 }, mostRecoveryS: 5 },
  "burns the processor": { tool: "burn", ms: 20, mostRecoveryS: 5 },
}

const TIMES = 10
const CALLERS = 500
const MEASURING_CALLERS = 8

export interface OverloadOptions extends RunOptions {
  readonly cases?: Readonly<Record<string, Case>>
}

type Send = (index: number) => Promise<Answer>

/** Calls a second when each caller waits for its answer. */
async function capacityOf(send: Send, forMs: number): Promise<number> {
  const began = performance.now()
  let [sent, done] = [0, 0]
  async function caller() {
    while (performance.now() - began < forMs) if (succeeded(await send(sent++))) done++
  }
  await Promise.all(Array.from({ length: MEASURING_CALLERS }, caller))
  return (done * 1000) / (performance.now() - began)
}

/** Seconds until five calls in a row are served within a second each. */
async function recoveryOf(send: Send): Promise<number> {
  const began = performance.now()
  let well = began
  for (let index = 0, good = 0; good < 5 && well - began < 180_000; index++) {
    const answer = await send(index)
    good = succeeded(answer) && answer.ms < 1000 ? good + 1 : 0
    if (good > 0) continue
    await sleep(50)
    well = performance.now()
  }
  return (well - began) / 1000
}

const isRefusal = ({ error }: Answer) => error?.code === -31503 || error?.code === -31429
const msAt = (answers: readonly Answer[], share: number) =>
  rounded(
    percentile(
      answers.map(({ ms }) => ms),
      share,
    ),
  )

async function flood({ client, replicas, token }: Stack, { tool, ms }: Case, forMs: number) {
  const replica = replicas[0] as NodeChild
  const tokens = await Promise.all(Array.from({ length: CALLERS }, (_, index) => token(`caller-${index}`)))
  const send: Send = (index) => client.call(tool, { ms }, { token: tokens[index % CALLERS] })
  await capacityOf(send, forMs / 20)
  const capacity = await capacityOf(send, forMs / 6)
  const before = await vitalsOf(replica)

  const answers: (Answer & { readonly late: boolean })[] = []
  const began = performance.now()
  let servedInTime = 0
  const stop = AbortSignal.timeout(forMs)
  const load = offer(capacity * TIMES, stop, async (index) => {
    const late = performance.now() - began > forMs / 2
    const answer = await send(index)
    answers.push({ ...answer, late })
    if (succeeded(answer) && !stop.aborted) servedInTime++
  })
  await sleep(forMs)
  const [recoveryS, full, offered] = await Promise.all([recoveryOf(send), vitalsOf(replica), load])
  const after = await vitalsOf(replica)

  const served = answers.filter(succeeded)
  const refused = answers.filter(isRefusal)
  const refusedLate = refused.filter(({ late }) => late)
  const failed = answers.filter((answer) => !succeeded(answer) && !isRefusal(answer))
  const figures = {
    "capacity, a second": rounded(capacity),
    "offered, a second": rounded((offered * 1000) / forMs),
    "served, % of capacity": rounded((servedInTime * 100_000) / forMs / capacity),
    served: served.length,
    refused: refused.length,
    neither: failed.length,
    "served, median ms": msAt(served, 0.5),
    "refused, median ms": msAt(refused, 0.5),
    "refused, p99 ms": msAt(refused, 0.99),
    "refused in the second half, p99 ms": msAt(refusedLate, 0.99),
    "heap added, MiB": mebibytes(full.heapBytes - before.heapBytes),
    "heap left, MiB": mebibytes(after.heapBytes - before.heapBytes),
    "peak resident, MiB": mebibytes(after.peakBytes),
    "recovery, s": rounded(recoveryS),
  }
  return { figures, example: failed[0] }
}

export async function overload({ minutes = 0.5, cases = CASES }: OverloadOptions): Promise<Report> {
  const forMs = Math.ceil(minutes * 60_000)
  const rows: Record<string, Record<string, number>> = {}
  const criteria: Criterion[] = []
  const notes: string[] = []
  for (const [name, each] of Object.entries(cases)) {
    const stack = await startStack({ replicas: 1, start: (ground) => startReplica(ground, each.settings) })
    const { figures, example } = await flood(stack, each, forMs).finally(stack.close)
    for (const [figure, value] of Object.entries(figures)) rows[figure] = { ...rows[figure], [name]: value }
    if (example) notes.push(`${name}: ${JSON.stringify(example).slice(0, 300)}`)
    const judge = (figure: keyof typeof figures, bound: object) =>
      criteria.push({ name: `${name}: ${figure}`, value: figures[figure], ...bound })
    judge("refused", { least: 1 })
    judge("neither", { most: 0 })
    judge("refused in the second half, p99 ms", { most: 1000 })
    judge("served, % of capacity", { least: 50 })
    judge("heap added, MiB", { most: 256 })
    judge("recovery, s", { most: each.mostRecoveryS })
  }
  const method = `One replica behind nginx is offered ${TIMES} times its measured capacity for ${forMs / 1000} s, by ${CALLERS} callers who do not wait for answers.`
  return { method, tables: { Figures: rows }, criteria, notes }
}
