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
  readonly cpuMs: number
}

export function answerVitals(): void {
  setFlagsFromString("--expose-gc")
  const collect = runInNewContext("gc") as () => void
  const requests = createInterface(process.stdin)
  requests.on("close", () => process.exit())
  requests.on("line", () => {
    // Buffers that one collection finds dead are counted until the next.
    collect()
    collect()
    const { heapUsed, external, rss } = process.memoryUsage()
    const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage()
    const vitals: Vitals = {
      heapBytes: heapUsed + external,
      residentBytes: rss,
      peakBytes: maxRSS * 1024,
      descriptors: readdirSync("/dev/fd").length,
      cpuMs: (userCPUTime + systemCPUTime) / 1000,
    }
    console.log(JSON.stringify(vitals))
  })
}

export async function vitalsOf(replica: NodeChild): Promise<Vitals> {
  const before = replica.lines().length
  replica.process.stdin.write("\n")
  await replica.until(() => replica.lines().length > before)
  return JSON.parse(replica.lines()[before] as string)
}
