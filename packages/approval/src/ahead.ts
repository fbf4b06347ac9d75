// A tool that asks for the approval of a later call, as `deploy.request_approval` does for `deploy.execute`.
import { type Call, createSlot, defineTrait, type JsonObject, type Trait } from "@bulkhead-mcp/core"

export type RequestedApproval =
  | { readonly state: "not_needed" }
  /** Nobody was asked: the caller may not make that call, the preview failed, or too many requests are waiting. */
  | { readonly state: "refused"; readonly code: string; readonly message: string }
  | {
      readonly state: "waiting" | "approved" | "denied"
      readonly id: string
      /** The approval page, if the server has one. It holds no secret. */
      readonly url: string | undefined
      /** In milliseconds since the epoch. */
      readonly expiresAt: number
    }

export const requester = defineTrait<true>({ name: "requestsApprovals", enforcedBy: "approval" })
export const requestSlot = createSlot<(tool: string, args: JsonObject) => Promise<RequestedApproval>>("requestApproval")

/** Declares that a tool calls `requestApproval`. */
export const requestsApprovals: Trait = requester.of(true)

/**
 * Asks for approval of the call that this caller would make with `tool` and `args`, or tells how that request stands.
 * It runs that tool's preview and nothing else. Leave guards' arguments, such as the idempotency key, out of `args`.
 */
export function requestApproval(call: Pick<Call, "get">, tool: string, args: JsonObject): Promise<RequestedApproval> {
  const request = call.get(requestSlot)
  if (!request) throw new TypeError("requestApproval() is for a tool with `traits: [requestsApprovals]`.")
  return request(tool, args)
}
