// A customer as clients see one.
import type { Call } from "@bulkhead-mcp/core"
import * as z from "zod"

/** One spelling for each: a change made to `c-01` would never reach the subscribers of `c-1`. */
export const customerId = z
  .string()
  .regex(/^c-[1-9]\d{0,8}$/)
  .describe("Such as c-12")

export const status = z.enum(["lead", "active", "paused", "closed"])

export const summary = z.object({ id: customerId, name: z.string(), status, email: z.string() })

export const note = z.object({ author: z.string(), text: z.string(), written_at: z.string() })

export const customer = summary.extend({ notes: z.array(note).describe("The latest 20, oldest first") })

export type Status = z.infer<typeof status>
export type Summary = z.infer<typeof summary>
export type Note = z.infer<typeof note>
export type Customer = z.infer<typeof customer>

export const uriOf = (id: string): string => `crm://customers/${id}`

/** Tells the subscribers of the caller's tenant, whichever replica they listen on. */
export function announce({ host, principal: { tenant } }: Call, id: string, { listChanged = false } = {}): void {
  host.changed({ uri: uriOf(id), tenant })
  if (listChanged) host.changed({ list: "resources", tenant })
}
