// The server under test: what each run needs to call, behind every guard of the preset.
import { setTimeout as sleep } from "node:timers/promises"
import {
  definePrompt,
  defineResourceTemplate,
  defineServer,
  defineTool,
  type Server,
  type ToolDefinition,
} from "@bulkhead-mcp/core"
import { preset } from "@bulkhead-mcp/preset"
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import * as z from "zod"
import { orderTools, record } from "../orders/index.ts"

export const AUDIENCE = "https://endurance.example/mcp"
export const SCOPES = ["orders:write"]
/** Tools return it, and redaction must keep it from every client. */
export const SECRET = "correct-horse-battery-staple"

export interface ServiceSettings {
  readonly issuer: string
  readonly store: string
  readonly key: string
  readonly ledger: string
  /** How long keys, approvals and tasks are kept. Default: the guards' own times. */
  readonly retainMs?: number | undefined
  /** Default: the guards' own. */
  readonly leaseMs?: number | undefined
  /** Default: the audit is kept in the store. */
  readonly auditDirectory?: string | undefined
  /** A cap on calls of the tool `pooled`. Default: none. */
  readonly pooledAtOnce?: number | undefined
  readonly cachedTokens?: number | undefined
}

const read = { description: "Part of an endurance run.", risk: "read" } as const
const pool = Semaphore.makeUnsafe(4)

const tools = [
  defineTool({
    ...read,
    name: "find",
    input: z.object({ query: z.string() }),
    run: ({ query }) => ({ query, owner: "Zoë Müller", password: SECRET }),
  }),
  defineTool({
    ...read,
    name: "large",
    input: z.object({ bytes: z.int() }),
    run: ({ bytes }) => "lorem ipsum ".repeat(bytes / 12),
  }),
  defineTool({
    ...read,
    name: "report",
    input: z.object({ steps: z.int(), stepMs: z.int(), bytes: z.int().default(12) }),
    async run({ steps, stepMs, bytes }, call) {
      for (let step = 1; step <= steps && !call.signal.aborted; step++) {
        call.progress(step, steps, "lorem ipsum ".repeat(bytes / 12))
        await sleep(stepMs)
      }
      return "Done."
    },
  }),
  defineTool({
    ...read,
    name: "touch",
    input: z.object({ uri: z.string(), times: z.int().default(1) }),
    run({ uri, times }, call) {
      for (let count = 0; count < times; count++) call.host.changed({ uri })
    },
  }),
  defineTool({
    ...read,
    name: "pooled",
    input: z.object({ ms: z.int() }),
    run: ({ ms }) => pool.withPermit(Effect.as(Effect.sleep(ms), "Done.")),
  }),
  defineTool({
    ...read,
    name: "burn",
    input: z.object({ ms: z.int() }),
    run({ ms }) {
      for (const until = performance.now() + ms; performance.now() < until; );
      return "Done."
    },
  }),
]

const note = defineResourceTemplate({
  name: "note",
  description: "A note.",
  uriTemplate: "note://{id}",
  read: ({ id }) => `Note ${id}`,
})

const review = definePrompt({
  name: "review",
  description: "Review an order.",
  input: z.object({ order: z.string() }),
  get: ({ order }) => `Review ${order}.`,
})

/** `more` is for a run with tools of its own. */
export function defineService(settings: ServiceSettings, more: readonly ToolDefinition[] = []): Server {
  const { issuer, store, key, ledger, retainMs: ttlMs, leaseMs, auditDirectory, pooledAtOnce } = settings
  const purge = defineTool({
    name: "purge",
    description: "No caller has its scope, so each of its effects was let through.",
    risk: "write",
    scopes: ["orders:purge"],
    input: z.object({ order: z.string() }),
    run: ({ order }) => record(ledger, { order, action: "write", receipt: "" }),
  })
  const guards = preset({
    env: {},
    store,
    keys: [key],
    auth: { issuer, audience: AUDIENCE, limits: { cachedTokens: settings.cachedTokens } },
    rateLimit: { concurrent: pooledAtOnce && [{ per: "tool", tools: ["pooled"], limit: pooledAtOnce }] },
    audit: { directory: auditDirectory },
    idempotency: { ttlMs, leaseMs },
    approval: { ttlMs, openBrowser: false },
    tasks: { ttlMs, limits: { leaseMs } },
  })
  return defineServer({
    name: "endurance",
    version: "1.0.0",
    tools: [...tools, ...orderTools(ledger, { scopes: SCOPES }), purge, ...more],
    resources: [note],
    prompts: [review],
    use: [guards],
  })
}
