import { once } from "node:events"
import type { JsonObject } from "@bulkhead-mcp/core"
import { WebSocket } from "undici"
import { type Answer, createClient, requestOf } from "../../harness/client.ts"

/** Calls a tool over a new TCP connection, as a caller who has just come. */
export type Visit = (url: string, token: string, tool: string, args: JsonObject) => Promise<Answer>

export const overHttp: Visit = (url, token, tool, args) => {
  const client = createClient(url)
  return client.call(tool, args, { token }).finally(client.close)
}

export const overWebSocket: Visit = async (url, token, name, args) => {
  const began = performance.now()
  const socket = new WebSocket(url, { headers: { authorization: `Bearer ${token}` } })
  socket.onopen = () => socket.send(requestOf("tools/call", { name, arguments: args }).body)
  const [event] = await Promise.race([once(socket, "message"), once(socket, "close")]).catch(() => [])
  socket.close()
  const answer = event?.data ? { status: 200, ...JSON.parse(event.data) } : { status: 0 }
  return { ...answer, ms: performance.now() - began }
}
