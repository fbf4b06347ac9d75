import { fork } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { failed, type Measurement, type Settings } from "../kit/measurement.ts"
import type { News } from "../worker.ts"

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
  })
  const measurements: Measurement[] = []
  const watchdog = setTimeout(() => child.kill(), SILENCE_MS)
  function add(measurement: Measurement) {
    watchdog.refresh()
    measurements.push(measurement)
    onMeasurement(measurement)
  }
  let ending: { readonly error?: string } | undefined
  child.on("message", (news: News) => {
    if ("measurement" in news) add(news.measurement)
    else ending = news
  })
  const [code, signal] = await once(child, "close")
  const silence = `It measured nothing for ${SILENCE_MS / 1000} s.`
  const { error } = ending ?? {
    error: child.killed ? silence : `It ended early, with ${signal ?? `exit code ${code}`}.`,
  }
  if (error !== undefined) add(failed(`The suite ${name}`, error))
  clearTimeout(watchdog)
  // A worker removes it too, unless it is killed.
  rmSync(state, { recursive: true, force: true })
  return measurements
}
