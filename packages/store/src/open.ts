import { join } from "node:path"
import { type Bus, checkOptions, type Host, resolveLimits, StartupError, toStartupError } from "@bulkhead-mcp/core"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as RcMap from "effect/RcMap"
import * as Scope from "effect/Scope"
import { parseLocation, STORE_FILE } from "./location.ts"
import type { Store, StoreOption, StoreOptions } from "./types.ts"

const DEFAULT_LIMITS = { timeoutMs: 5000, maxConnections: 16, sweepIntervalMs: 60_000 }

const opening = Effect.fnUntraced(function* (location: string, options: StoreOptions = {}) {
  checkOptions(options, [...Object.keys(DEFAULT_LIMITS), "create", "onError"], "The store")
  const { create = true, onError = () => {}, ...limits } = options
  const settings = { ...resolveLimits(DEFAULT_LIMITS, limits), create, onError }
  // The SQL modules take long to load, and a stdio server may never need them.
  const { makeStore } = yield* Effect.promise(() => import("./store.ts"))
  const scope = Scope.makeUnsafe()
  const close = Scope.close(scope, Exit.void)
  return yield* makeStore(parseLocation(location), settings, close).pipe(
    Scope.provide(scope),
    Effect.onError(() => close),
  )
})

/** Opens a store until `close` is called. Rejects with a `StartupError`. */
export const openStore = (location: string, options?: StoreOptions): Promise<Store> =>
  Effect.runPromise(opening(location, options))

/** Opens a store for as long as the scope lasts. */
export const acquireStore = (
  location: string,
  options?: StoreOptions,
): Effect.Effect<Store, StartupError, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.tryPromise({ try: () => openStore(location, options), catch: toStartupError }),
    (store) => Effect.promise(store.close),
  )

export class StoreService extends Context.Service<StoreService, Store>()("@bulkhead-mcp/store/Store") {
  static readonly layer = (location: string, options?: StoreOptions): Layer.Layer<StoreService, StartupError> =>
    Layer.effect(StoreService, acquireStore(location, options))
}

function defaultLocation(host: Host): string {
  if (process.env.BULKHEAD_STORE) return process.env.BULKHEAD_STORE
  if (host.exposure !== "network") return join(host.stateDirectory(), STORE_FILE)
  throw new StartupError({
    message:
      "This server stores data and is reachable beyond loopback, so its replicas need a shared store. " +
      "Set BULKHEAD_STORE or the `store` option to a postgres:// URL, or on a single machine to a SQLite file.",
  })
}

const opened = new WeakMap<Host, RcMap.RcMap<string, Store, StartupError>>()

const shared = Effect.fnUntraced(function* (host: Host, location: string | undefined) {
  const { target } = yield* Effect.try({
    try: () => parseLocation(location ?? defaultLocation(host)),
    catch: toStartupError,
  })
  let stores = opened.get(host)
  if (!stores) {
    const onError: StoreOptions["onError"] = (what, error) => host.log("warn", what, { error })
    // The map needs no scope of its own: each store closes when its last user does.
    stores = yield* Scope.provide(
      RcMap.make({ lookup: (key: string) => acquireStore(key, { onError }) }),
      Scope.makeUnsafe(),
    )
    opened.set(host, stores)
  }
  // The map keeps a failure for as long as anyone holds it, so let go of it for the next attempt.
  const hold = yield* Scope.fork(yield* Effect.scope)
  return yield* Effect.onError(Scope.provide(RcMap.get(stores, target), hold), () => Scope.close(hold, Exit.void))
})

/** A guard's store. Guards of one server that name the same location share one. It becomes a readiness check. */
export function useStore(host: Host, store?: StoreOption): Effect.Effect<Store, StartupError, Scope.Scope> {
  const found =
    typeof store === "object" && store && "sql" in store
      ? Effect.succeed(store)
      : shared(host, store as string | undefined)
  return Effect.tap(found, (each) => Effect.sync(() => addReadiness(host, each)))
}

const checked = new WeakMap<Host, Set<Store>>()

/** One check for all of a server's stores, because its name is public and a location is not. */
function addReadiness(host: Host, store: Store) {
  const stores = checked.get(host) ?? new Set()
  checked.set(host, stores.add(store))
  host.addReadiness("store", () => Promise.all([...stores].map((each) => each.ping())))
}

/** For `defineServer({ bus: storeBus() })`: changes then reach subscribers on every replica. */
export const storeBus =
  (store?: StoreOption) =>
  (host: Host): Effect.Effect<Bus, StartupError, Scope.Scope> =>
    Effect.map(useStore(host, store), ({ bus }) => bus)
