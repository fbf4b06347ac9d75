// What each guard gets: its options in code, then the environment, then what follows from the shared store.
import { storeSink } from "@bulkhead-mcp/audit/store"
import type { AuthOptions, IssuerOptions } from "@bulkhead-mcp/auth"
import { storeReplayGuard } from "@bulkhead-mcp/auth/store"
import { StartupError } from "@bulkhead-mcp/core"
import type { StoreOption } from "@bulkhead-mcp/store"
import type { Variables } from "./environment.ts"
import { type GuardName, type GuardOptions, type PresetOptions, turnedOff } from "./options.ts"

export interface Settings extends GuardOptions {
  readonly store: StoreOption | undefined
  readonly keys: readonly string[] | undefined
}

/** Shorter values are words, such as a development password, and masking them would spoil ordinary text. */
const SHORTEST_SECRET = 16

/** Later parts win, and `undefined` never replaces a value. */
const merge = <T extends object>(...parts: (T | undefined)[]): T =>
  Object.fromEntries(
    parts.flatMap((part) => Object.entries(part ?? {})).filter(([, value]) => value !== undefined),
  ) as T

const issuersOf = ({ issuer }: AuthOptions): (string | IssuerOptions)[] => [issuer ?? []].flat()

export const checksTokens = (auth: AuthOptions): boolean => auth.issuer !== undefined || auth.apiKeys !== undefined

function authOf(given: AuthOptions, env: Variables, store: StoreOption | undefined): AuthOptions {
  const auth = merge<AuthOptions>({ issuer: env.ISSUER, audience: env.AUDIENCE }, given)
  if (!checksTokens(auth)) return auth
  const byAddress = issuersOf(auth).some((issuer) => typeof issuer === "string")
  if (byAddress && auth.audience === undefined) {
    throw new StartupError({
      message:
        "Set BULKHEAD_AUDIENCE, or `auth.audience` in preset(), to what this server's tokens have in `aud`: usually its public address.",
    })
  }
  const stray = (["TENANT_CLAIM", "ROLES_CLAIM", "INTROSPECTION_CLIENT_ID"] as const).find((name) => env[name])
  if (stray && !byAddress) {
    throw new StartupError({
      message: `Cannot use BULKHEAD_${stray}. It applies to an issuer given as an address: set it in the issuer's own options.`,
    })
  }
  const { TENANT_CLAIM: tenant, ROLES_CLAIM: roles } = env
  const { INTROSPECTION_CLIENT_ID: clientId, INTROSPECTION_CLIENT_SECRET: clientSecret } = env
  return merge<AuthOptions>({ introspection: clientId ? { clientId, clientSecret } : undefined }, auth, {
    claims: tenant || roles ? merge<NonNullable<AuthOptions["claims"]>>({ tenant, roles }, auth.claims) : undefined,
    dpop: store === undefined ? undefined : merge({ replay: storeReplayGuard(store) }, auth.dpop as object),
  })
}

function signInOf(auth: AuthOptions, env: Variables): GuardOptions["approval"]["signIn"] {
  const { APPROVAL_CLIENT_ID: clientId, APPROVAL_CLIENT_SECRET: clientSecret } = env
  if (!clientId) return undefined
  const [issuer, another] = issuersOf(auth)
  if (issuer === undefined || another !== undefined) {
    throw new StartupError({
      message: "Cannot use BULKHEAD_APPROVAL_CLIENT_ID. It needs exactly one issuer: otherwise set `approval.signIn`.",
    })
  }
  const { url, claims } = typeof issuer === "string" ? { url: issuer, claims: auth.claims } : issuer
  // An approver's tenant and roles must mean what a caller's do. A sign-in can follow only a plain name.
  function named(source: unknown) {
    if (source === undefined || typeof source === "string") return source
    throw new StartupError({
      message:
        "Cannot use BULKHEAD_APPROVAL_CLIENT_ID, because auth reads the tenant or the roles with a list or a function. " +
        "Set `approval.signIn`, with an `identify` that reads them in the same way.",
    })
  }
  return { issuer: url, clientId, clientSecret, claims: { tenant: named(claims?.tenant), roles: named(claims?.roles) } }
}

export function resolveSettings(options: PresetOptions, env: Variables): Settings {
  const given = <Name extends GuardName>(name: Name) =>
    ((options[name] === turnedOff ? undefined : options[name]) ?? {}) as GuardOptions[Name]
  const store = options.store ?? env.STORE
  const keys = options.keys ?? env.KEYS

  const auth = options.auth === turnedOff ? {} : authOf(given("auth"), env, store)
  const signIn = options.approval === turnedOff ? undefined : (given("approval").signIn ?? signInOf(auth, env))
  const sink = env.AUDIT?.(store) ?? (store === undefined ? undefined : storeSink(store))
  const rateLimit = merge<GuardOptions["rateLimit"]>(
    { store: env.RATE_LIMIT_STORE ?? store, limits: env.RATE_LIMIT ? [{ limit: env.RATE_LIMIT }] : undefined },
    given("rateLimit"),
  )
  const ownSecrets = [...(keys ?? []), auth.introspection?.clientSecret, signIn?.clientSecret].filter(
    (secret): secret is string => typeof secret === "string" && secret.length >= SHORTEST_SECRET,
  )
  const { values = [] } = given("redaction")

  return {
    store,
    keys,
    auth,
    audit: merge<GuardOptions["audit"]>(
      { sink: given("audit").directory === undefined ? sink : undefined, retainMs: env.AUDIT_RETAIN_DAYS },
      given("audit"),
    ),
    redaction: { ...given("redaction"), values: Array.isArray(values) ? [...values, ...ownSecrets] : values },
    rateLimit: rateLimit.store === "memory" ? { ...rateLimit, store: undefined } : rateLimit,
    cachePolicy: given("cachePolicy"),
    telemetry: merge<GuardOptions["telemetry"]>({ log: env.LOG }, given("telemetry")),
    idempotency: merge<GuardOptions["idempotency"]>({ store }, given("idempotency")),
    approval: merge<GuardOptions["approval"]>({ store, signIn }, given("approval")),
    tasks: merge<GuardOptions["tasks"]>({ store }, given("tasks")),
  }
}
