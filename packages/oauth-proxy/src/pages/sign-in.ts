// The browser's trip to the identity provider and back.
import { defineHandle } from "@bulkhead-mcp/core"
import { messagePage, type PageContext, type Pages, sealedCookie } from "@bulkhead-mcp/pages"
import { FLOW_MS } from "../hosts/provider.ts"
import type { State } from "../state/open.ts"
import { accountIdOf, type Identity, identityOf } from "../upstream/identity.ts"
import { type Checks, reasonOf, type Tokens, wasDeclined } from "../upstream/provider.ts"

/** Who last signed in in this browser. It opens the list of applications, and never gets a client a code by itself. */
export interface Visitor extends Pick<Identity, "subject" | "tenant" | "name"> {
  readonly accountId: string
  readonly signedInAt: number
}

/** The authorisation request that a sign-in is for. */
export interface Errand {
  readonly interaction: string
  /** The consent page was skipped because this account had already allowed as much. */
  readonly allowedBy?: string | undefined
}

export interface SignedIn {
  readonly accountId: string
  readonly identity: Identity
  readonly tokens: Tokens
}

/** Without `user`, the provider or the proxy's settings turned them away. */
export type Arrival = (c: PageContext, errand: Errand, user: SignedIn | undefined) => Promise<Response>

export interface SignIn {
  visitor(c: PageContext): Visitor | undefined
  /** Without an errand, it ends at the list of applications. */
  begin(c: PageContext, errand?: Errand, parameters?: Record<string, string>): Promise<Response>
  failed(c: PageContext, error: unknown): Promise<Response>
}

/** Several tabs may be signing in at once. */
const MOST_STATES = 8

export const expired = (c: PageContext): Promise<Response> =>
  messagePage(
    c,
    400,
    "This request is over",
    "It is too old, was already used, or began in another browser. Go back to your application and connect again.",
  )

export function addSignIn({ app }: Pages, state: State, arrive: Arrival): SignIn {
  const { host, settings, upstream, recordsOf } = state
  const attempts = recordsOf<{ readonly checks: Checks; readonly errand?: Errand | undefined }>("Attempt")
  const states = sealedCookie(defineHandle<readonly string[]>({ purpose: "OAuth proxy state", ttlMs: FLOW_MS }))
  const visitor = sealedCookie(
    defineHandle<Visitor>({ purpose: "OAuth proxy visitor", ttlMs: settings.limits.signInMs }),
  )

  function failed(c: PageContext, error: unknown) {
    host.log("warn", "A sign-in at the identity provider failed", { reason: reasonOf(error) })
    return messagePage(c, 502, "Sign-in failed", "Nothing was allowed. The reason is in the server's log.")
  }

  async function identify(query: string, checks: Checks): Promise<SignedIn | undefined> {
    try {
      const answer = await upstream.finish(query, checks)
      const identity = await identityOf((await upstream.claimsOf(answer)) ?? {}, settings)
      return identity && { identity, accountId: accountIdOf(identity, settings), tokens: answer.tokens }
    } catch (error) {
      if (!wasDeclined(error)) throw error
      host.log("info", "The identity provider did not sign a user in", { reason: reasonOf(error) })
      return undefined
    }
  }

  app.get("/callback", async (c) => {
    const given = c.req.query("state") ?? ""
    const open = states.get(c) ?? []
    // The cookie shows that this browser was sent upstream, and the record that nobody has come back yet.
    const attempt = open.includes(given) ? await attempts.take(given) : undefined
    if (!attempt) return expired(c)
    const others = open.filter((each) => each !== given)
    if (others.length > 0) states.set(c, others)
    else states.clear(c)

    let user: SignedIn | undefined
    try {
      user = await identify(new URL(c.req.url).search, attempt.checks)
    } catch (error) {
      return failed(c, error)
    }
    if (user) {
      const { subject, tenant, name } = user.identity
      visitor.set(c, { accountId: user.accountId, subject, tenant, name, signedInAt: Date.now() })
    }
    if (attempt.errand) return arrive(c, attempt.errand, user)
    return user
      ? c.redirect(`${c.env.base}/apps`, 303)
      : messagePage(c, 403, "No access", "This account was not signed in.")
  })

  app.post("/sign-out", (c) => {
    visitor.clear(c)
    const again = { label: "Sign in", href: `${c.env.base}/apps` }
    return messagePage(c, 200, "Signed out", "Applications that you allowed keep their access.", again)
  })

  return {
    failed,
    visitor: visitor.get,
    async begin(c, errand, parameters = {}) {
      const begun = await upstream.begin(parameters).catch((error) => failed(c, error))
      if (!("checks" in begun)) return begun
      const { url, checks } = begun
      await attempts.put(checks.state, { checks, errand }, { ttlMs: FLOW_MS })
      states.set(c, [checks.state, ...(states.get(c) ?? [])].slice(0, MOST_STATES))
      return c.redirect(url.href, 303)
    },
  }
}
