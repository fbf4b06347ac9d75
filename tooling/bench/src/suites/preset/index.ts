// Read calls through every guard, from 1,000 callers, beside peers that have no guard or only check the token.
import { deepStrictEqual, ok } from "node:assert"
import { randomBytes } from "node:crypto"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { openAuditReader } from "@bulkhead-mcp/audit"
import { startIssuer } from "@bulkhead-mcp/testing/issuer"
import {
  ARGUMENTS,
  atLeast,
  chartOf,
  type Era,
  EXPECTED,
  httpRequest,
  type Load,
  type Running,
  race,
  resultOf,
  SERVER_CORE,
  type Suite,
  search,
  startServer,
  toolName,
  whole,
  withServers,
} from "../../kit/index.ts"

const CALLERS = 1000
const TOOLS = 20
const AUDIENCE = "https://bench.example/mcp"

/** Each caller has the scopes of five tools, and calls the first of them. */
const scopesOf = (caller: number) => [0, 1, 2, 3, 4].map((next) => `use:${toolName((caller + next) % TOOLS)}`)

/** Peers with no guards get no tokens, which makes their requests much smaller. */
async function loadOf({ url }: Running, era: Era, tokens: readonly string[] = []): Promise<Load> {
  const requests = Array.from({ length: CALLERS }, (_, caller) => {
    const headers = tokens[caller] ? { authorization: `Bearer ${tokens[caller]}` } : undefined
    return httpRequest(era, "tools/call", { name: toolName(caller % TOOLS), arguments: ARGUMENTS }, headers)
  })
  const expected = await search(ARGUMENTS)
  for (const request of requests.slice(-TOOLS)) {
    deepStrictEqual((await resultOf(url, request)).structuredContent, expected)
  }
  if (tokens.length > 0) deepStrictEqual((await fetch(url, { method: "POST" })).status, 401)
  return { url, requests, expect: EXPECTED }
}

const suite: Suite = async function* (settings) {
  const folder = mkdtempSync(join(tmpdir(), "bulkhead-bench-"))
  const issuer = await startIssuer()
  try {
    const tokens = await Promise.all(
      Array.from({ length: CALLERS }, (_, caller) =>
        issuer.token({
          user: `user-${caller}`,
          tenant: `tenant-${caller % 50}`,
          audience: AUDIENCE,
          scopes: scopesOf(caller),
        }),
      ),
    )
    const key = randomBytes(32).toString("base64")
    const directory = join(folder, "audit")
    const env = {
      PATH: process.env.PATH,
      BULKHEAD_ISSUER: issuer.url,
      BULKHEAD_AUDIENCE: AUDIENCE,
      BULKHEAD_KEYS: key,
      BULKHEAD_AUDIT: directory,
      BULKHEAD_STATE_DIR: folder,
    }
    const server = (file: string) => () => startServer(new URL(`${file}.ts`, import.meta.url), [], SERVER_CORE, env)
    const starters = {
      ours: server("server"),
      sdk: server("sdk"),
      lite: server("../../servers/mcp-lite"),
      tmcp: server("../../servers/tmcp"),
    }
    const results = await withServers(starters, async ({ ours, sdk, lite, tmcp }) =>
      race(
        {
          "Bulkhead with the preset": await loadOf(ours, "modern", tokens),
          "mcp-lite": await loadOf(lite, "legacy"),
          tmcp: await loadOf(tmcp, "modern"),
          "SDK v2 with jwtVerify": await loadOf(sdk, "modern", tokens),
        },
        settings,
      ),
    )

    const { "Bulkhead with the preset": ours, "SDK v2 with jwtVerify": sdk } = results
    await using audit = await openAuditReader({ directory, keys: [key] })
    const { ok: intact, records } = await audit.verify()
    ok(intact && records > ours.count, "The audit must verify, and hold the calls.")

    const rates = Object.entries(results).map(([name, { perSecond }]) => `${name} ${whole(perSecond)}`)
    const fastest = Math.max(results["mcp-lite"].perSecond, results.tmcp.perSecond)
    const name = "Read calls through the preset"
    const unguarded = `${name}, against the fastest peer with no guards`
    yield {
      ...atLeast(unguarded, ours.perSecond / fastest, 1.5, `${rates.join("; ")} a second`),
      chart: chartOf("Calls a second, with guards", {
        "Bulkhead with all guards": ours,
        "SDK v2 checking tokens": sdk,
      }),
    }
    const recorded = `${whole(CALLERS)} tokens; ${whole(records)} audit records verified`
    yield atLeast(`${name}, against SDK v2 with jwtVerify`, ours.perSecond / sdk.perSecond, 7, recorded)
  } finally {
    await issuer.close()
    rmSync(folder, { recursive: true, force: true })
  }
}

export default suite
