import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { afterAll, describe, expect, test } from "vitest"
import { atLeast, atMost, failed } from "../src/kit/measurement.ts"
import { drawChart } from "../src/report/chart.ts"
import { rewritePage } from "../src/report/page.ts"
import { runSuite } from "../src/report/run.ts"
import { readSaved, save } from "../src/report/saved.ts"

const folder = pathToFileURL(`${mkdtempSync(join(tmpdir(), "bulkhead-report-"))}/`)
afterAll(() => rmSync(folder, { recursive: true }))

test.each([
  [atLeast, 2, 2, { met: true, ratio: 2 }],
  [atLeast, 1.999, 2, { met: false, ratio: 1.99 }],
  [atLeast, 0.58, 1, { met: false, ratio: 0.58 }],
  [atMost, 1, 1, { met: true, ratio: 1 }],
  [atMost, 1.001, 1, { met: false, ratio: 1.01 }],
  [atLeast, Number.POSITIVE_INFINITY, 1, { met: false, failed: true }],
  [atMost, Number.NaN, 1, { met: false, failed: true }],
])(
  "a ratio is judged before it is rounded, and never seems to meet a target that it misses: %#",
  (judge, ratio, target, expected) => {
    expect(judge("calls", ratio, target, "")).toMatchObject(expected)
  },
)

describe("the page", () => {
  const page = "Before\n<!-- figures: a b -->\nold\n<!-- end -->\nBetween\n<!-- figures: c -->\nkept\n<!-- end -->\n"
  const cell = (row, column, ratio, target) => ({
    ...atLeast("", ratio, target, ""),
    cell: { grid: "Input", row, column },
  })

  test("gets tables and grids with misses in bold, and keeps the rest", () => {
    const results = {
      a: [atLeast("Calls", 2.5, 2, "5 | $& 2"), atMost("Memory", 0.6, 0.5, "")],
      b: [
        cell("small", "HTTP", 2, 1),
        cell("large", "HTTP", 0.9, 1),
        cell("tokens", "HTTP", 0.8, 0.7),
        cell("large", "stdio", 3, 1),
      ],
    }
    const written = rewritePage(page, results)
    expect(written.split("\n")).toEqual([
      "Before",
      "<!-- figures: a b -->",
      "",
      "| Measure | Ratio | Target | Figures |",
      "| --- | --: | --: | --- |",
      "| Calls | 2.5 | ≥ 2 | 5 \\| $& 2 |",
      "| Memory | **0.6** | ≤ 0.5 |  |",
      "",
      "| Input | HTTP | stdio |",
      "| --- | --: | --: |",
      "| small | 2 |  |",
      "| large | **0.9** | 3 |",
      "| tokens | 0.8 (≥ 0.7) |  |",
      "| _Target_ | _≥ 1_ | _≥ 1_ |",
      "",
      ...page.split("\n").slice(3),
    ])
    expect(rewritePage(written, results)).toBe(written)
  })

  test("keeps a section for which a suite has no results", () => {
    expect(rewritePage(page, { a: [atLeast("Calls", 2, 2, "")], b: [] })).toBe(page)
  })
})

test("the chart has all bars on one scale, and is not drawn from half of its results", () => {
  const group = (rates) => ({ ...atLeast("", 1, 1, ""), chart: { title: "Calls", rates } })
  const groups = [group({ "a <peer>": 500, Bulkhead: 1000 }), group({ "Bulkhead with guards": 100 })]
  const svg = drawChart(groups)
  expect([...svg.matchAll(/<rect[^>]* width="(\d+)"/g)].map(([, width]) => Number(width))).toEqual([430, 215, 43])
  expect(svg).toContain("a &lt;peer>")
  expect(drawChart(groups.slice(1))).toBeUndefined()
})

test("a part or a failed run replaces only what it measured, and a whole run replaces all", () => {
  const run = (isPart, ...measurements) => {
    save(folder, "core", measurements, isPart)
    return readSaved(folder, "core").map(({ name, ratio }) => `${name} ${ratio}`)
  }
  const of = (name, ratio) => atLeast(name, ratio, 1, "")
  expect(run(false, of("a", 1), of("b", 1))).toEqual(["a 1", "b 1"])
  expect(run(true, of("a", 2))).toEqual(["a 2", "b 1"])
  expect(run(false, of("b", 3), failed("a", "It broke."))).toEqual(["a 2", "b 3"])
  expect(run(false, of("c", 1))).toEqual(["c 1"])
})

test.each([
  ["ends", "", []],
  ["leaves a timer running", "setInterval(() => {}, 1000)", []],
  ["throws", "process.stderr.write = () => {}; throw new Error('It broke.')", ["It broke."]],
  ["exits early", "process.exit(0)", ["It ended early, with exit code 0."]],
])("a suite that %s keeps what it measured", async (name, ending, failures) => {
  const suite = new URL(`${name}.mjs`, folder)
  writeFileSync(suite, `export default async function* ({ args }) { yield { name: args[0] }; ${ending} }`)
  const [first, ...rest] = await runSuite("sample", suite, { quick: true, args: ["part"] }, () => {})
  expect(first).toEqual({ name: "part" })
  expect(rest).toMatchObject(failures.map((detail) => ({ name: "The suite sample could not run", met: false, detail })))
})
