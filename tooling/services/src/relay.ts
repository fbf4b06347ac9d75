import { once } from "node:events"
import { type AddressInfo, connect, createServer, type Socket } from "node:net"
import { LOOPBACK } from "./ports.ts"

export interface Relay {
  /** The given address with the relay's port. */
  readonly url: string
  /** Holds all bytes back and closes nothing, as a broken network does. */
  freeze(): void
  thaw(): void
  /** Drops the connections that are open now. */
  cut(): void
  /** The connections that are open now never carry a byte again, as after a failover. New ones work. */
  strand(): void
  close(): Promise<void>
}

/** A TCP relay in front of a loopback service, to stage hangs and lost connections. */
export async function startRelay(target: string): Promise<Relay> {
  const url = new URL(target)
  const port = Number(url.port)
  const sockets = new Set<Socket>()
  let frozen = false

  function forward(from: Socket, to: Socket) {
    sockets.add(from)
    from.on("data", (bytes) => to.write(bytes))
    from.on("error", () => to.destroy())
    from.on("close", () => {
      sockets.delete(from)
      to.end()
    })
    if (frozen) from.pause()
  }
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: LOOPBACK, noDelay: true })
    forward(near, far)
    forward(far, near)
  })
  await once(server.listen(0, LOOPBACK), "listening")
  url.port = String((server.address() as AddressInfo).port)

  function cut() {
    for (const socket of sockets) socket.destroy()
  }
  return {
    url: url.href,
    freeze() {
      frozen = true
      for (const socket of sockets) socket.pause()
    },
    thaw() {
      frozen = false
      for (const socket of sockets) socket.resume()
    },
    cut,
    strand() {
      for (const socket of sockets) socket.removeAllListeners("data").resume()
    },
    async close() {
      server.close()
      cut()
      await once(server, "close")
    },
  }
}
