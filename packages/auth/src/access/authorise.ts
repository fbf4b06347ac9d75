import { type AdmissionStep, Forbidden, type Middleware, StartupError } from "@bulkhead-mcp/core"
import * as Effect from "effect/Effect"
import type { StepUp } from "../admission/resource.ts"
import { checkShape, is, recordOf, type Shape } from "../options.ts"
import { checkArguments, DEFAULT_TENANT_ARGUMENTS } from "./arguments.ts"
import { entitle } from "./entitlement.ts"
import { compileRulebook, type RuleOptions } from "./rules.ts"

export interface AccessOptions extends RuleOptions {
  /** Scopes that include others: `{ "crm:write": ["crm:read"] }`. */
  readonly implies?: Readonly<Record<string, readonly string[]>> | undefined
  /** Arguments that may hold only the caller's own tenant. Default: `tenant`, `tenant_id` and `tenantId`. */
  readonly tenantArguments?: readonly string[] | undefined
  /** Refuses callers who have no tenant. */
  readonly requireTenant?: boolean | undefined
  /** For a backend whose tools arrive later. Otherwise a rule whose name matches nothing stops the start. */
  readonly allowUnusedRules?: boolean | undefined
}

export const ACCESS_SHAPE: Shape = {
  tools: is.object,
  prompts: is.object,
  resources: is.object,
  entries: is.function,
  profile: is.object,
  clientProfiles: is.object,
  implies: recordOf(is.scopes),
  tenantArguments: is.names,
  requireTenant: is.flag,
  allowUnusedRules: is.flag,
}

const demandTenant: AdmissionStep = (_credentials, principal) =>
  principal && principal.tenant === undefined
    ? Effect.fail(new Forbidden({ message: "This server needs a tenant, and the caller's credential names none." }))
    : Effect.succeed(principal)

export function accessControl(options: AccessOptions, stepUp: StepUp, enforces: readonly string[]): Middleware[] {
  const { implies, tenantArguments = DEFAULT_TENANT_ARGUMENTS } = options
  const rulebook = compileRulebook(options)
  return [
    {
      name: "authorise",
      place: "authorise",
      enforces,
      wrap: Effect.fnUntraced(function* (inner, host) {
        const unused = options.allowUnusedRules ? [] : rulebook.unused(yield* inner.catalog())
        if (unused.length > 0) {
          const message = `Access rules name what the server does not have: ${unused.join(", ")}. Correct the names, or set \`allowUnusedRules: true\` if they arrive later.`
          return yield* new StartupError({ message })
        }
        if (options.requireTenant && host.exposure !== "local") host.addAdmission(demandTenant)
        return entitle(inner, host, { rulebook, implies, stepUp })
      }),
    },
    {
      name: "argument-rules",
      place: "argument-rules",
      wrap: (inner, host) => checkArguments(inner, host, rulebook, tenantArguments),
    },
  ]
}

export interface AuthoriseOptions extends AccessOptions {
  /** Serves callers whom nobody has identified, as `anonymous`, who has no scopes, roles or tenant. */
  readonly allowAnonymous?: boolean | undefined
}

const NO_STEP_UP: StepUp = { prefixOf: () => undefined, challenge: () => undefined }

/** Authorisation with no token checks: for stdio, or for principals that the surrounding application establishes. */
export function authorise(options: AuthoriseOptions = {}): Middleware[] {
  checkShape(options, { ...ACCESS_SHAPE, allowAnonymous: is.flag }, "authorise")
  if (options.allowAnonymous && options.requireTenant) {
    throw new TypeError("authorise: anonymous callers have no tenant, so allowAnonymous excludes requireTenant.")
  }
  return accessControl(options, NO_STEP_UP, options.allowAnonymous ? [] : ["auth"])
}
