export interface Measurement {
  readonly name: string
  /** Ours against the peer or baseline. */
  readonly ratio: number
  readonly target: number
  readonly met: boolean
  readonly lowerIsBetter?: true
  /** The figures behind the ratio. */
  readonly detail: string
  /** Its place in a grid of ratios. Without one it is a line of its suite's table. */
  readonly cell?: { readonly grid: string; readonly row: string; readonly column: string }
  /** A group of bars in the chart: calls a second by contender. */
  readonly chart?: { readonly title: string; readonly rates: Readonly<Record<string, number>> }
  /** It could not be measured, and `detail` says why. */
  readonly failed?: true
}

export interface Settings {
  /** Fewer and shorter rounds, for use while tuning. */
  readonly quick: boolean
  /** Whatever else was on the command line, such as the name of one part of a suite. */
  readonly args: readonly string[]
}

/** The default export of each file, or folder with an `index.ts`, in `suites/`. */
export type Suite = (settings: Settings) => AsyncIterable<Measurement>

/** A ratio that misses is rounded away from its target, so that it never seems to meet it. */
function judge(name: string, ratio: number, target: number, detail: string, met: boolean): Measurement {
  if (!Number.isFinite(ratio)) return failed(name, `The ratio is ${ratio}: ${detail}`)
  const round = met ? Math.round : ratio < target ? Math.floor : Math.ceil
  return { name, ratio: round(Number((ratio * 100).toFixed(9))) / 100, target, met, detail }
}

export const atLeast = (name: string, ratio: number, target: number, detail: string): Measurement =>
  judge(name, ratio, target, detail, ratio >= target)

export const atMost = (name: string, ratio: number, target: number, detail: string): Measurement => ({
  ...judge(`${name} (lower is better)`, ratio, target, detail, ratio <= target),
  lowerIsBetter: true,
})

export const failed = (name: string, error: unknown): Measurement => ({
  ...atLeast(`${name} could not run`, 0, 1, error instanceof Error ? error.message : `${error}`),
  failed: true,
})

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b)
  const middle = (sorted.length - 1) / 2
  return ((sorted[Math.floor(middle)] as number) + (sorted[Math.ceil(middle)] as number)) / 2
}

/** Measures each contender in turn, round after round, so that a noisy moment hits all alike. */
export async function interleave<Name extends string, Sample>(
  rounds: number,
  contenders: Record<Name, () => Promise<Sample>>,
): Promise<Record<Name, Sample[]>> {
  const names = Object.keys(contenders) as Name[]
  const samples = Object.fromEntries(names.map((name) => [name, [] as Sample[]])) as Record<Name, Sample[]>
  for (let round = 0; round < rounds; round++) {
    for (const name of names) samples[name].push(await contenders[name]())
  }
  return samples
}

export const whole = (value: number): string => Math.round(value).toLocaleString("en-US")

/** A suite of named parts, of which the command line may pick some. */
export const inParts = (parts: Record<string, Suite>): Suite =>
  async function* (settings) {
    for (const [name, part] of Object.entries(parts)) {
      if (settings.args.length === 0 || settings.args.includes(name)) yield* part(settings)
    }
  }
