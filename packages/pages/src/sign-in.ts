import { defineHandle, limitAnswers } from "@bulkhead-mcp/core"
import type { MiddlewareHandler } from "hono"
import * as oidc from "openid-client"
import type { PageContext, PageEnv } from "./context.ts"
import { sealedCookie } from "./cookies.ts"
import { checkSignInOptions, type Person, personOf, type SignInOptions } from "./identity.ts"
import { messagePage } from "./layout.ts"
import type { Pages } from "./pages.ts"

export type { Person, SignInOptions }

export interface SignIn {
  /** Lets a request pass only from someone who has signed in and, if any are named, has one of `roles`. */
  required(rule?: { readonly roles?: readonly string[] }): MiddlewareHandler<PageEnv>
  /** Sends the browser to the provider, and afterwards back to this page. */
  start(c: PageContext): Promise<Response>
}

interface Attempt {
  readonly state: string
  readonly nonce: string
  readonly verifier: string
  /** Below the base, so that it can lead to no other site. */
  readonly returnTo: string
}

const attemptsKind = defineHandle<readonly Attempt[]>({ purpose: "sign-in attempt", ttlMs: 10 * 60_000 })
/** Several tabs may be signing in at once, and all must fit in one cookie. */
const MOST_ATTEMPTS = 4
const LONGEST_RETURN = 500
const PROVIDER_WAIT_SECONDS = 10

/** OpenID Connect's default is Basic, whose encoding providers disagree on, so the form is used where it is offered. */
export const clientAuthentication =
  (secret: string | undefined, method: SignInOptions["secretMethod"]): oidc.ClientAuth =>
  (server, ...request) => {
    const offersPost = server.token_endpoint_auth_methods_supported?.includes("client_secret_post")
    const inBody = method ? method === "client_secret_post" : offersPost
    const withSecret = inBody ? oidc.ClientSecretPost : oidc.ClientSecretBasic
    return (secret === undefined ? oidc.None() : withSecret(secret))(server, ...request)
  }

async function discover({ issuer, clientId, clientSecret, secretMethod }: SignInOptions): Promise<oidc.Configuration> {
  const url = new URL(issuer)
  return oidc.discovery(url, clientId, undefined, clientAuthentication(clientSecret, secretMethod), {
    timeout: PROVIDER_WAIT_SECONDS,
    [oidc.customFetch]: limitAnswers() as oidc.CustomFetch,
    execute: url.protocol === "http:" ? [oidc.allowInsecureRequests] : [],
  })
}

/**
 * Adds OpenID Connect sign-in: `/callback`, which is the redirect address to register, `/sign-in` and `/sign-out`.
 * Call it before adding pages. Only its own cookie signs anyone in: no access token does.
 */
export function addSignIn({ app, host }: Pages, options: SignInOptions): SignIn {
  checkSignInOptions(options)
  const { issuer, clientId, scopes = ["profile", "email"], sessionMs = 3_600_000 } = options
  // On a network with no key, this stops the start.
  host.keys()
  const provider = JSON.stringify([issuer, clientId])
  const session = sealedCookie(defineHandle<Person>({ purpose: "sign-in", ttlMs: sessionMs }), provider)
  const attempts = sealedCookie(attemptsKind, provider)

  let discovered: Promise<oidc.Configuration> | undefined
  function configuration() {
    discovered ??= discover(options).catch((error) => {
      discovered = undefined
      throw error
    })
    return discovered
  }

  const again = (c: PageContext, path = "/") => ({ label: "Sign in", href: c.env.base + path })

  function failed(c: PageContext, error: unknown, returnTo: string) {
    const code = (error as { error?: unknown } | undefined)?.error
    host.log("warn", "A sign-in failed", { issuer, code, error })
    return error instanceof oidc.AuthorizationResponseError
      ? messagePage(c, 403, "Not signed in", "The identity provider did not sign you in.", again(c, returnTo))
      : messagePage(c, 502, "Sign-in failed", "The reason is in the server's log.", again(c, returnTo))
  }

  async function begin(c: PageContext, wanted: string, parameters: Record<string, string> = {}) {
    const returnTo = wanted.length <= LONGEST_RETURN ? wanted : "/"
    const [state, nonce, verifier] = [oidc.randomState(), oidc.randomNonce(), oidc.randomPKCECodeVerifier()]
    let url: URL
    try {
      url = oidc.buildAuthorizationUrl(await configuration(), {
        ...parameters,
        redirect_uri: `${c.env.base}/callback`,
        scope: [...new Set(["openid", ...scopes])].join(" "),
        code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
        code_challenge_method: "S256",
        state,
        nonce,
      })
    } catch (error) {
      return failed(c, error, returnTo)
    }
    attempts.set(c, [{ state, nonce, verifier, returnTo }, ...(attempts.get(c) ?? [])].slice(0, MOST_ATTEMPTS))
    return c.redirect(url.href, 303)
  }

  const here = (c: PageContext) => c.env.path + new URL(c.req.url).search

  // A form that was posted after the sign-in ended cannot be carried through the provider.
  const start: SignIn["start"] = (c) =>
    c.req.method === "GET" || c.req.method === "HEAD"
      ? begin(c, here(c))
      : messagePage(c, 403, "Sign in first", "You are not signed in. Nothing was changed.", again(c))

  app.use((c, next) => {
    c.set("person", session.get(c))
    return next()
  })

  app.get("/sign-in", (c) => begin(c, "/", { prompt: "login" }))

  app.get("/callback", async (c) => {
    const open = attempts.get(c) ?? []
    const attempt = open.find(({ state }) => state === c.req.query("state"))
    if (!attempt) {
      return messagePage(c, 400, "Sign-in expired", "This sign-in is too old, or began in another browser.", again(c))
    }
    const others = open.filter((each) => each !== attempt)
    if (others.length > 0) attempts.set(c, others)
    else attempts.clear(c)

    try {
      const config = await configuration()
      const tokens = await oidc.authorizationCodeGrant(config, new URL(c.env.base + here(c)), {
        expectedState: attempt.state,
        expectedNonce: attempt.nonce,
        pkceCodeVerifier: attempt.verifier,
      })
      const pairwise = config.serverMetadata().subject_types_supported?.includes("public") === false
      const person = await personOf({ ...tokens.claims() }, options, pairwise)
      if (!person) return messagePage(c, 403, "No access", "This account may not sign in here.", again(c, "/sign-in"))
      session.set(c, person)
      host.emit({ type: "sign-in", outcome: "completed", principal: { ...person, scopes: [] }, peer: c.env.peer })
      return c.redirect(c.env.base + attempt.returnTo, 303)
    } catch (error) {
      return failed(c, error, attempt.returnTo)
    }
  })

  app.post("/sign-out", (c) => {
    session.clear(c)
    c.set("person", undefined)
    return messagePage(c, 200, "Signed out", "You have signed out of this site.", again(c, "/sign-in"))
  })

  return {
    start,
    required:
      ({ roles } = {}) =>
      async (c, next) => {
        const person = c.get("person")
        if (!person) return start(c)
        if (roles && !roles.some((role) => person.roles.includes(role))) {
          return messagePage(c, 403, "No access", `This page needs the role ${roles.join(" or ")}.`)
        }
        return next()
      },
  }
}
