import { Refused, ToolError, Unfinished } from "@bulkhead-mcp/core"

const CODED = { ToolError, Refused, Unfinished }

/** What is stored of a step. A failure is stored too: a task may catch it, and must take the same path in each run. */
export type Checkpoint =
  | { readonly state: "started" }
  | { readonly state: "done"; readonly value?: unknown }
  | { readonly state: "failed"; readonly message: string; readonly tag?: keyof typeof CODED; readonly code?: string }

export const STARTED: Checkpoint = { state: "started" }

export interface CheckpointLimits {
  readonly resultBytes: number
  readonly checkpointBytes: number
}

/** Makes the checkpoints of one task's finished steps, within the limits on each and on all. */
export function checkpointer(stored: Iterable<Checkpoint>, limits: CheckpointLimits) {
  let total = 0
  for (const each of stored) if (each.state === "done") total += Buffer.byteLength(JSON.stringify(each.value) ?? "")

  /** The value as a later run will see it, so that the first run cannot rely on more. */
  return function done(name: string, value: unknown): Checkpoint {
    const json = JSON.stringify(value)
    if (json === undefined) return { state: "done" }
    const bytes = Buffer.byteLength(json)
    const past = (what: string, limit: keyof CheckpointLimits) =>
      new Unfinished({
        code: "result_too_large",
        message: `The step "${name}" ran, but ${what} larger than the limit of ${limits[limit]} bytes (limits.${limit}).`,
      })
    if (bytes > limits.resultBytes) throw past("its result is", "resultBytes")
    if (total + bytes > limits.checkpointBytes) throw past("the results of the task's steps are", "checkpointBytes")
    total += bytes
    return { state: "done", value: JSON.parse(json) }
  }
}

export const isCoded = (error: unknown): error is ToolError | Refused | Unfinished =>
  Object.values(CODED).some((kind) => error instanceof kind)

export const failed = (error: unknown): Checkpoint =>
  isCoded(error)
    ? { state: "failed", message: error.message, tag: error._tag, code: error.code }
    : { state: "failed", message: error instanceof Error ? error.message : String(error) }

export function replay(checkpoint: Exclude<Checkpoint, { state: "started" }>): unknown {
  if (checkpoint.state === "done") return checkpoint.value
  const { tag, code = "", message } = checkpoint
  throw tag ? new CODED[tag]({ code, message }) : new Error(message)
}
