// `npm run endurance -- [run ...] [--minutes N] [--json]`
import { parseArgs } from "node:util"
import { isMet, print, type Run } from "./harness/report.ts"
import { RUNS } from "./runs/index.ts"

function refuse(message: string): never {
  console.error(message)
  process.exit(2)
}

function parse() {
  try {
    return parseArgs({ allowPositionals: true, options: { minutes: { type: "string" }, json: { type: "boolean" } } })
  } catch (error) {
    return refuse((error as Error).message)
  }
}

const { values, positionals } = parse()
const names = positionals.length > 0 ? positionals : Object.keys(RUNS)
const unknown = names.find((name) => !Object.hasOwn(RUNS, name))
if (unknown) refuse(`There is no run "${unknown}". There are: ${Object.keys(RUNS).join(", ")}.`)
const minutes = values.minutes === undefined ? undefined : Number(values.minutes)
if (minutes !== undefined && !(minutes > 0)) refuse("--minutes must be a number above 0.")
// Exiting, unlike dying of a signal, ends the servers that were started.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(2))

const reports: object[] = []
for (const name of names) {
  const report = await (RUNS[name] as Run)({ minutes })
  const met = report.criteria.every(isMet)
  if (!met) process.exitCode = 1
  if (values.json) reports.push({ name, met, ...report })
  else print(name, report)
}
if (values.json) console.log(JSON.stringify(reports, null, 2))
