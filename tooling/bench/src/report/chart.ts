import { type Measurement, whole } from "../kit/measurement.ts"

const WIDTH = 720
const LABELS = 210
const LONGEST_BAR = 430
const ROW = 26
// Each has a contrast of about 4 to 1 on white and on GitHub's dark background.
const INK = "#767e88"
const OURS = "#2f7fe0"

const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")

/** Calls a second as bars on one scale, in a group for each measurement that has rates. It needs two groups. */
export function drawChart(measurements: readonly Measurement[]): string | undefined {
  const groups = measurements.flatMap(({ chart }) => chart ?? [])
  if (groups.length < 2) return undefined
  const highest = Math.max(...groups.flatMap(({ rates }) => Object.values(rates)))
  const parts: string[] = []
  let y = 0
  for (const { title, rates } of groups) {
    y += ROW
    parts.push(`<text y="${y - 8}" font-weight="600">${escaped(title)}</text>`)
    for (const [name, rate] of Object.entries(rates).sort((a, b) => b[1] - a[1])) {
      const width = Math.round((rate / highest) * LONGEST_BAR)
      const style = name.startsWith("Bulkhead") ? ` fill="${OURS}" font-weight="600"` : ""
      parts.push(
        `<g transform="translate(${LABELS} ${y})"${style}><text x="-10" y="17" text-anchor="end">${escaped(name)}</text>` +
          `<rect y="3" width="${width}" height="18" rx="2"/><text x="${width + 8}" y="17">${whole(rate)}</text></g>`,
      )
      y += ROW
    }
    y += ROW / 2
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y}" viewBox="0 0 ${WIDTH} ${y}" role="img" font-family="system-ui, sans-serif" font-size="14" fill="${INK}">`,
    "<title>Calls a second over HTTP, beside the peers</title>",
    ...parts,
    "</svg>\n",
  ].join("\n")
}
