import { type Host, type StartupError, toStartupError } from "@bulkhead-mcp/core"
import { useStore } from "@bulkhead-mcp/store"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Settings } from "../options.ts"
import { type Accounts, createAccounts } from "../upstream/accounts.ts"
import { connectUpstream, type Upstream } from "../upstream/provider.ts"
import { type Approvals, createApprovals } from "./approvals.ts"
import { MIGRATIONS, type RecordsOf, recordsIn, TABLE } from "./records.ts"
import { type Revocations, watchRevocations } from "./revocations.ts"

export interface State {
  readonly host: Host
  readonly settings: Settings
  readonly recordsOf: RecordsOf
  readonly revocations: Revocations
  readonly approvals: Approvals
  readonly upstream: Upstream
  readonly accounts: Accounts
}

export const openState = Effect.fnUntraced(function* (
  host: Host,
  settings: Settings,
): Effect.fn.Return<State, StartupError, Scope.Scope> {
  const keys = host.keys()
  const store = yield* useStore(host, settings.store)
  yield* store.migrate("oauth-proxy", MIGRATIONS)
  store.expire({ table: TABLE })
  const recordsOf = recordsIn(store, keys, settings.issuer)
  const revocations = yield* Effect.acquireRelease(
    Effect.tryPromise({
      try: () => watchRevocations(recordsOf, store.bus, settings.limits.accessTokenMs),
      catch: toStartupError,
    }),
    ({ close }) => Effect.sync(close),
  )
  const approvals = createApprovals(recordsOf, revocations, settings.limits.signInMs)
  const upstream = connectUpstream(settings.upstream, `${settings.issuer}/callback`)
  const parts = { host, settings, recordsOf, revocations, approvals, upstream }
  return { ...parts, accounts: createAccounts(parts) }
})
