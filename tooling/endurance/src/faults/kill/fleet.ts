import { randomUUID } from "node:crypto"
import { type JsonObject, PROTOCOL_VERSION } from "@bulkhead-mcp/core"
import { type NodeChild, startNode } from "@bulkhead-mcp/services"
import type { World } from "../../orders/index.ts"

export interface Fleet {
  /** Sends to a server that was up a moment ago. */
  send: World["send"]
  /** Resolves once at least two processes are up. */
  strong(): Promise<void>
  /** Sends SIGKILL to a process that is up, and starts another in its place. */
  killOne(choice: number): void
  close(): Promise<void>
}

/** Several servers, each with a worker of its own, and one worker apart. */
export function startFleet(servers: number, args: readonly string[]): Fleet {
  const up = new Map<NodeChild, string>()
  const starting = new Set<Promise<void>>()
  let turn = 0

  function start(role: string) {
    const started = startNode(new URL("replica.ts", import.meta.url), { args: [role, ...args] }).then((child) => {
      up.set(child, role)
      starting.delete(started)
    })
    starting.add(started)
  }
  for (let index = 0; index <= servers; index++) start(index < servers ? "server" : "worker")

  const urls = () => [...up].flatMap(([child, role]) => (role === "server" ? child.line : []))
  async function until(holds: () => boolean) {
    while (!holds()) await Promise.race(starting)
  }

  async function anyUrl() {
    let known: string[] = []
    while (known.length === 0) {
      await until(() => urls().length > 0)
      known = urls()
    }
    return known[turn++ % known.length] as string
  }

  return {
    async send(method, params) {
      const url = await anyUrl()
      const headers = {
        "content-type": "application/json",
        accept: "application/json",
        "mcp-protocol-version": PROTOCOL_VERSION,
        "mcp-method": method,
        "mcp-name": `${params.name ?? params.taskId}`,
      }
      const body = JSON.stringify({ jsonrpc: "2.0", id: randomUUID(), method, params })
      try {
        const response = await fetch(url, { method: "POST", headers, body })
        const answer = (await response.json()) as JsonObject
        return response.status === 503 ? undefined : answer
      } catch {
        return undefined
      }
    },
    strong: () => until(() => up.size > 1 && urls().length > 0),
    killOne(choice) {
      const [child, role] = [...up][Math.floor(choice * up.size)] as [NodeChild, string]
      up.delete(child)
      child.process.kill("SIGKILL")
      start(role)
    },
    async close() {
      await Promise.allSettled(starting)
      await Promise.all([...up.keys()].map((child) => child.stop("SIGKILL")))
    },
  }
}
