/** A figure and its bound. */
export interface Criterion {
  readonly name: string
  readonly value: number
  readonly most?: number
  readonly least?: number
}

export interface Report {
  /** What was run, with its rate and settings. */
  readonly method: string
  /** Each is a title and its rows by name. */
  readonly tables: Readonly<Record<string, object>>
  readonly criteria: readonly Criterion[]
  /** Examples of what went wrong. */
  readonly notes?: readonly string[]
}

export interface RunOptions {
  readonly minutes?: number | undefined
}

export type Run = (options: RunOptions) => Promise<Report>

export const isMet = ({ value, most = Infinity, least = -Infinity }: Criterion): boolean =>
  value <= most && value >= least

/** The names of the criteria that fail, each with its figure. */
export const failures = (criteria: readonly Criterion[]): string[] =>
  criteria.filter((criterion) => !isMet(criterion)).map(({ name, value }) => `${name}: ${value}`)

export const rounded = (value: number): number => Math.round(value * 10) / 10
export const mebibytes = (bytes: number): number => rounded(bytes / 2 ** 20)

export function print(name: string, { method, tables, criteria, notes = [] }: Report): void {
  console.log(`\n${name}: ${method}`)
  for (const [title, rows] of Object.entries(tables)) {
    console.log(`\n${title}`)
    console.table(rows)
  }
  for (const note of notes) console.log(note)
  for (const criterion of criteria) {
    const { value, most, least } = criterion
    const bound = most === undefined ? `at least ${least}` : `at most ${most}`
    console.log(`${isMet(criterion) ? "ok    " : "FAILED"} ${criterion.name}: ${value} (${bound})`)
  }
}
