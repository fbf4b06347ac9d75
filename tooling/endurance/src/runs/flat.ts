// Whether figures that were sampled over a run stay flat.
import type { Criterion } from "../harness/report.ts"
import { rounded } from "../harness/report.ts"

export interface Series {
  readonly name: string
  /** Evenly spaced, from the end of the warm-up. */
  readonly values: readonly number[]
  /** How much it may grow, as a share of its level and beyond that in its own unit. */
  readonly share: number
  readonly slack: number
}

const mean = (values: readonly number[]) => values.reduce((sum, value) => sum + value, 0) / values.length

/** Means, because sweeps and collections make saw-teeth of single samples. */
export function endsOf(values: readonly number[]): { early: number; late: number } {
  const third = Math.ceil(values.length / 3)
  return { early: rounded(mean(values.slice(0, third))), late: rounded(mean(values.slice(-third))) }
}

export function staysFlat({ name, values, share, slack }: Series): Criterion {
  const { early, late } = endsOf(values)
  return { name: `growth of ${name}`, value: rounded(late - early), most: rounded(early * share + slack) }
}
