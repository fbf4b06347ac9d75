// The record of effects, in a file that no server reads its own state from. One append is one effect.
import { appendFileSync, readFileSync } from "node:fs"

export interface Entry {
  /** The client's name for what it wants done once. */
  readonly order: string
  readonly action: string
  readonly receipt: string
}

export const record = (file: string, entry: Entry): void => appendFileSync(file, `${JSON.stringify(entry)}\n`)

export const readLedger = (file: string): Entry[] =>
  readFileSync(file, "utf8")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line))
