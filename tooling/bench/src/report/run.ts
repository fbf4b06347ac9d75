import { fork } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { failed, type Measurement, type Settings } from "../kit/measurement.ts"

const SILENCE_MS = 300_000

/** Runs a suite in a process of its own, so that what it prints, a crash or a hang costs no other suite anything. */
export async function runSuite(
  name: string,
  suite: URL,
  settings: Settings,
  onMeasurement: (measurement: Measurement) => void,
): Promise<Measurement[]> {
  const state = mkdtempSync(join(tmpdir(), "bulkhead-bench-"))
  const child = fork(new URL("../worker.ts", import.meta.url), [suite.href, JSON.stringify(settings)], {
    env: { ...process.env, BULKHEAD_STATE_DIR: state },
    stdio: ["ignore", 2, 2, "ipc"],
    serialization: "advanced",
  })
  const measurements: Measurement[] = []
  const watchdog = setTimeout(() => child.kill(), SILENCE_MS)
  function add(measurement: Measurement) {
    watchdog.refresh()
    measurements.push(measurement)
    onMeasurement(measurement)
  }
  child.on("message", add)
  const [code, signal] = await once(child, "close")
  if (code !== 0) {
    const silence = `It measured nothing for ${SILENCE_MS / 1000} s.`
    add(failed(`The suite ${name}`, child.killed ? silence : `It ended with ${signal ?? `exit code ${code}`}.`))
  }
  clearTimeout(watchdog)
  return measurements
}
