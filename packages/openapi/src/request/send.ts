import { type CallError, Unavailable, Unfinished } from "@bulkhead-mcp/core"
import * as Effect from "effect/Effect"
import type { Dispatcher } from "undici"
import type { BaseUrl } from "../tools/servers.ts"
import type { Request } from "./build.ts"

export interface Answer {
  readonly status: number
  readonly headers: Readonly<Record<string, string | string[] | undefined>>
  readonly bytes: Buffer
  /** More would have followed. */
  readonly cut: boolean
}

const MOST_REDIRECTS = 5
const REDIRECTS = new Set([301, 302, 303, 307, 308])

const lost = (cause: Error & { code?: string }) =>
  new Unfinished({
    code: "upstream_lost",
    message: `The API did not finish its answer (${cause.code ?? cause.name}). The request may have taken effect.`,
  })

/** Sends one request, once. undici starts a request just before it writes it, so until then nothing can have run. */
function exchange(dispatcher: Dispatcher, origin: string, request: Request, mostBytes: number, isFirst: boolean) {
  return Effect.callback<Answer, CallError>((resume) => {
    const { method, path, headers, body } = request
    const chunks: Buffer[] = []
    let controller: Dispatcher.DispatchController | undefined
    let head: Pick<Answer, "status" | "headers"> | undefined
    let size = 0
    let isOver = false

    function finish(outcome?: Effect.Effect<Answer, CallError>) {
      if (isOver) return
      isOver = true
      if (outcome) resume(outcome)
    }
    const answer = (cut: boolean) => Effect.succeed({ ...(head as Answer), bytes: Buffer.concat(chunks), cut })
    const abandon = () => controller?.abort(new Error("The answer is no longer wanted."))

    dispatcher.dispatch(
      // The call's own deadline bounds the wait. `idempotent: false` keeps undici from ever sending it again.
      { origin, method, path, headers, body: body ?? null, idempotent: false, headersTimeout: 0, bodyTimeout: 0 },
      {
        onRequestStart(started) {
          controller = started
          // The call was cancelled while it waited for a connection.
          if (isOver) abandon()
        },
        onResponseStart(_, status, received) {
          head = { status, headers: received }
        },
        onResponseData(_, chunk) {
          chunks.push(chunk)
          size += chunk.length
          if (size <= mostBytes) return
          finish(answer(true))
          abandon()
        },
        onResponseEnd: () => finish(answer(false)),
        onResponseError(_, cause) {
          const message = "The API cannot be reached. Nothing was sent."
          finish(Effect.fail(controller || !isFirst ? lost(cause) : new Unavailable({ message, cause })))
        },
      },
    )
    return Effect.sync(() => {
      finish()
      abandon()
    })
  })
}

/** Follows a redirect only for a request with no effect, and only within the API's own origin. */
export function send(
  dispatcher: Dispatcher,
  base: BaseUrl,
  request: Request,
  mostBytes: number,
): Effect.Effect<Answer, CallError> {
  const { origin } = base
  const follows = (request.method === "GET" || request.method === "HEAD") && request.body === undefined

  const attempt = (path: string, hops: number): Effect.Effect<Answer, CallError> =>
    Effect.flatMap(exchange(dispatcher, origin, { ...request, path }, mostBytes, hops === 0), (answer) => {
      const { location } = answer.headers
      const redirects = follows && hops < MOST_REDIRECTS && REDIRECTS.has(answer.status) && typeof location === "string"
      const next = redirects ? URL.parse(location, origin + path) : undefined
      return next?.origin === origin ? attempt(next.pathname + next.search, hops + 1) : Effect.succeed(answer)
    })
  return attempt(base.path + request.path, 0)
}
