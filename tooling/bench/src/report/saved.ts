import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import type { Measurement } from "../kit/measurement.ts"

export function readSaved(folder: URL, suite: string): Measurement[] {
  const file = new URL(`${suite}.json`, folder)
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : []
}

/** A whole run replaces what was kept of its suite. A part, or a run that failed, replaces only what it measured. */
export function save(folder: URL, suite: string, measurements: readonly Measurement[], isPart: boolean): void {
  const measured = measurements.filter(({ failed }) => !failed)
  const kept = isPart || measured.length < measurements.length ? readSaved(folder, suite) : []
  const byName = new Map([...kept, ...measured].map((measurement) => [measurement.name, measurement]))
  mkdirSync(folder, { recursive: true })
  writeFileSync(new URL(`${suite}.json`, folder), JSON.stringify([...byName.values()], null, 2))
}
