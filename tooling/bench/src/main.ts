// `npm run bench [-- <suite> [<part>...]] [--quick] [--json] [--write] [--saved]`
import { execSync } from "node:child_process"
import { readdirSync, readFileSync, writeFileSync } from "node:fs"
import { parseArgs } from "node:util"
import type { Measurement } from "./kit/measurement.ts"
import { drawChart } from "./report/chart.ts"
import { rewritePage } from "./report/page.ts"
import { runSuite } from "./report/run.ts"
import { readSaved, save } from "./report/saved.ts"

const RESULTS = new URL("../results/", import.meta.url)
const PAGE = new URL("../../../docs/performance.md", import.meta.url)
const CHART = new URL("images/performance.svg", PAGE)

function refuse(reason: string): never {
  console.error(reason)
  process.exit(2)
}

const flag = { type: "boolean", default: false } as const
const { values, positionals } = parseArgs({
  options: { json: flag, quick: flag, write: flag, saved: flag },
  allowPositionals: true,
})
const [wanted, ...args] = positionals
if (values.quick && values.write) refuse("The figures of a --quick run are too rough to --write.")

const suites = readdirSync(new URL("suites", import.meta.url))
  .map((file) => ({ name: file.replace(/\.ts$/, ""), path: file.endsWith(".ts") ? file : `${file}/index.ts` }))
  .sort((a, b) => Number(b.name === "core") - Number(a.name === "core"))
const chosen = suites.filter(({ name }) => wanted === undefined || name === wanted)
if (chosen.length === 0) refuse(`No suite "${wanted}". There are: ${suites.map(({ name }) => name).join(", ")}.`)

const show = values.json ? console.error : console.log

function showMeasurement({ name, ratio, target, met, detail, failed }: Measurement) {
  const line = failed ? `ERROR ${name}` : `${met ? "met  " : "SHORT"} ${name}: ${ratio}× (target ${target}×)`
  show(`  ${line}\n        ${detail}`)
}

const all: Measurement[] = []
for (const { name, path } of chosen) {
  show(`\n${name}`)
  if (values.saved) {
    const saved = readSaved(RESULTS, name)
    saved.forEach(showMeasurement)
    all.push(...saved)
    continue
  }
  const began = performance.now()
  const suite = new URL(`suites/${path}`, import.meta.url)
  const measurements = await runSuite(name, suite, { quick: values.quick, args }, showMeasurement)
  show(`  ${Math.round((performance.now() - began) / 1000)} s`)
  if (!values.quick) save(RESULTS, name, measurements, args.length > 0)
  all.push(...measurements)
}

if (values.write) {
  const saved = Object.fromEntries(suites.map(({ name }) => [name, readSaved(RESULTS, name)]))
  const missing = Object.keys(saved).filter((name) => saved[name]?.length === 0)
  if (missing.length > 0) console.error(`No results yet, so their sections stay as they are: ${missing.join(", ")}.`)
  writeFileSync(PAGE, rewritePage(readFileSync(PAGE, "utf8"), saved))
  execSync("biome format --write performance.md", { cwd: new URL(".", PAGE), stdio: "ignore" })
  const chart = drawChart(Object.values(saved).flat())
  if (chart) writeFileSync(CHART, chart)
}
if (values.json) {
  console.log(
    JSON.stringify(
      all.map(({ name, ratio, target, met }) => ({ name, ratio, target, met })),
      null,
      2,
    ),
  )
}
if (all.some(({ failed }) => failed)) process.exitCode = 2
