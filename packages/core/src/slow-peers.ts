// What network transports hold for peers that send or read slowly, and how much of it there may be.
import type { ServerOptions } from "node:http"

export interface PeerLimits {
  /** How long a client may take to send a request, or go without reading an answer. */
  readonly slowPeerMs: number
  /** Messages still arriving and answers not yet read, over all connections, in bytes. */
  readonly bufferedBytes: number
  /** How far a reader may fall behind before it loses progress, in bytes. */
  readonly streamLagBytes: number
  /** How long a request may wait for its turn while the process is short of processor time. */
  readonly queueMs: number
  /** Open connections, where the transport listens by itself. */
  readonly connections: number
}

export const defaultPeerLimits: PeerLimits = {
  slowPeerMs: 30_000,
  bufferedBytes: 256 * 2 ** 20,
  streamLagBytes: 2 ** 20,
  queueMs: 5000,
  connections: 20_000,
}

/** What a piece costs beside its content. Uncounted, a message sent byte by byte would take hundreds of times its size. */
export const PIECE_BYTES = 512

export const listenerSettings = ({ slowPeerMs }: PeerLimits): ServerOptions => ({
  headersTimeout: slowPeerMs,
  // Later than a transport's own timer, whose answer names the cause.
  requestTimeout: slowPeerMs * 2,
  connectionsCheckingInterval: Math.min(slowPeerMs, 5000),
  // Room for the longest token that auth takes, and a proof.
  maxHeaderSize: 48 * 1024,
})

/** Says how many bytes are held for one peer now. It must end at 0. */
export type Hold = (bytes: number) => void

interface Holder {
  bytes: number
  readonly drop: () => void
}

/** Makes room by dropping those who have held bytes the longest. Refusing newcomers would let a few shut out all. */
export class Budget {
  readonly #mostBytes: number
  /** Oldest first. */
  readonly #holders = new Set<Holder>()
  #held = 0

  constructor(mostBytes: number) {
    this.#mostBytes = mostBytes
  }

  /** `drop` must let go of the bytes. It may be called from inside any hold, and this one then counts no more. */
  open(drop: () => void): Hold {
    let dropped = false
    const holder: Holder = {
      bytes: 0,
      drop() {
        dropped = true
        drop()
      },
    }
    return (bytes) => {
      if (dropped || bytes === holder.bytes) return
      this.#resize(holder, bytes)
      while (this.#held > this.#mostBytes) {
        const oldest = this.#holders.values().next().value as Holder
        this.#resize(oldest, 0)
        oldest.drop()
      }
    }
  }

  #resize(holder: Holder, bytes: number) {
    this.#held += bytes - holder.bytes
    holder.bytes = bytes
    if (bytes > 0) this.#holders.add(holder)
    else this.#holders.delete(holder)
  }
}
