import type { Options } from "../options.ts"
import type { Group } from "../report.ts"
import type { Survey } from "../survey/survey.ts"

export interface Say {
  fail(subject: string, evidence: string): void
  warn(subject: string, evidence: string): void
}

export interface Check {
  readonly id: `${Group}/${string}`
  /** What holds if it passes. */
  readonly title: string
  readonly why: string
  readonly fix: string
  /** 1 uses up the server, 2 ends it, and 3 judges all that came before. */
  readonly phase?: 1 | 2 | 3
  /** Whether the owner has set this very check up, and so has to hear if it cannot run. */
  isSetUp?(options: Options): boolean
  /** It may give a note on what it measured. @throws {NotTested} */
  run(survey: Survey, say: Say): unknown
}

/** A name that no server has. */
export const UNKNOWN = "bulkhead-check-no-such-name"
