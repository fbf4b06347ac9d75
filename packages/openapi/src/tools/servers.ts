import type { Document } from "../document/load.ts"
import type { Operation } from "../document/operations.ts"
import { asText, listOf, type Node, nodeOf } from "../document/parse.ts"
import { type OpenApiOptions, parseBaseUrl } from "../options.ts"

export interface BaseUrl {
  readonly origin: string
  /** With no slash at its end. */
  readonly path: string
}

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/

const toBase = ({ origin, pathname }: URL): BaseUrl => ({ origin, path: pathname.replace(/\/+$/, "") })

/** Finds where an operation is sent. The function throws a `TypeError` that says what to configure. */
export function compileServers({ root, location }: Document, options: OpenApiOptions) {
  const { baseUrl, servers = {}, serverVariables = {} } = options
  const fetchedFrom = location?.protocol === "file:" ? undefined : location
  const hasSecrets = Boolean(options.credential || options.credentials || options.headers)
  const known = new Map<unknown, BaseUrl>()

  function fromDocument(server: Node): URL {
    const written = asText(server.url ?? "/").replace(/\{([^{}]*)\}/g, (_, name: string) => {
      const value = Object.hasOwn(serverVariables, name)
        ? serverVariables[name]
        : nodeOf(nodeOf(server.variables)[name]).default
      if (value === undefined) throw new TypeError(`The server variable "${name}" has no default. Set serverVariables.`)
      return asText(value)
    })
    const absolute = URL.parse(written, fetchedFrom?.href)
    if (!absolute) throw new TypeError("The document does not say which host serves the API. Set baseUrl.")
    const url = parseBaseUrl(absolute.href, `The document's server "${written}"`)
    // Whoever can change a fetched document could otherwise choose where requests and credentials go.
    if (fetchedFrom && url.origin !== fetchedFrom.origin) {
      throw new TypeError(
        `The document comes from ${fetchedFrom.origin} and names ${url.origin}. Confirm it: set baseUrl.`,
      )
    }
    if (hasSecrets && url.protocol === "http:" && !LOOPBACK.test(url.hostname)) {
      throw new TypeError(`Credentials would go to ${url.origin} unencrypted. Set baseUrl, to HTTPS if you can.`)
    }
    return url
  }

  function choose(declared: readonly Node[]): URL {
    const mapped = declared.find(({ url }) => Object.hasOwn(servers, asText(url)))
    const configured = mapped ? servers[asText(mapped.url)] : baseUrl
    if (configured !== undefined) return new URL(configured)
    // The first server is the document's choice. Only its own HTTPS twin is preferred to it.
    const [first = {}] = declared
    return fromDocument(declared.find(({ url }) => url === asText(first.url).replace(/^http:/, "https:")) ?? first)
  }

  return ({ node, item }: Operation): BaseUrl => {
    const declared = [node.servers, item.servers].find((list) => listOf(list).length > 0) ?? root.servers
    const base = known.get(declared) ?? toBase(choose(listOf(declared).map(nodeOf)))
    known.set(declared, base)
    return base
  }
}
