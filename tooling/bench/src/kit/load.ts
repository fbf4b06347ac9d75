import { execFile } from "node:child_process"
import { mkdtemp, rm, writeFile } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { promisify } from "node:util"
import { findProgram } from "@bulkhead-mcp/services"
import { interleave, median, type Settings } from "./measurement.ts"
import { LOAD_CORE, onCore } from "./process.ts"
import { type HttpRequest, requestLines } from "./requests.ts"

export interface Load {
  readonly url: string
  /** Sent in turn, over and over. */
  readonly requests: readonly HttpRequest[]
  /** Text that every answer must hold. One without it, or with another status than 200, fails the benchmark. */
  readonly expect: string
  /** Default: 32. */
  readonly connections?: number
}

export interface LoadResult {
  readonly perSecond: number
  readonly p50Ms: number
  readonly p99Ms: number
  readonly count: number
}

const lua = (text: string) => `[==========[${text}]==========]`

function script({ url, requests, expect }: Load): string {
  const raw = requests.map((request) => `table.concat({${requestLines(url, request).map(lua).join(",")}}, "\\r\\n")`)
  return `
    local requests, at, threads = {${raw.join(",\n")}}, 0, {}
    wrong = 0
    function setup(thread) table.insert(threads, thread) end
    function request() at = at % #requests + 1 return requests[at] end
    function response(status, headers, body)
      if status ~= 200 or not body:find(${lua(expect)}, 1, true) then wrong = wrong + 1 end
    end
    function done(summary, latency)
      local errors = summary.errors
      local bad = threads[1]:get("wrong") + errors.connect + errors.read + errors.write + errors.timeout
      print(string.format("RESULT %d %d %d %d %d", bad, summary.requests, summary.duration, latency:percentile(50), latency:percentile(99)))
    end`
}

/** Loads a server with wrk, on a core of its own, and checks every answer. */
export async function load(spec: Load, seconds: number): Promise<LoadResult> {
  const folder = await mkdtemp(join(tmpdir(), "bulkhead-load-"))
  try {
    const file = join(folder, "load.lua")
    await writeFile(file, script(spec))
    const args = ["-t1", `-c${spec.connections ?? 32}`, `-d${seconds}s`, "--timeout", "30s", "-s", file, spec.url]
    const { stdout } = await promisify(execFile)(...onCore(LOAD_CORE, await findProgram("wrk"), args))
    const [wrong, count = 0, micros = 0, p50 = 0, p99 = 0] =
      /RESULT (.*)/.exec(stdout)?.[1]?.split(" ").map(Number) ?? []
    if (wrong !== 0 || count === 0) throw new Error(`${wrong} of ${count} answers from ${spec.url} were wrong.`)
    return { perSecond: (count / micros) * 1e6, p50Ms: p50 / 1000, p99Ms: p99 / 1000, count }
  } finally {
    await rm(folder, { recursive: true })
  }
}

/** Warms each server up, then gives the medians of interleaved rounds. */
export async function race<Name extends string>(
  loads: Record<Name, Load>,
  { quick }: Settings,
): Promise<Record<Name, LoadResult>> {
  const entries = Object.entries<Load>(loads)
  const contenders = (seconds: number) =>
    Object.fromEntries(entries.map(([name, spec]) => [name, () => load(spec, seconds)]))
  await interleave(1, contenders(quick ? 1 : 3))
  const samples = await interleave(quick ? 2 : 7, contenders(1))
  const medians = Object.entries(samples).map(([name, rounds]) => {
    const of = (key: keyof LoadResult) => median(rounds.map((round) => round[key]))
    return [name, { perSecond: of("perSecond"), p50Ms: of("p50Ms"), p99Ms: of("p99Ms"), count: of("count") }]
  })
  return Object.fromEntries(medians)
}

export const chartOf = (title: string, results: Record<string, LoadResult>) => ({
  title,
  rates: Object.fromEntries(Object.entries(results).map(([name, { perSecond }]) => [name, perSecond])),
})
