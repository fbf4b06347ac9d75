// One way to send requests and hear messages, whatever carries them. wrk speaks only HTTP, and only for whole seconds.
import { once } from "node:events"
import { connect, type Socket } from "node:net"
import { createLineReader } from "@bulkhead-mcp/core"
import { WebSocket } from "ws"
import { type Child, type HttpRequest, requestLines } from "../../kit/index.ts"

export interface Link {
  /** A request as it goes on the wire. */
  encode(request: HttpRequest): Buffer
  send(request: Buffer): void
  /** Gets each JSON-RPC message, or the failure of the link. */
  listener: (heard: Buffer | Error) => void
  close(): void
}

const ignore = () => {}
const lines = (onLine: (line: Buffer) => void) => createLineReader(Number.POSITIVE_INFINITY, onLine, ignore)

export function stdioLink(child: Child): Link {
  const link: Link = {
    encode: ({ body }) => Buffer.from(`${body}\n`),
    send(request) {
      // What is sent in one turn goes in one write.
      if (!child.stdin.writableCorked) {
        child.stdin.cork()
        process.nextTick(() => child.stdin.uncork())
      }
      child.stdin.write(request)
    },
    listener: ignore,
    close: ignore,
  }
  child.stdout.on("data", lines((line) => link.listener(line)).push)
  child.stdin.on("error", (error) => link.listener(error))
  child.on("exit", () => link.listener(new Error("The server ended.")))
  return link
}

export async function socketLink(url: string): Promise<Link> {
  const socket = new WebSocket(url, { generateMask: ignore, skipUTF8Validation: true })
  await once(socket, "open")
  const link: Link = {
    encode: ({ body }) => Buffer.from(body),
    send: (request) => socket.send(request, { binary: false }),
    listener: ignore,
    close: () => socket.terminate(),
  }
  socket.on("message", (data: Buffer) => link.listener(data))
  socket.on("close", (code) => link.listener(new Error(`The socket closed with code ${code}.`)))
  return link
}

/** Reads HTTP/1.1 responses. Node's and undici's clients are slower than the servers that are timed. */
function responseReader(onBody: (part: Buffer) => void, onEnd: () => void) {
  let held: Buffer | undefined
  let isChunked = false
  let remaining = 0

  return (received: Buffer) => {
    let data = held ? Buffer.concat([held, received]) : received
    held = undefined
    while (data.length > 0) {
      if (remaining > 0) {
        const part = data.subarray(0, remaining)
        data = data.subarray(part.length)
        remaining -= part.length
        onBody(part)
        if (remaining === 0 && !isChunked) onEnd()
        continue
      }
      // What comes next is a response's head, or a chunk's size after the line end of the chunk before.
      const isLast = isChunked && /^(\r\n)?0/.test(data.toString("latin1", 0, 3))
      const delimiter = isChunked && !isLast ? "\r\n" : "\r\n\r\n"
      const end = data.indexOf(delimiter, 1)
      if (end === -1) {
        held = data
        return
      }
      const head = data.toString("latin1", 0, end)
      data = data.subarray(end + delimiter.length)
      if (isChunked) remaining = Number.parseInt(head, 16)
      else remaining = Number(/^content-length: (\d+)/im.exec(head)?.[1] ?? -1)
      if (remaining === -1) isChunked = true
      if (remaining === 0) {
        isChunked = false
        onEnd()
      }
    }
  }
}

/** Each request in flight has a connection of its own, which is then used again. */
export function httpLink(url: string): Link {
  const [all, idle] = [new Set<Socket>(), new Set<Socket>()]

  function open(): Socket {
    const socket = connect({ port: Number(new URL(url).port), host: "127.0.0.1", noDelay: true })
    // Of an event stream, only the lines of data are messages.
    const body = lines((line) => (line[0] === 0x7b || line[0] === 0x64) && link.listener(line))
    function onEnd() {
      idle.add(socket)
      body.end()
    }
    socket.on("data", responseReader(body.push, onEnd)).on("error", ignore)
    socket.on("close", () => {
      all.delete(socket)
      if (!idle.delete(socket)) link.listener(new Error("A connection closed before its answer."))
    })
    all.add(socket)
    return socket
  }

  const link: Link = {
    encode: (request) => Buffer.from(requestLines(url, request).join("\r\n")),
    send(request) {
      const [socket = open()] = idle
      idle.delete(socket)
      socket.write(request)
    },
    listener: ignore,
    close() {
      for (const socket of all) socket.destroy()
    },
  }
  return link
}
