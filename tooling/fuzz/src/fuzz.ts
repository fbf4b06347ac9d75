import { once } from "node:events"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { inspect } from "node:util"
import { Worker } from "node:worker_threads"

/** Each target's file in `targets/`. */
export const TARGETS: Readonly<Record<string, string>> = {
  messages: "messages",
  lines: "streams",
  events: "streams",
  handles: "handles",
  redaction: "redaction",
  audit: "files",
  lock: "files",
  config: "files",
  check: "documents",
  hosts: "documents",
  openapi: "documents",
  http: "http",
}

const HEAP_MB = 256

export interface Run {
  readonly target: string
  readonly seed: number
  readonly from?: number
  readonly cases?: number
  readonly seconds?: number
  /** The address of the module that exports the target. */
  readonly module?: string
  readonly hangMs?: number
}

export interface Job extends Required<Omit<Run, "hangMs">> {
  readonly folder: string
  /** The case that is running, which outlives a thread that dies. */
  readonly progress: Int32Array
}

export interface Tally {
  cases: number
  accepted: number
  slowestMs: number
}

/** Rejects at the first case that fails, hangs or exhausts the heap. */
export async function fuzz({ hangMs = 30_000, ...run }: Run): Promise<Tally> {
  const { target, seed } = run
  const folder = mkdtempSync(join(tmpdir(), "fuzz-"))
  const progress = new Int32Array(new SharedArrayBuffer(4)).fill(-1)
  const module = new URL(`targets/${TARGETS[target]}.ts`, import.meta.url).href
  const job: Job = { from: 0, cases: Infinity, seconds: Infinity, module, ...run, folder, progress }
  const worker = new Worker(new URL("worker.ts", import.meta.url), {
    workerData: job,
    execArgv: ["--conditions=bulkhead-source"],
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
  })
  let seen = -1
  const watchdog = setInterval(() => {
    if (seen >= 0 && seen === progress[0]) worker.emit("error", new Error("It hangs."))
    seen = Atomics.load(progress, 0)
  }, hangMs)
  worker.on("exit", () => worker.listenerCount("error") > 0 && worker.emit("error", new Error("It never settled.")))
  try {
    return (await once(worker, "message"))[0]
  } catch (cause) {
    throw new Error(`${target} --seed ${seed} --from ${progress[0]}: ${inspect(cause).slice(0, 1000)}`, { cause })
  } finally {
    clearInterval(watchdog)
    await worker.terminate()
    rmSync(folder, { recursive: true })
  }
}
