// A request in words, for forms, terminals and the page. Nothing is cut short, and nothing in it can hide.
import { anonymous, localUser } from "@bulkhead-mcp/core"
import { visible, visibleLine } from "@bulkhead-mcp/pages/text"
import type { Approval, ApprovalSummary } from "./types.ts"

/** Indenting deeply nested data multiplies its size. */
const LONGEST_INDENTED = 100_000

/** As JSON, so that `"5"`, `5` and `"5 "` look different. */
export function describeValue(value: unknown): string {
  const compact = JSON.stringify(value)
  return visible(compact.length > 60 && compact.length < LONGEST_INDENTED ? JSON.stringify(value, null, 2) : compact)
}

export function describeCaller({ caller: { issuer, subject, tenant, name } }: Pick<ApprovalSummary, "caller">): string {
  if (issuer === localUser.issuer) return "The user of this computer"
  if (issuer === anonymous.issuer) return "Someone who has not signed in"
  return visibleLine(`${name && name !== subject ? `${name} (${subject})` : subject}${tenant ? ` of ${tenant}` : ""}`)
}

/** Names are in quotes, because the client may have chosen them. */
export function describeClient({ client: { id, registeredAs, name } }: Pick<ApprovalSummary, "client">): string {
  const claimed = name === undefined || name === registeredAs ? undefined : `calls itself ${JSON.stringify(name)}`
  if (!id) return visibleLine(`A client that ${claimed ?? "gives no name"}`)
  const known = registeredAs && registeredAs !== id ? `${JSON.stringify(registeredAs)} (${id})` : id
  return visibleLine(claimed ? `${known}, which ${claimed}` : known)
}

export interface Argument {
  readonly name: string
  readonly value: unknown
  readonly isDefault: boolean
}

export const argumentsOf = ({ arguments: sent, defaults }: Approval): Argument[] =>
  Object.entries({ ...sent, ...defaults }).map(([name, value]) => ({
    name,
    value,
    isDefault: !Object.hasOwn(sent, name),
  }))

const indent = (text: string) => text.replace(/^/gm, "  ")

/** The arguments and the preview as plain text. They are indented, so that none of their lines passes for ours. */
export function describeCall(request: Approval): string {
  const { preview } = request
  const lines = argumentsOf(request).map(
    ({ name, value, isDefault }) => `${visibleLine(name)}: ${describeValue(value)}${isDefault ? " (default)" : ""}`,
  )
  const listed = lines.length === 0 ? "No arguments." : `Arguments:\n${indent(lines.join("\n"))}`
  return preview === undefined ? listed : `${listed}\nPreview:\n${indent(visible(preview))}`
}
