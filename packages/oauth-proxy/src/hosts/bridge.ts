// oidc-provider is a Koa application and routes are fetch handlers, so it is called with a request made in memory.
import { type IncomingMessage, type OutgoingHttpHeaders, ServerResponse } from "node:http"
import { Readable } from "node:stream"
import type { Provider } from "oidc-provider"

/** What the provider's request holds beside HTTP. */
export interface Asking {
  /** Asked before a client's document is fetched for it. */
  readonly mayFetch?: (() => boolean) | undefined
}

export interface Question extends Asking {
  readonly method?: string
  /** The path below the issuer, and the query. */
  readonly target: string
  readonly headers?: Readonly<Record<string, string | undefined>>
  readonly body?: string
}

export interface Reply {
  readonly status: number
  readonly headers: OutgoingHttpHeaders
  readonly body: string
}

export type Ask = (question: Question) => Promise<Reply>

/** The provider sees only what is passed here. It builds addresses from the issuer, whatever `Host` a caller sent. */
export function bridgeTo(provider: Provider): Ask {
  const serve = provider.callback()
  const { host, pathname, protocol } = new URL(provider.issuer)
  const socket = { encrypted: protocol === "https:" }

  return ({ method = "GET", target, headers, body = "", mayFetch }) =>
    new Promise((resolve, reject) => {
      const bytes = Buffer.from(body)
      const stream = new Readable({ read() {} })
      stream.push(bytes)
      stream.push(null)
      const request = Object.assign(stream, {
        method,
        url: target,
        baseUrl: pathname,
        socket,
        mayFetch,
        httpVersionMajor: 1,
        httpVersionMinor: 1,
        headers: { ...headers, host, accept: "application/json", "content-length": String(bytes.length) },
      }) as unknown as IncomingMessage
      const response = new ServerResponse(request)
      response.end = (text?: unknown) => {
        resolve({ status: response.statusCode, headers: response.getHeaders(), body: String(text ?? "") })
        return response
      }
      serve(request, response).catch(reject)
    })
}
