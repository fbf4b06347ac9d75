import { connect, type Socket } from "node:net"
import { dirname, join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import type { NodeChild } from "@bulkhead-mcp/services"
import { defaultHttpLimits } from "@bulkhead-mcp/transport-http"
import { type Answer, succeeded } from "../../harness/client.ts"
import { percentile } from "../../harness/load.ts"
import { type Criterion, mebibytes, type Report, type RunOptions, rounded } from "../../harness/report.ts"
import { type Ground, startGround, startReplica } from "../../harness/stack.ts"
import { vitalsOf } from "../../harness/vitals.ts"
import { overHttp, overWebSocket } from "./honest.ts"
import { HTTP_WAYS, WATCHED, type Way, WEBSOCKET_WAYS } from "./peers.ts"
import { TRANSPORTS, type Transport } from "./transports.ts"

export interface SlowOptions extends RunOptions {
  readonly transports?: readonly Transport[]
  /** Default: all. */
  readonly ways?: readonly string[]
  readonly peers?: number
  /** What the server is judged by. Default: the transports' own `bufferedBytes`. */
  readonly budgetBytes?: number
  /** What the server is told. Default: nothing. */
  readonly limits?: { readonly bufferedBytes: number }
}

/** Peers try to make the server hold this many budgets. */
const DEMAND = 2
/** What a connection may cost beside the budget: its socket, its request, and a piece that a framework has taken. */
const CONNECTION_BYTES = 128 * 1024
/** What a Unix socket takes before the server has to hold any. */
const KERNEL_BYTES = 256 * 1024
const SPARE_BYTES = 8 * 2 ** 20
const PEERS_AT_ONCE = 50
const PEERS_PER_USER = 5
const CHANGES_AT_ONCE = 4
/** The server has done all that it was asked once it is this idle. */
const IDLE_SHARE = 0.1

interface Target {
  readonly ground: Ground
  readonly replica: NodeChild
  readonly socket: string
  visit(tool: string, args: Record<string, unknown>): Promise<Answer>
}

/** Gives the most heap seen until the replica has nothing left to do. */
async function settle(replica: NodeChild): Promise<number> {
  let before = await vitalsOf(replica)
  let most = before.heapBytes
  for (let idle = false; !idle; ) {
    await sleep(200)
    const after = await vitalsOf(replica)
    most = Math.max(most, after.heapBytes)
    idle = after.cpuMs - before.cpuMs < 200 * IDLE_SHARE
    before = after
  }
  return most
}

async function besiege({ ground, replica, socket: path, visit }: Target, way: Way, peers: number, budget: number) {
  const bytes = Math.ceil((budget * DEMAND) / peers) + KERNEL_BYTES
  const before = await vitalsOf(replica)
  const sockets: Socket[] = []
  const honest: Answer[] = []
  let token = ""
  for (let index = 0; index < peers; index++) {
    if (index % PEERS_PER_USER === 0) token = await ground.token(crypto.randomUUID())
    const socket = connect(path).on("error", () => {})
    socket.pause()
    sockets.push(socket)
    for (const part of way.send({ token, bytes })) socket.write(part)
    if ((index + 1) % PEERS_AT_ONCE === 0) honest.push(await visit("find", { query: "small" }))
  }
  if (way.floods) {
    await settle(replica)
    // It stops short of the lag at which each would be closed for itself.
    const changes = Math.min(bytes, defaultHttpLimits.streamLagBytes) / WATCHED.length
    for (let sent = 0; sent < changes; sent += CHANGES_AT_ONCE) {
      honest.push(await visit("touch", { uri: WATCHED, times: CHANGES_AT_ONCE }))
    }
  }
  const most = await settle(replica)
  honest.push(await visit("find", { query: "small" }), await visit("find", { query: "large ".repeat(100_000) }))
  for (const socket of sockets) socket.destroy()
  await settle(replica)
  const after = await vitalsOf(replica)
  return {
    peers,
    "asked MiB": mebibytes(bytes * peers),
    "held MiB": mebibytes(most - before.heapBytes),
    "left MiB": mebibytes(after.heapBytes - before.heapBytes),
    "peak resident MiB": mebibytes(after.peakBytes),
    honest: honest.length,
    unserved: honest.filter((answer) => !succeeded(answer)).length,
    "median ms": rounded(
      percentile(
        honest.map(({ ms }) => ms),
        0.5,
      ),
    ),
  }
}

async function startTarget(ground: Ground, transport: Transport, limits: SlowOptions["limits"]): Promise<Target> {
  const socket = join(dirname(ground.settings.ledger), transport)
  const replica = await startReplica(ground, { transport, socket, limits }, new URL("replica.ts", import.meta.url))
  const over = transport === "websocket" ? overWebSocket : overHttp
  const visit: Target["visit"] = async (tool, args) =>
    over(replica.line, await ground.token(crypto.randomUUID()), tool, args)
  await visit("find", { query: "warm" })
  return { ground, replica, socket, visit }
}

function waysOf(transport: Transport): [string, Way][] {
  const ways = Object.entries(transport === "websocket" ? WEBSOCKET_WAYS : HTTP_WAYS)
  // A fetch handler sees no connections: the order of their requests is its runtime's to keep.
  return ways.filter(([name]) => transport !== "fetch" || name !== "pipelines")
}

export async function slow(options: SlowOptions): Promise<Report> {
  const { transports = Object.keys(TRANSPORTS) as Transport[], peers = 2000 } = options
  const { budgetBytes = defaultHttpLimits.bufferedBytes } = options
  const tables: Record<string, Record<string, object>> = {}
  const criteria: Criterion[] = []
  const ground = await startGround()
  try {
    for (const transport of transports) {
      const target = await startTarget(ground, transport, options.limits)
      const rows: Record<string, object> = {}
      tables[transport] = rows
      for (const [name, way] of waysOf(transport).filter(([name]) => options.ways?.includes(name) ?? true)) {
        const row = await besiege(target, way, Math.ceil(peers / (way.fewer ?? 1)), budgetBytes)
        rows[name] = row
        const most = mebibytes(budgetBytes + row.peers * CONNECTION_BYTES + SPARE_BYTES)
        const of = `${transport}, ${name}`
        criteria.push(
          { name: `${of}: MiB held`, value: row["held MiB"], most },
          { name: `${of}: MiB left behind`, value: row["left MiB"], most: mebibytes(budgetBytes / 16 + SPARE_BYTES) },
          { name: `${of}: honest calls unserved`, value: row.unserved, most: 0 },
        )
      }
      await target.replica.stop("SIGKILL")
    }
  } finally {
    await ground.close()
  }
  const method =
    `Up to ${peers} peers at a time, with no proxy between, try to make one replica hold ${DEMAND} times its budget ` +
    `of ${mebibytes(budgetBytes)} MiB. Memory is heap and buffers after a collection, above the level before.`
  return { method, tables, criteria }
}
