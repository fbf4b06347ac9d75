import { redact } from "@bulkhead-mcp/redaction"
import { ifNotTested, need } from "../errors.ts"
import { keyHeadersOf, type Options, tokensOf } from "../options.ts"
import { Budget } from "../wire/budget.ts"
import { type Child, startChild } from "../wire/child.ts"
import { Client, type Era, type Seen } from "../wire/client.ts"
import { exchange, httpLink } from "../wire/http.ts"
import { type Answer, describe } from "../wire/link.ts"

export interface Address {
  readonly url?: URL | undefined
  /** Null for no credentials at all. Default: the first identity's. */
  readonly token?: string | null | undefined
}

/** An address without its query, which may hold a key. */
export const labelOf = (url: URL): string => redact(url.origin + url.pathname)

/** The server under check: makes clients for it, keeps what they saw, and ends whatever was started. */
export class Target {
  readonly options: Options
  readonly budget: Budget
  readonly url: URL | undefined
  readonly label: string
  readonly seen: Seen[] = []
  readonly children: Child[] = []
  readonly #sessions: { url: URL; client: Client }[] = []
  readonly #clients = new Map<string, Promise<Client>>()

  constructor(options: Options) {
    this.options = options
    this.budget = new Budget(options.limits, [
      ...tokensOf(options),
      ...keyHeadersOf(options).map(([, value]) => value.replace(/^(Bearer|Basic) /i, "")),
    ])
    this.url = options.url === undefined ? undefined : new URL(options.url)
    this.label = this.url ? labelOf(this.url) : redact([options.command, ...options.args].join(" "))
  }

  /** A client that has sent nothing yet. For a command, it has a new process, and the one before is ended. */
  async client(era: Era, { url = this.url, token }: Address = {}): Promise<Client> {
    const { budget, options } = this
    const bearer = token === undefined ? Object.values(options.identities)[0]?.token : token
    const given = Object.entries(options.headers).map(([name, value]) => [name.toLowerCase(), value])
    // Beside a token, a key may be for a proxy on the way. Alone, it is the credential that `token` replaces.
    const replaced = token !== undefined && Object.keys(options.identities).length === 0 ? keyHeadersOf(options) : []
    const headers = {
      ...Object.fromEntries([...given, ...replaced.map(([name]) => [name, undefined])]),
      ...(bearer !== undefined && { authorization: bearer ? `Bearer ${bearer}` : undefined }),
    }
    const link = url ? httpLink(budget, url) : await this.#restart()
    return new Client({ budget, link, era, headers, observe: (seen) => this.seen.push(seen) })
  }

  async #restart(): Promise<Child> {
    await this.children.at(-1)?.stop()
    const child = await startChild(this.budget, this.options)
    this.children.push(child)
    return child
  }

  async begin(client: Client, greeting: Answer, url = this.url): Promise<Client> {
    const begun = await client.begin(greeting)
    if (url && begun.caller.headers["mcp-session-id"]) this.#sessions.push({ url, client: begun })
    return begun
  }

  /** A client that is ready for any request, over HTTP. @throws {NotTested} if it is refused a session. */
  connect(era: Era, address: Address): Promise<Client> {
    const key = JSON.stringify([era, address.url, address.token])
    const connect = async () => {
      const client = await this.client(era, address)
      if (client.modern) return client
      const greeting = await client.greet()
      need(greeting.result, `initialize got ${describe(greeting)}`)
      return this.begin(client, greeting, address.url)
    }
    if (!this.#clients.has(key)) this.#clients.set(key, connect())
    return this.#clients.get(key) as Promise<Client>
  }

  async close(): Promise<void> {
    await Promise.all([
      ...this.children.map((child) => child.stop()),
      ...this.#sessions.map(({ url, client }) =>
        exchange(this.budget, url, "DELETE", { headers: client.caller.headers, timeoutMs: 1000 }).catch(ifNotTested),
      ),
    ])
  }
}
