import { crc32 } from "node:zlib"
import { BLOCK_RECORDS, type Keys, newWriter, recordHead, sha256, sign } from "../format.ts"
import type { Block } from "../sinks/sink.ts"

/** The end of a chain at one moment. */
export interface Tip {
  readonly seq: number
  readonly seal: string
  readonly timeMs: number
}

const BLOCK_LENGTH = 256 * 1024
const NEWLINE = 0x0a

/** Numbers records and seals them into blocks. Only a checksum is computed for each record; hash and MAC are per block. */
export class ChainBuilder {
  readonly writer = newWriter()
  /** The end of what has been sealed. */
  tip: Tip = { seq: 0, seal: "", timeMs: 0 }
  readonly #keys: Keys
  /** The open block. Each line is encoded as it comes, once, while its parts are still in the CPU's cache. */
  #bytes = Buffer.allocUnsafeSlow(BLOCK_LENGTH)
  #length = 0
  #count = 0
  readonly #sums = Buffer.allocUnsafeSlow(4 * BLOCK_RECORDS)
  #fromMs = 0
  #nowMs = 0
  #head = ""

  constructor(keys: Keys) {
    this.#keys = keys
  }

  get seq(): number {
    return this.tip.seq + this.#count
  }

  /** Takes a record's JSON members, and gives the block that it has filled, if any. */
  add(members: string): Block | undefined {
    const nowMs = Date.now()
    if (nowMs > this.#nowMs) {
      this.#nowMs = nowMs
      this.#head = recordHead(new Date(nowMs).toISOString(), this.writer)
    }
    if (this.#count === 0) this.#fromMs = this.#nowMs
    const line = `${this.#head}${this.seq + 1},${members}}`
    const start = this.#length
    // No character takes more than three bytes.
    const most = start + 3 * line.length + 1
    if (most > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], most + BLOCK_LENGTH)
    const end = start + this.#bytes.write(line, start)
    this.#sums.writeUInt32BE(crc32(this.#bytes.subarray(start, end)), 4 * this.#count++)
    this.#bytes[end] = NEWLINE
    this.#length = end + 1
    return this.#count === BLOCK_RECORDS || this.#length >= BLOCK_LENGTH ? this.seal() : undefined
  }

  seal(): Block | undefined {
    const { writer, tip, seq: last } = this
    if (this.#count === 0) return undefined
    const sums = this.#sums.toString("base64url", 0, 4 * this.#count)
    const lines = this.#bytes.subarray(0, this.#length)
    const first = tip.seq + 1
    const { line, mac } = sign(this.#keys, {
      type: "seal",
      writer,
      first,
      last,
      prev: tip.seal,
      prevMs: tip.timeMs,
      sha256: sha256(lines.subarray(0, -1)),
      sums,
    })
    this.tip = { seq: last, seal: mac, timeMs: this.#nowMs }
    this.#count = 0
    this.#length = 0
    return { first, fromMs: this.#fromMs, toMs: this.#nowMs, bytes: Buffer.concat([lines, Buffer.from(`${line}\n`)]) }
  }

  checkpoint(tip: Tip, closed: boolean): string {
    return sign(this.#keys, { type: "checkpoint", writer: this.writer, ...tip, closed }).line
  }
}
