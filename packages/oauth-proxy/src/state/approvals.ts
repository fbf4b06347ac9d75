// What each user has allowed each client. Every authorisation makes a grant, which ends with its approval.
import { randomUUID } from "node:crypto"
import { digest, own } from "@bulkhead-mcp/core"
import type { RecordsOf } from "./records.ts"
import { type Revocations, sessionOfGrant } from "./revocations.ts"

/** One authorisation request, as the user is asked about it. */
export interface Asked {
  readonly clientId: string
  readonly clientName: string
  /** Who vouches for the name: the proxy's owner, the host of the client's document, or nobody. */
  readonly source: "owner" | "document" | "self"
  readonly redirectUri: string
  readonly resource: string
  readonly scopes: readonly string[]
}

export interface Approval extends Pick<Asked, "clientId" | "clientName" | "source"> {
  readonly redirectUris: readonly string[]
  /** By resource. */
  readonly scopes: Readonly<Record<string, readonly string[]>>
  readonly approvedAt: number
}

export interface Approvals {
  get(accountId: string, clientId: string): Promise<Approval | undefined>
  list(accountId: string): Promise<Approval[]>
  covers(accountId: string, asked: Asked): Promise<boolean>
  /** Gives the id for the new grant. */
  approve(accountId: string, asked: Asked): Promise<string>
  revoke(accountId: string, clientId: string): Promise<Approval | undefined>
  /** Ends one grant with its tokens, and leaves the approval. */
  endGrant(grantId: string): Promise<void>
}

const MOST_REDIRECTS = 10

const approvalId = (accountId: string, clientId: string) => `${accountId}.${digest(clientId)}`

// A grant's id begins with its account's and its approval's, so that a refresh needs no look-up to find them.
export const accountOfGrant = (grantId: string): string => grantId.slice(0, grantId.indexOf("."))
export const approvalOfGrant = (grantId: string): string => grantId.slice(0, grantId.lastIndexOf("."))

export function createApprovals(recordsOf: RecordsOf, revocations: Revocations, ttlMs: number): Approvals {
  const approvals = recordsOf<Approval>("Approval")
  const grants = recordsOf<{ readonly jti: string }>("Grant")
  const get: Approvals["get"] = (accountId, clientId) => approvals.get(approvalId(accountId, clientId))

  return {
    get,
    list: async (accountId) => (await approvals.children(accountId)).sort((a, b) => b.approvedAt - a.approvedAt),

    async covers(accountId, { clientId, redirectUri, resource, scopes }) {
      const approval = await get(accountId, clientId)
      const allowed = approval?.redirectUris.includes(redirectUri) ? own(approval.scopes, resource) : undefined
      return allowed !== undefined && scopes.every((scope) => allowed.includes(scope))
    },

    async approve(accountId, { clientId, clientName, source, redirectUri, resource, scopes }) {
      const id = approvalId(accountId, clientId)
      const earlier = await approvals.get(id)
      const approval: Approval = {
        clientId,
        clientName,
        source,
        redirectUris: [...new Set([redirectUri, ...(earlier?.redirectUris ?? [])])].slice(0, MOST_REDIRECTS),
        scopes: {
          ...earlier?.scopes,
          [resource]: [...new Set([...(own(earlier?.scopes, resource) ?? []), ...scopes])],
        },
        approvedAt: Date.now(),
      }
      await approvals.put(id, approval, { ttlMs, parent: accountId })
      return `${id}.${randomUUID()}`
    },

    async revoke(accountId, clientId) {
      const id = approvalId(accountId, clientId)
      // Grants first: after a failure in between, the client is still listed and can be revoked again.
      await revocations.add((await grants.children(id)).map(({ jti }) => sessionOfGrant(jti)))
      await grants.removeChildren(id)
      return approvals.take(id)
    },

    async endGrant(grantId) {
      await revocations.add([sessionOfGrant(grantId)])
      await grants.take(grantId)
    },
  }
}
