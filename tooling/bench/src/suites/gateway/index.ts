// Each gateway has one core. An HTTP upstream shares the other with wrk, and a stdio child shares its gateway's.
import { execFile } from "node:child_process"
import { mkdtemp, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { promisify } from "node:util"
import { findProgram } from "@bulkhead-mcp/services"
import {
  atLeast,
  atMost,
  EXPECTED,
  httpRequest,
  LOAD_CORE,
  type LoadResult,
  race,
  type Settings,
  startServer,
  whole,
  withServers,
} from "../../kit/index.ts"
import { growth } from "./growth.ts"
import { callOf, checkAnswers, signedIn, startOurs } from "./shared.ts"

async function overHttp(settings: Settings, scratch: string) {
  await using upstream = await startServer(new URL("../../servers/bulkhead-http.ts", import.meta.url), [], LOAD_CORE)
  const peer = (file: string) => () => startServer(new URL(file, import.meta.url), [upstream.url])
  const starters = {
    ours: () => startOurs({ url: upstream.url }, scratch),
    sdk: peer("sdk.ts"),
    bare: peer("undici.ts"),
  }
  const requests = Array.from({ length: 20 }, (_, index) =>
    httpRequest("modern", "tools/call", callOf(index), signedIn),
  )
  const on = ({ url }: { url: string }, connections = 32) => ({ url, requests, expect: EXPECTED, connections })

  return await withServers(starters, async ({ ours, sdk, bare }) => {
    const loads = { ours: on(ours), sdk: on(sdk), bare: on(bare) }
    await checkAnswers(loads)
    const busy = await race(loads, settings)
    const idle = await race({ direct: on(upstream, 1), ours: on(ours, 1), bare: on(bare, 1) }, settings)
    const added = (name: "ours" | "bare") => 1000 * (idle[name].p50Ms - idle.direct.p50Ms)
    return [
      atLeast(
        "Calls through the gateway, guards on, against the SDK's server and client",
        busy.ours.perSecond / busy.sdk.perSecond,
        5,
        `gateway ${whole(busy.ours.perSecond)}; SDK ${whole(busy.sdk.perSecond)}; bare undici proxy ${whole(busy.bare.perSecond)} a second`,
      ),
      atMost(
        "Latency that the gateway adds, guards on, against a bare undici proxy",
        added("ours") / added("bare"),
        2,
        `gateway ${whole(added("ours"))} µs; undici ${whole(added("bare"))} µs; over a direct ${whole(1000 * idle.direct.p50Ms)} µs, at the median`,
      ),
    ]
  })
}

async function overStdio({ quick }: Settings, scratch: string) {
  // It could not be installed from inside.
  await findProgram("wrk")
  const isolated = [
    ...(process.getuid?.() === 0 ? [] : ["--map-root-user"]),
    "--net",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "sh",
  ]
  const script = [
    process.execPath,
    ...process.execArgv,
    join(import.meta.dirname, "stdio.ts"),
    scratch,
    quick ? "quick" : "full",
  ]
  const { stdout } = await promisify(execFile)("unshare", [...isolated, ...script])
  const { ours, ...peers } = JSON.parse(stdout) as Record<"ours" | "mcp-proxy" | "supergateway", LoadResult>
  return Object.entries(peers).map(([name, { perSecond }]) =>
    atLeast(
      `Calls through the gateway to a stdio server, guards on, against ${name}`,
      ours.perSecond / perSecond,
      2,
      `gateway ${whole(ours.perSecond)}; ${name} ${whole(perSecond)} a second`,
    ),
  )
}

export default async function* gateway(settings: Settings) {
  const scratch = await mkdtemp(join(tmpdir(), "bulkhead-gateway-"))
  try {
    const wants = (part: string) => settings.args.length === 0 || settings.args.includes(part)
    if (wants("http")) yield* await overHttp(settings, scratch)
    if (wants("growth")) yield* growth(settings, scratch)
    if (!wants("stdio")) return
    if (process.platform === "linux") yield* await overStdio(settings, scratch)
    else console.error("The gateway's stdio peers need a Linux network namespace, and were not run.")
  } finally {
    await rm(scratch, { recursive: true, force: true })
  }
}
