// How a tool's outcome becomes a task's end. It follows what the edge does with the outcome of a call.
import {
  type CallError,
  contentOf,
  errorResult,
  type Host,
  isJsonObject,
  Meta,
  type Principal,
  type ToolResult,
  toFailure,
} from "@bulkhead-mcp/core"
import type { Ending } from "./records.ts"

export interface CodedEnding extends Ending {
  /** For the event: the code of an `isError` result, or the tag of a failure. */
  readonly code?: string | undefined
}

/** A result is stored without the text form of its data, which is added when it is sent. */
export const withContent = (result: ToolResult): ToolResult => ({ ...result, content: contentOf(result) })

const encode = (result: ToolResult) => JSON.stringify({ result: { ...result, resultType: "complete" } })

/** The text form is at most twice as long as the data, so most results need no second encoding. */
function fitsWhenSent(result: ToolResult, outcome: string, resultBytes: number): boolean {
  return 3 * Buffer.byteLength(outcome) <= resultBytes || Buffer.byteLength(encode(withContent(result))) <= resultBytes
}

export function completed(result: ToolResult, host: Host): CodedEnding {
  const outcome = encode(result)
  const { resultBytes } = host.limits
  if (result.isError !== true && !fitsWhenSent(result, outcome, resultBytes)) {
    const message = `The task ran, but its result is larger than the limit of ${resultBytes} bytes. Ask for less.`
    return completed(errorResult("result_too_large", message), host)
  }
  if (result.isError !== true) return { status: "completed", outcome }
  const declared = result._meta?.[Meta.error]
  return { status: "completed", outcome, code: isJsonObject(declared) ? String(declared.code) : "tool_error" }
}

export function endedBy(error: CallError, host: Host): CodedEnding {
  if (error._tag === "Refused" || error._tag === "Unfinished") {
    return completed(errorResult(error.code, host.scrub(error.message)), host)
  }
  const wire = host.scrub(toFailure(error).error)
  return { status: "failed", message: wire.message, outcome: JSON.stringify({ error: wire }), code: error._tag }
}

export function outcomeUnknown(step: string | undefined, host: Host): CodedEnding {
  const where = step === undefined ? "The task was cut off" : `The task was cut off in its step "${host.scrub(step)}"`
  const message = `${where}, which may or may not have taken effect. It was not run again. Check before you repeat it.`
  return { ...completed(errorResult("outcome_unknown", message), host), message }
}

export const CANCELLED: Ending = { status: "cancelled", message: "Cancelled. Work that had begun is not undone." }

export function report(
  host: Host,
  { id, tool }: { readonly id: string; readonly tool: string },
  principal: Principal | undefined,
  outcome: string,
  code?: string,
): void {
  const detail = code === undefined ? { taskId: id } : { taskId: id, code }
  host.emit({ type: "task", outcome, principal, method: "tools/call", target: tool, detail })
}
