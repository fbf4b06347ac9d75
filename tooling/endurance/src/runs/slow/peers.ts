// The ways to be slow. Each gives the bytes that one peer sends, after which it neither sends nor reads.
import type { JsonObject } from "@bulkhead-mcp/core"
import { requestOf } from "../../harness/client.ts"

export interface Peer {
  readonly token: string
  /** How much it tries to make the server hold. */
  readonly bytes: number
}

export interface Way {
  send(peer: Peer): (string | Buffer)[]
  /** Only one peer in so many, each with that much more. */
  readonly fewer?: number
  /** The peers' subscriptions are then flooded with changes. */
  readonly floods?: boolean
}

export const WATCHED = `note://${"n".repeat(7000)}`
const FILLER = Buffer.alloc(8 * 2 ** 20, " ")
/** About what a server that keeps each piece apart pays for it. */
const CRUMB_BYTES = 200
const PIPELINED_BYTES = 60_000

const headOf = (line: string, headers: object) =>
  `${line} HTTP/1.1\r\nhost: localhost\r\n${Object.entries(headers)
    .map(([name, value]) => `${name}: ${value}\r\n`)
    .join("")}\r\n`

const postHead = (token: string | undefined, framing: object, path = "/mcp") =>
  headOf(`POST ${path}`, { ...requestOf("tools/list", {}, { token }).headers, ...framing })

type Message = [method: string, params: JsonObject]

function post(token: string, [method, params]: Message) {
  const { headers, body } = requestOf(method, params, { token })
  return headOf("POST /mcp", { ...headers, "content-length": body.length }) + body
}

const unfinishedBody = (token: string | undefined, bytes: number, path?: string) => [
  postHead(token, { "content-length": bytes + 1 }, path),
  FILLER.subarray(0, bytes),
]

const upgrade = (token?: string) =>
  headOf("GET /mcp", {
    connection: "upgrade",
    upgrade: "websocket",
    "sec-websocket-version": 13,
    "sec-websocket-key": FILLER.toString("base64", 0, 16),
    ...(token && { authorization: `Bearer ${token}` }),
  })

/** The head of a text frame, with a mask of zeros. */
function frameHead(length: number) {
  const head = Buffer.from([0x81, 0x80 | 127, ...Array(12).fill(0)])
  head.writeUInt32BE(length, 6)
  return head
}

function inFrame(token: string, [method, params]: Message) {
  const { body } = requestOf(method, params)
  return [upgrade(token), frameHead(body.length), body]
}

const large = (bytes: number): Message => ["tools/call", { name: "large", arguments: { bytes } }]
const listen: Message = ["subscriptions/listen", { notifications: { resourceSubscriptions: [WATCHED] } }]
const report = (bytes: number): Message => [
  "tools/call",
  { name: "report", arguments: { steps: 8, stepMs: 1, bytes: Math.ceil(bytes / 8) }, _meta: { progressToken: 1 } },
]

const METADATA = "/.well-known/oauth-protected-resource/mcp"

const ANONYMOUS: Record<string, Way> = {
  headers: { send: () => [`POST /mcp HTTP/1.1\r\ncookie: ${"c".repeat(15_000)}`] },
  "bodies, no token": { fewer: 4, send: ({ bytes }) => unfinishedBody(undefined, bytes) },
  "forms, no token": { send: ({ bytes }) => unfinishedBody(undefined, bytes, METADATA) },
}

export const HTTP_WAYS: Record<string, Way> = {
  ...ANONYMOUS,
  bodies: { send: ({ token, bytes }) => unfinishedBody(token, bytes) },
  "bodies byte by byte": {
    fewer: 20,
    send: ({ token, bytes }) => [
      postHead(token, { "transfer-encoding": "chunked" }),
      "1\r\n \r\n".repeat(bytes / CRUMB_BYTES),
    ],
  },
  results: { fewer: 2, send: ({ token, bytes }) => [post(token, large(bytes))] },
  progress: { fewer: 2, send: ({ token, bytes }) => [post(token, report(bytes))] },
  subscriptions: { fewer: 2, floods: true, send: ({ token }) => [post(token, listen)] },
  pipelines: {
    fewer: 4,
    send: ({ token, bytes }) => [post(token, large(PIPELINED_BYTES)).repeat(bytes / PIPELINED_BYTES)],
  },
}

export const WEBSOCKET_WAYS: Record<string, Way> = {
  ...ANONYMOUS,
  "frames, no token": { fewer: 4, send: ({ bytes }) => [upgrade(), frameHead(bytes + 1), FILLER.subarray(0, bytes)] },
  frames: { send: ({ token, bytes }) => [upgrade(token), frameHead(bytes + 1), FILLER.subarray(0, bytes)] },
  results: { fewer: 2, send: ({ token, bytes }) => inFrame(token, large(bytes)) },
  progress: { fewer: 2, send: ({ token, bytes }) => inFrame(token, report(bytes)) },
  subscriptions: { fewer: 2, floods: true, send: ({ token }) => inFrame(token, listen) },
}
