import { startIssuer } from "@bulkhead-mcp/testing/issuer"
import type { Era } from "../../kit/index.ts"
import type { Contender, Server } from "./columns.ts"
import { type Client, driver } from "./drive.ts"
import { AUDIENCE } from "./servers/workload.ts"

export interface Setup {
  /** Default: 1. */
  readonly tools?: number
  /** Default: modern. */
  readonly era?: Era
  /** Send a token that the server does not know with each call. */
  readonly newTokens?: boolean
}

/** Ten times what our server is set to keep. */
const TOKENS = 1000
const GREETING = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "1.0.0" } }

/** One issuer serves all columns, and ends with the suite's process. */
async function issue() {
  const issuer = await startIssuer()
  const minting = Array.from({ length: TOKENS }, (_, user) =>
    issuer.token({ user: `user-${user}`, audience: AUDIENCE }),
  )
  return { issuer: issuer.url, tokens: await Promise.all(minting) }
}
let issuing: ReturnType<typeof issue> | undefined

/** Starts servers as they are asked for, and ends them all together. */
export class Clients extends AsyncDisposableStack {
  readonly #servers = new Map<Contender, Map<string, Server>>()
  readonly #clients = new Map<Server, Map<Era, Client>>()

  async of(contender: Contender, { tools = 1, newTokens = false, ...setup }: Setup = {}): Promise<Client> {
    const era = contender.era ?? setup.era ?? "modern"
    if (newTokens) issuing ??= issue()
    const issued = newTokens ? await issuing : undefined
    const server = await kept(this.#servers, contender, `${tools} ${newTokens} ${contender.isStdio && era}`, () =>
      contender.start({ tools, issuer: issued?.issuer }, this),
    )
    return kept(this.#clients, server, era, async () => {
      const link = this.adopt(await server.connect(), (opened) => opened.close())
      const tokens = issued?.tokens ?? (server.key ? [server.key] : [])
      const client = { link, era, tokens, server }
      await greet(client)
      return client
    })
  }
}

async function kept<A, B, T>(all: Map<A, Map<B, T>>, owner: A, key: B, make: () => Promise<T>): Promise<T> {
  const owned = all.get(owner) ?? new Map<B, T>()
  all.set(owner, owned)
  if (!owned.has(key)) owned.set(key, await make())
  return owned.get(key) as T
}

async function greet(client: Client): Promise<void> {
  if (client.era === "modern") return
  await driver(client, { method: "initialize", params: GREETING, expect: '"serverInfo"' })(1, 0)
}
