import { deepStrictEqual } from "node:assert"
import {
  ARGUMENTS,
  atLeast,
  atMost,
  chartOf,
  type Era,
  EXPECTED,
  httpRequest,
  type Load,
  type LoadResult,
  load,
  type Running,
  race,
  resultOf,
  type Settings,
  search,
  startServer,
  toolName,
  whole,
  withServers,
} from "../../kit/index.ts"

const server =
  (name: string, ...args: string[]) =>
  () =>
    startServer(new URL(`../../servers/${name}.ts`, import.meta.url), args)

const PEERS = { "SDK v2": server("sdk-http"), "mcp-lite": server("mcp-lite"), tmcp: server("tmcp") }
const BULKHEAD = server("bulkhead-http")

async function callLoad({ url }: Running, era: Era, tools = 20, step = 1): Promise<Load> {
  const requests = Array.from({ length: tools }, (_, index) =>
    httpRequest(era, "tools/call", { name: toolName(index * step), arguments: ARGUMENTS }),
  )
  const expected = await search(ARGUMENTS)
  for (const request of requests.slice(-20)) {
    const { content, structuredContent } = await resultOf(url, request)
    deepStrictEqual([content, structuredContent], [[{ type: "text", text: JSON.stringify(expected) }], expected])
  }
  return { url, requests, expect: EXPECTED }
}

async function listLoad({ url }: Running, era: Era): Promise<Load> {
  const request = httpRequest(era, "tools/list")
  deepStrictEqual(((await resultOf(url, request)).tools as unknown[]).length, 20)
  return { url, requests: [request], expect: `"${toolName(0)}"` }
}

/** mcp-lite speaks only the 2025 era, whose requests are smaller. */
const peerLoads = async (servers: Record<keyof typeof PEERS, Running>, make: typeof listLoad) => ({
  "SDK v2": await make(servers["SDK v2"], "modern"),
  "mcp-lite": await make(servers["mcp-lite"], "legacy"),
  tmcp: await make(servers.tmcp, "modern"),
})

const fastestPeer = (results: Record<keyof typeof PEERS, LoadResult>) =>
  [results["SDK v2"], results["mcp-lite"], results.tmcp].reduce((a, b) => (b.perSecond > a.perSecond ? b : a))

const rates = (results: Record<string, LoadResult>) =>
  `${Object.entries(results)
    .map(([name, { perSecond }]) => `${name} ${whole(perSecond)}`)
    .join("; ")} a second`

export async function* calls(settings: Settings) {
  const large = server("bulkhead-http", "1000")
  const starters = {
    ...PEERS,
    ours: BULKHEAD,
    large,
    busy: large,
    busyLite: server("mcp-lite", "1000"),
    bare: server("bare"),
  }
  const { amid, inTurn, liteInTurn, ...results } = await withServers(starters, async (servers) =>
    race(
      {
        Bulkhead: await callLoad(servers.ours, "modern"),
        amid: await callLoad(servers.large, "modern", 20, 50),
        inTurn: await callLoad(servers.busy, "modern", 1000),
        liteInTurn: await callLoad(servers.busyLite, "legacy", 1000),
        ...(await peerLoads(servers, callLoad)),
        "bare node:http": await callLoad(servers.bare, "modern"),
      },
      settings,
    ),
  )
  const ours = results.Bulkhead
  const peer = fastestPeer(results)
  yield {
    ...atLeast("tools/call over HTTP, against the fastest peer", ours.perSecond / peer.perSecond, 2, rates(results)),
    chart: chartOf("Calls a second, without guards", results),
  }
  yield atMost(
    "its 99th percentile",
    ours.p99Ms / peer.p99Ms,
    1,
    `${ours.p99Ms.toFixed(1)} ms against ${peer.p99Ms.toFixed(1)} ms`,
  )
  const spread = `${whole(amid.perSecond)} against ${whole(ours.perSecond)} a second, with the same calls`
  yield atLeast("tools/call with 1,000 tools, against 20", amid.perSecond / ours.perSecond, 0.9, spread)
  const each = `${whole(inTurn.perSecond)} against ${whole(liteInTurn.perSecond)} a second`
  yield atLeast("Calling 1,000 tools in turn, against mcp-lite", inTurn.perSecond / liteInTurn.perSecond, 1, each)
}

export async function* lists(settings: Settings) {
  const results = await withServers({ ...PEERS, ours: BULKHEAD }, async (servers) =>
    race({ Bulkhead: await listLoad(servers.ours, "modern"), ...(await peerLoads(servers, listLoad)) }, settings),
  )
  const ratio = results.Bulkhead.perSecond / fastestPeer(results).perSecond
  yield atLeast("tools/list, against the fastest peer", ratio, 3, rates(results))
}

/** Resident memory after each second of load, until both the time and the count are reached. */
async function residentUnderLoad(running: Running, seconds: number, count: number): Promise<number[]> {
  const spec = await callLoad(running, "modern")
  const samples: number[] = []
  for (let done = 0; samples.length < seconds || done < count; samples.push(running.residentBytes())) {
    done += (await load(spec, 1)).count
  }
  return samples
}

export async function* memory({ quick }: Settings) {
  // V8 takes about 20 s of load to grow its young generation to the full size, which is no leak.
  const seconds = quick ? 3 : 30
  const count = quick ? 200_000 : 1_000_000
  const { warm, ours, sdk } = await withServers({ ours: BULKHEAD, sdk: PEERS["SDK v2"] }, async (servers) => ({
    warm: Math.max(...(await residentUnderLoad(servers.ours, seconds, 0))),
    ours: Math.max(...(await residentUnderLoad(servers.ours, 0, count))),
    sdk: Math.max(...(await residentUnderLoad(servers.sdk, seconds, 0))),
  }))
  const megabytes = (bytes: number) => `${whole(bytes / 2 ** 20)} MB`
  const peak = Math.max(warm, ours)
  yield atMost(
    "Memory under load, against SDK v2",
    peak / sdk,
    0.5,
    `${megabytes(peak)} against ${megabytes(sdk)} resident`,
  )
  const growth = `${megabytes(warm)} when warm, at most ${megabytes(ours)} during ${whole(count)} more calls`
  yield atMost("Memory growth", ours / warm, 1.1, growth)
}
