import type { Measurement } from "../kit/measurement.ts"

const SECTION = /(<!-- figures: ([\w -]+) -->\n)[\s\S]*?(<!-- end -->)/g

const line = (cells: readonly string[]) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`
const ratioOf = ({ ratio, met }: Measurement) => (met ? `${ratio}` : `**${ratio}**`)
const targetOf = ({ target, lowerIsBetter }: Measurement) => `${lowerIsBetter ? "≤" : "≥"} ${target}`

function table(measurements: readonly Measurement[]): string[] {
  const lines = measurements.map((each) =>
    line([each.name.replace(" (lower is better)", ""), ratioOf(each), targetOf(each), each.detail]),
  )
  return [line(["Measure", "Ratio", "Target", "Figures"]), "| --- | --: | --: | --- |", ...lines]
}

/** Each column's usual target stands below it, and any other in its cell. */
function grid(title: string, measurements: readonly Measurement[]): string[] {
  const columns = [...Map.groupBy(measurements, ({ cell }) => cell?.column ?? "")].map(([name, cells]) => {
    const [usual = ""] = [...Map.groupBy(cells, targetOf)].reduce((a, b) => (b[1].length > a[1].length ? b : a))
    return { name, cells, usual }
  })
  const rows = [...new Set(measurements.map(({ cell }) => cell?.row ?? ""))].map((row) => {
    const ratios = columns.map(({ cells, usual }) => {
      const found = cells.find(({ cell }) => cell?.row === row)
      if (!found) return ""
      return targetOf(found) === usual ? ratioOf(found) : `${ratioOf(found)} (${targetOf(found)})`
    })
    return line([row, ...ratios])
  })
  return [
    line([title, ...columns.map(({ name }) => name)]),
    line(["---", ...columns.map(() => "--:")]),
    ...rows,
    line(["_Target_", ...columns.map(({ usual }) => `_${usual}_`)]),
  ]
}

/**
 * Rewrites what stands between `<!-- figures: SUITE... -->` and `<!-- end -->`. A section stays as it is unless each of
 * its suites has results.
 */
export function rewritePage(page: string, results: Readonly<Record<string, readonly Measurement[]>>): string {
  return page.replace(SECTION, (section, opening: string, names: string, closing: string) => {
    const suites = names.split(" ").map((name) => results[name] ?? [])
    if (suites.some((measurements) => measurements.length === 0)) return section
    const blocks = [...Map.groupBy(suites.flat(), ({ cell }) => cell?.grid)].map(([title, measurements]) =>
      (title === undefined ? table(measurements) : grid(title, measurements)).join("\n"),
    )
    return `${opening}\n${blocks.join("\n\n")}\n\n${closing}`
  })
}
