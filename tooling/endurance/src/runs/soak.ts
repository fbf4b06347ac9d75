import { setTimeout as sleep } from "node:timers/promises"
import type { Store } from "@bulkhead-mcp/store"
import { criteriaOf, openBooks } from "../harness/books.ts"
import { offer, percentile } from "../harness/load.ts"
import { createMix, type Mix } from "../harness/mix.ts"
import { mebibytes, type Report, type RunOptions, rounded } from "../harness/report.ts"
import { type Stack, startReplica, startStack } from "../harness/stack.ts"
import { type Vitals, vitalsOf } from "../harness/vitals.ts"
import { endsOf, type Series, staysFlat } from "./flat.ts"

const ACTS_PER_SECOND = 250
const RETAIN_MS = 60_000
/** So that the cache is full within the warm-up. */
const CACHED_TOKENS = 1000
/** Rows are kept for a minute and swept once a minute, and PostgreSQL's vacuum then comes once a minute. */
const WARM_UP_MS = 5 * 60_000
/** It shares no factor with the minute of the sweeps, so that samples fall on all parts of their saw-tooth. */
const SAMPLE_MS = 7000
/** An audit is kept for a day at least, so what must be flat is how much it grows by. */
const AUDIT_TABLE = "bulkhead_audit_blocks"

interface Table {
  readonly name: string
  readonly rows: number
  readonly bytes: number
}

interface Sample {
  readonly replicas: readonly Vitals[]
  readonly tables: readonly Table[]
  readonly acts: number
}

async function tablesOf({ query, sql }: Store): Promise<Table[]> {
  const sizes = await query<Omit<Table, "rows">>`SELECT relname::text AS name, pg_total_relation_size(relid) AS bytes
    FROM pg_stat_user_tables WHERE relname <> 'effects' ORDER BY relname`
  const count = async (name: string) => (await query<Table>`SELECT count(*) AS rows FROM ${sql(name)}`)[0]?.rows ?? 0
  return Promise.all(sizes.map(async (table) => ({ ...table, rows: await count(table.name) })))
}

async function sample({ replicas, store }: Stack, { counts }: Mix): Promise<Sample> {
  const vitals: Vitals[] = []
  // One by one, because a replica stands still while it collects.
  for (const replica of replicas) vitals.push(await vitalsOf(replica))
  const acts = Object.values(counts).reduce((sum, { sent }) => sum + sent, 0)
  return { replicas: vitals, tables: await tablesOf(store), acts }
}

function seriesOf(samples: readonly Sample[]): Series[] {
  const { replicas, tables } = samples.at(-1) as Sample
  const ofReplicas = replicas.flatMap((_, index): Series[] => {
    const of = (read: (vitals: Vitals) => number) => samples.map((each) => read(each.replicas[index] as Vitals))
    const name = `replica ${index + 1}`
    return [
      { name: `${name} heap, MiB`, values: of((each) => mebibytes(each.heapBytes)), share: 0.03, slack: 1 },
      { name: `${name} resident, MiB`, values: of((each) => mebibytes(each.residentBytes)), share: 0.1, slack: 0 },
      { name: `${name} descriptors`, values: of((each) => each.descriptors), share: 0.1, slack: 20 },
    ]
  })
  const ofTables = tables.flatMap(({ name }): Series[] => {
    const of = (figure: "rows" | "bytes") =>
      samples.map((each) => each.tables.find((table) => table.name === name)?.[figure] ?? 0)
    if (name !== AUDIT_TABLE) {
      return [
        { name: `${name} rows`, values: of("rows"), share: 0.15, slack: 50 },
        { name: `${name} KiB`, values: of("bytes").map((bytes) => bytes / 1024), share: 0.25, slack: 256 },
      ]
    }
    const steps = (values: number[]) => values.slice(1).map((value, at) => value - (values[at] as number))
    const acts = steps(samples.map((each) => each.acts))
    const values = steps(of("bytes")).map((bytes, at) => bytes / (acts[at] as number))
    return [{ name: `${name} bytes added by an act`, values, share: 0.15, slack: 0 }]
  })
  return [...ofReplicas, ...ofTables]
}

export interface SoakOptions extends RunOptions {
  readonly perSecond?: number
}

export async function soak({ minutes = 20, perSecond = ACTS_PER_SECOND }: SoakOptions): Promise<Report> {
  const runMs = minutes * 60_000
  const warmUpMs = Math.min(WARM_UP_MS, runMs / 2)
  const stack = await startStack({
    retainMs: RETAIN_MS,
    start: (ground) => startReplica(ground, { cachedTokens: CACHED_TOKENS }),
  })
  try {
    const books = await openBooks(stack)
    const mix = createMix(stack, books)
    const stop = AbortSignal.timeout(Math.ceil(runMs))
    const load = offer(perSecond, stop, mix.act)
    await sleep(warmUpMs)
    const began = performance.now()
    const samples = [await sample(stack, mix)]
    while (!stop.aborted) {
      await sleep(Math.min(SAMPLE_MS, runMs / 12))
      if (!stop.aborted || samples.length === 1) samples.push(await sample(stack, mix))
    }
    const cpuMs = (at: number) => (samples.at(at) as Sample).replicas.reduce((sum, each) => sum + each.cpuMs, 0)
    const cores = ((cpuMs(-1) - cpuMs(0)) / (performance.now() - began)).toFixed(2)
    const acts = await load
    const balance = await books.balance()

    const series = seriesOf(samples)
    const counts = Object.entries(mix.counts)
    const timed = counts.map(([name, { sent, wrong, ms }]) => [
      name,
      { sent, wrong, "median ms": rounded(percentile(ms, 0.5)), "p99 ms": rounded(percentile(ms, 0.99)) },
    ])
    const settled = warmUpMs === WARM_UP_MS
    return {
      method:
        `${acts} acts in ${minutes} minutes, ${perSecond} a second, on three replicas whose main threads took ${cores} cores. ` +
        `Keys, approvals and tasks are kept for ${RETAIN_MS / 1000} s, and ${CACHED_TOKENS} tokens are cached. ` +
        (settled
          ? `Growth is from the first to the last third of ${samples.length} samples after a warm-up of 5 minutes.`
          : "Growth is shown but not judged: that takes a run of 10 minutes."),
      tables: {
        Acts: Object.fromEntries(timed),
        Orders: balance.counts,
        Levels: Object.fromEntries(series.map(({ name, values }) => [name, endsOf(values)])),
      },
      notes: [
        ...counts.flatMap(([name, { firstWrong }]) => (firstWrong ? `${name}: ${firstWrong}` : [])),
        ...balance.faults.slice(0, 10),
      ],
      criteria: [
        { name: "wrong answers", value: counts.reduce((sum, [, { wrong }]) => sum + wrong, 0), most: 0 },
        ...criteriaOf(balance),
        ...(settled ? series.map(staysFlat) : []),
      ],
    }
  } finally {
    await stack.close()
  }
}
