// A replica answers each line on its stdin with its vitals, which still works when it takes no more connections.
import { readdirSync } from "node:fs"
import { createInterface } from "node:readline"
import { setFlagsFromString } from "node:v8"
import { runInNewContext } from "node:vm"
import type { NodeChild } from "@bulkhead-mcp/services"

export interface Vitals {
  /** The heap and the buffers outside it, after a full collection. */
  readonly heapBytes: number
  readonly residentBytes: number
  /** The most that was ever resident. */
  readonly peakBytes: number
  readonly descriptors: number
  /** Without the time that these readings took. */
  readonly cpuMs: number
}

/** Of the main thread, because the collector's own threads go on after a reading. */
function usedMs() {
  const { user, system } = process.threadCpuUsage()
  return (user + system) / 1000
}

export function answerVitals(): void {
  setFlagsFromString("--expose-gc")
  const collect = runInNewContext("gc") as () => void
  let ownMs = 0
  const requests = createInterface(process.stdin)
  requests.on("close", () => process.exit())
  requests.on("line", () => {
    const cpuMs = usedMs() - ownMs
    // Buffers that one collection finds dead are counted until the next.
    collect()
    collect()
    const { heapUsed, external, rss } = process.memoryUsage()
    const vitals: Vitals = {
      heapBytes: heapUsed + external,
      residentBytes: rss,
      peakBytes: process.resourceUsage().maxRSS * 1024,
      descriptors: readdirSync("/dev/fd").length,
      cpuMs,
    }
    console.log(JSON.stringify(vitals))
    ownMs = usedMs() - cpuMs
  })
}

export async function vitalsOf(replica: NodeChild): Promise<Vitals> {
  const before = replica.lines().length
  replica.process.stdin.write("\n")
  await replica.until(() => replica.lines().length > before)
  return JSON.parse(replica.lines()[before] as string)
}
