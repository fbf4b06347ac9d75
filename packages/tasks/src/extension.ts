// The methods and notifications of the Tasks extension.
import {
  type Call,
  type CallError,
  InvalidParams,
  isJsonObject,
  type JsonObject,
  MissingCapability,
  type Notification,
  type Result,
  type Service,
  TASKS_EXTENSION,
} from "@bulkhead-mcp/core"
import * as Effect from "effect/Effect"
import * as Latch from "effect/Latch"
import * as Schedule from "effect/Schedule"
import type { Desk } from "./desk.ts"
import { withContent } from "./endings.ts"
import { hasEnded, type Row, type TaskView } from "./records.ts"
import { declaresTasks } from "./request.ts"

type Answer = Effect.Effect<Result, CallError>

const MOST_WATCHED = 1000
const ACKNOWLEDGED = "notifications/subscriptions/acknowledged"

export const needsTasks = (what: string): MissingCapability =>
  new MissingCapability({
    message: `${what} needs a client that declares the extension ${TASKS_EXTENSION}.`,
    required: { extensions: { [TASKS_EXTENSION]: {} } },
  })

export const taskResult = ({ inputRequests, result, error, ...task }: TaskView): Result => ({
  resultType: "task",
  ...task,
})

const asSent = (task: TaskView): TaskView => (task.result ? { ...task, result: withContent(task.result) } : task)

const invalid = (problem: string) => Effect.fail(new InvalidParams({ message: `Invalid params: ${problem}.` }))

/** A backend may have tasks of its own. */
export const orBackend =
  (inner: Service, call: Call) =>
  (error: CallError): Answer =>
    error._tag === "NotFound" && inner.capabilities.extensions?.[TASKS_EXTENSION]
      ? inner.handle(call)
      : Effect.fail(error)

/** `tasks/get`, `tasks/update` and `tasks/cancel`. */
export function serveTaskMethod(desk: Desk, inner: Service, call: Call): Answer {
  const { method, params } = call
  const { taskId, inputResponses } = params
  if (!declaresTasks(call)) return Effect.fail(needsTasks(method))
  if (typeof taskId !== "string") return invalid("taskId must be a string")
  if (
    method === "tasks/update" &&
    !(isJsonObject(inputResponses) && Object.values(inputResponses).every(isJsonObject))
  ) {
    return invalid("inputResponses must be an object whose values are objects")
  }
  return Effect.matchEffect(desk.find(call, taskId), {
    onSuccess(row): Answer {
      if (method === "tasks/get") return Effect.succeed(asSent(desk.records.view(row)))
      return Effect.as(
        method === "tasks/cancel" ? desk.cancel(call, row) : desk.answer(row, inputResponses as JsonObject),
        {},
      )
    },
    onFailure: orBackend(inner, call),
  })
}

/** Sends each task as it is now, because it may have changed since the client last looked, and then at each change. */
const relay = Effect.fnUntraced(function* (
  { records }: Desk,
  call: Call,
  rows: readonly Row[],
  acknowledged: Latch.Latch,
) {
  const changed = new Set(rows.map(({ id }) => id))
  const sent = new Map<string, number>()
  const news = Latch.makeUnsafe(true)
  const stops = new Map<string, () => void>()
  for (const id of changed) {
    stops.set(
      id,
      records.signals.watch(id, () => changed.add(id) && news.openUnsafe()),
    )
  }
  yield* Effect.addFinalizer(() =>
    Effect.sync(() => {
      for (const stop of stops.values()) stop()
    }),
  )

  const send = (id: string) =>
    Effect.map(records.find(id), (row) => {
      if (!row || hasEnded(row)) stops.get(id)?.()
      if (!row || sent.get(id) === row.revision) return
      sent.set(id, row.revision)
      call.notify({ method: "notifications/tasks", params: asSent(records.view(row)) })
    })

  yield* acknowledged.await
  while (true) {
    yield* news.await
    news.closeUnsafe()
    const ids = [...changed]
    changed.clear()
    yield* Effect.retry(Effect.forEach(ids, send, { discard: true }), Schedule.spaced(1000))
  }
})

/** Adds the caller's own tasks to a subscription that `core` serves. */
export function listen(desk: Desk, inner: Service, call: Call): Answer {
  const { taskIds } = call.params.notifications as JsonObject
  if (taskIds === undefined) return inner.handle(call)
  if (!declaresTasks(call)) return Effect.fail(needsTasks("Listening to tasks"))
  if (!Array.isArray(taskIds) || taskIds.length > MOST_WATCHED || !taskIds.every((id) => typeof id === "string")) {
    return invalid(`taskIds must be a list of at most ${MOST_WATCHED} ids`)
  }
  const owned = (id: string) => Effect.catchTag(desk.find(call, id), "NotFound", () => Effect.undefined)

  return Effect.scoped(
    Effect.gen(function* () {
      const rows = (yield* Effect.forEach(new Set(taskIds), owned)).filter((row) => row !== undefined)
      const acknowledged = Latch.makeUnsafe()
      function notify(notification: Notification) {
        if (notification.method !== ACKNOWLEDGED) return call.notify(notification)
        const notifications = {
          ...(notification.params?.notifications as JsonObject),
          taskIds: rows.map(({ id }) => id),
        }
        call.notify({ method: ACKNOWLEDGED, params: { ...notification.params, notifications } })
        acknowledged.openUnsafe()
      }
      yield* Effect.forkScoped(relay(desk, call, rows, acknowledged))
      return yield* inner.handle(call.with({ notify }))
    }),
  )
}
