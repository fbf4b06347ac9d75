// `npm start` tours every sample. `npm start -- <sample> [options]` keeps one running.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { heading } from "./print.ts"
import type { Run, Sample } from "./sample.ts"

const names = ["embedded", "stateless", "authorised", "gateway"]

const [first, ...args] = process.argv.slice(2)
const tourOnly = first === "--tour"
const chosen = tourOnly ? args : first === undefined ? names : [first]
if (chosen.length === 0 || !chosen.every((name) => names.includes(name))) {
  console.error(`Usage: npm start [-- <sample> [--port N] | -- --tour <sample>...]\nSamples: ${names.join(", ")}`)
  process.exit(2)
}

const root = realpathSync(mkdtempSync(join(tmpdir(), "bulkhead-tour-")))
process.env.BULKHEAD_STATE_DIR = join(root, "state")
process.once("exit", () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }))

const cleanups: (() => unknown)[] = []

async function cleanUp() {
  for (let cleanup = cleanups.pop(); cleanup; cleanup = cleanups.pop()) {
    try {
      await cleanup()
    } catch (error) {
      console.error(error)
      process.exitCode = 1
    }
  }
}

let ending: Promise<never> | undefined
const end = () => {
  ending ??= cleanUp().then(() => process.exit())
  return ending
}
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, end)

async function open(name: string): Promise<[Sample, Run]> {
  const sample: Sample = (await import(`./samples/${name}.ts`)).default
  const scratch = join(root, name)
  mkdirSync(scratch)
  heading(name, sample.summary)
  return [sample, { scratch, defer: (cleanup) => void cleanups.push(cleanup) }]
}

try {
  if (first === undefined || tourOnly) {
    for (const name of chosen) {
      const [sample, run] = await open(name)
      await sample.tour(run)
      await cleanUp()
    }
    console.log(`\nTo keep one running: npm start -- <${names.join("|")}> [--port N]`)
    await end()
  } else {
    const [sample, run] = await open(first)
    await sample.serve(run, args)
    console.log("Press Ctrl+C to stop.")
  }
} catch (error) {
  if (!ending) {
    console.error(`\n${error instanceof Error ? error.message : error}`)
    process.exitCode = 1
  }
  await end()
}
