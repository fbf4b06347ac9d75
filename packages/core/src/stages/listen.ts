import * as Effect from "effect/Effect"
import type { CallError } from "../errors.ts"
import { findEntry } from "../protocol/target.ts"
import { BUS_RESET, CHANGES, type Change } from "../seam/bus.ts"
import type { Call } from "../seam/call.ts"
import type { JsonObject } from "../seam/json.ts"
import { MAX_TIMER_MS } from "../seam/limits.ts"
import { memoise } from "../seam/memo.ts"
import { principalKey } from "../seam/principal.ts"
import type { Result } from "../seam/result.ts"
import type { Service } from "../seam/service.ts"

const LISTS = ["tools", "prompts", "resources"] as const

/** Relays changes until the server drains or the caller's credential expires. */
function relay(call: Call, lists: readonly string[], uris: ReadonlySet<string>) {
  const { host, principal } = call
  const listChanged = (list: string) => call.notify({ method: `notifications/${list}/list_changed` })
  const updated = (uri: string) => call.notify({ method: "notifications/resources/updated", params: { uri } })

  function onChange(message: JsonObject) {
    const change = message as Change
    if (change.tenant !== undefined && change.tenant !== principal.tenant) return
    if (change.principal !== undefined && change.principal !== principalKey(principal)) return
    if ("uri" in change) {
      if (uris.has(change.uri)) updated(change.uri)
    } else if (lists.includes(change.list)) listChanged(change.list)
  }

  function onReset() {
    lists.forEach(listChanged)
    uris.forEach(updated)
  }

  return Effect.callback<Result>((resume) => {
    const stops = [host.bus.subscribe(CHANGES, onChange), host.bus.subscribe(BUS_RESET, onReset)]
    const { expiresAt } = principal
    const timer = expiresAt === undefined ? undefined : setTimeout(end, Math.min(expiresAt - Date.now(), MAX_TIMER_MS))
    function release() {
      for (const stop of stops) stop()
      clearTimeout(timer)
      open.delete(end)
    }
    function end() {
      release()
      resume(Effect.succeed({}))
    }
    const open = endersOf(host.draining).add(end)
    if (host.draining.aborted) end()
    return Effect.sync(release)
  })
}

/** One listener for all subscriptions: adding to an AbortSignal takes time in proportion to the listeners it has. */
const endersOf = memoise((draining: AbortSignal) => {
  const enders = new Set<() => void>()
  draining.addEventListener("abort", () => {
    for (const end of enders) end()
  })
  return enders
})

/** Answers `subscriptions/listen`. */
export function listen(backend: Service, call: Call): Effect.Effect<Result, CallError> {
  const wanted = call.params.notifications as JsonObject
  const { capabilities } = backend
  const lists = LISTS.filter((list) => wanted[`${list}ListChanged`] === true && capabilities[list]?.listChanged)
  const requested = capabilities.resources?.subscribe ? ((wanted.resourceSubscriptions ?? []) as string[]) : []
  const uris = [...new Set(requested)].filter((uri) => findEntry(call.catalog, "resources/read", { uri }))
  const notifications = {
    ...Object.fromEntries(lists.map((list) => [`${list}ListChanged`, true])),
    ...(uris.length > 0 && { resourceSubscriptions: uris }),
  }

  return Effect.scoped(
    Effect.gen(function* () {
      if (uris.length > 0 && backend.watch) yield* backend.watch(call, uris)
      call.notify({ method: "notifications/subscriptions/acknowledged", params: { notifications } })
      return yield* relay(call, lists, new Set(uris))
    }),
  )
}
