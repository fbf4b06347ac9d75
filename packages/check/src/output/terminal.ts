import { styleText } from "node:util"
import { revealHidden } from "@bulkhead-mcp/redaction"
import { type CheckResult, type Finding, GROUPS, type Report } from "../report.ts"
import { count, seconds, some } from "../values.ts"

export interface TerminalOptions {
  readonly color?: boolean | undefined
  readonly columns?: number | undefined
  /** Every check and every finding, each on its own line. */
  readonly verbose?: boolean | undefined
}

const SHOWN_FINDINGS = 5
const SHOWN_REASONS = 3
const MARKS = {
  passed: ["✓", "green"],
  warned: ["!", "yellow"],
  failed: ["✗", "red"],
  "not-tested": ["-", "dim"],
} as const

function wrap(text: string, width: number): string[] {
  const lines = [""]
  for (const word of revealHidden(text).split(" ")) {
    const last = lines.pop() as string
    if (last !== "" && last.length + word.length >= width) lines.push(last, word)
    else lines.push(last === "" ? word : `${last} ${word}`)
  }
  return lines
}

/** One line for all the subjects that share their evidence. */
const merged = (findings: readonly Finding[]) =>
  [...Map.groupBy(findings, ({ evidence }) => evidence)].map(
    ([evidence, group]) => `${some(group.map(({ subject }) => subject))}: ${evidence}`,
  )

/** The report for a person: what was not tested, then the findings, the worst last, and then the totals. */
export function toTerminal(
  report: Report,
  { color = false, columns = 100, verbose = false }: TerminalOptions = {},
): string {
  const paint = (style: Parameters<typeof styleText>[0], text: string) =>
    color ? styleText(style, text, { validateStream: false }) : text
  const width = Math.max(40, Math.min(columns, 120))
  const hanging = (label: string, text: string, style?: "dim") =>
    wrap(text, width - label.length).map(
      (line, index) =>
        paint("dim", index === 0 ? label : " ".repeat(label.length)) + (style ? paint(style, line) : line),
    )
  const mark = (status: CheckResult["status"]) => paint(MARKS[status][1], MARKS[status][0])
  const having = (status: CheckResult["status"]) => report.checks.filter((check) => check.status === status)

  function heading(): string[] {
    const { server, target } = report
    if (!server) return [paint("bold", revealHidden(target))]
    const offers = [count(server.tools, "tool"), count(server.prompts, "prompt"), count(server.resources, "resource")]
    return [
      `${paint("bold", revealHidden(`${server.name} ${server.version}`.trim() || "A server with no name"))}  ${paint("dim", revealHidden(target))}`,
      revealHidden(`${offers.join(", ")}. Speaks ${server.revisions.join(" and ")}.`),
    ]
  }

  function notTested(): string[] {
    const byReason = Map.groupBy(having("not-tested"), ({ note = "" }) => note)
    if (byReason.size === 0 || verbose) return []
    const lines = [...byReason]
      .sort(([, a], [, b]) => b.length - a.length)
      .slice(0, SHOWN_REASONS)
      .flatMap(([reason, { length }]) => hanging(`${`${length}`.padStart(4)}  `, reason, "dim"))
    return [`${paint("bold", "Not tested")} ${paint("dim", "(the commonest reasons; --verbose gives each)")}`, ...lines]
  }

  function details({ id, status, title, findings, omitted, why, fix }: CheckResult): string[] {
    const all = verbose ? findings.map(({ subject, evidence }) => `${subject}: ${evidence}`) : merged(findings)
    const shown = verbose ? all : all.slice(0, SHOWN_FINDINGS)
    const more = all.length - shown.length + omitted
    const verdict = paint(
      [MARKS[status][1], "bold"],
      `${MARKS[status][0]} ${status === "failed" ? "FAIL" : "WARN"} ${id}`,
    )
    return [
      verdict,
      ...hanging("  Wanted  ", title),
      ...shown.flatMap((line, index) => hanging(index === 0 ? "  Found   • " : "          • ", line)),
      ...(more > 0 ? hanging("          ", `and ${more} more${verbose ? "" : " (--verbose lists them)"}`, "dim") : []),
      ...hanging("  Why     ", why),
      ...hanging("  Fix     ", fix),
    ]
  }

  function overview(): string[] {
    return Object.entries(GROUPS).flatMap(([group, name]) => {
      const checks = report.checks.filter((check) => check.group === group)
      if (verbose) {
        const line = ({ status, title, id, note }: CheckResult) =>
          `  ${mark(status)} ${title}  ${paint("dim", revealHidden(note ? `${id}: ${note}` : id))}`
        return [paint("bold", name), ...checks.map(line)]
      }
      const size = checks.find(({ id, status }) => id === "hosts/catalog-size" && status !== "not-tested")?.note
      const marks = checks.map(({ status }) => mark(status)).join(" ")
      return `${name.padEnd(10)}${marks}${size ? paint("dim", `   the catalog takes ${size}`) : ""}`
    })
  }

  function totals(): string[] {
    const words = { failed: "failed", warned: "warned", passed: "passed", "not-tested": "not tested" } as const
    const parts = Object.entries(words).map(([key, word]) => {
      const status = key as keyof typeof words
      const text = `${MARKS[status][0]} ${report.totals[status]} ${word}`
      return report.totals[status] > 0 ? paint(MARKS[status][1], text) : paint("dim", text)
    })
    const ignored = report.checks.reduce((sum, check) => sum + check.ignored, 0)
    const verdict = !report.ok
      ? paint(["red", "bold"], "Failed.")
      : report.server
        ? paint(["green", "bold"], report.totals.warned > 0 ? "Passed, with warnings." : "Passed.")
        : paint("bold", "Only the sign-in was checked.")
    return [
      `${verdict}  ${parts.join("   ")}   ${paint("dim", `${ignored > 0 ? `${count(ignored, "finding")} ignored, ` : ""}in ${seconds(report.durationMs)}`)}`,
    ]
  }

  const blocks = [
    heading(),
    notTested(),
    ...[...having("warned"), ...having("failed")].map(details),
    overview(),
    totals(),
  ]
  return `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n")}\n`
}
