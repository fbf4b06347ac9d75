import { type Era, httpRequest, interleave, message } from "../../kit/index.ts"
import type { Server } from "./columns.ts"
import type { Link } from "./links.ts"

/** Wherever this stands in a request, each call gets a new number. It is the id, and may be a key. */
export const SERIAL = 1_000_000_000
const PATIENCE_MS = 30_000
let serial = SERIAL

export interface Work {
  readonly method: string
  readonly params: object
  /** Every answer must hold this text, or match this pattern. */
  readonly expect: string | RegExp
  /** The notifications that must come with each answer. */
  readonly events?: number
  /** Default: 32. */
  readonly inFlight?: number
}

/** A server as one client sees it. */
export interface Client {
  readonly link: Link
  readonly era: Era
  /** Sent in turn. */
  readonly tokens: readonly string[]
  readonly server: Server
}

/** Gives the function that sends one more such request. */
export function sender({ link, era, tokens }: Client, method: string, params: object): () => void {
  const body = message(era, SERIAL, method, params)
  const variants = (tokens.length > 0 ? tokens : [""]).map((token) => {
    const { headers } = httpRequest(era, method, params, token ? { authorization: `Bearer ${token}` } : {})
    const bytes = link.encode({ headers, body })
    return { bytes, first: bytes.indexOf(`${SERIAL}`), last: bytes.lastIndexOf(`${SERIAL}`) }
  })
  let sent = 0
  return () => {
    const { bytes, first, last } = variants[sent++ % variants.length] as (typeof variants)[number]
    const request = Buffer.from(bytes)
    const number = `${++serial}`
    request.write(number, first, "latin1")
    if (last !== first) request.write(number, last, "latin1")
    link.send(request)
  }
}

/** Hands each message to `onMessage` until that returns true. It fails if that throws, or the server is silent. */
export async function hear(link: Link, onMessage: (message: Buffer) => boolean): Promise<void> {
  const { promise, resolve, reject } = Promise.withResolvers<void>()
  const timer = setTimeout(() => reject(new Error(`It did not end within ${PATIENCE_MS / 1000} s.`)), PATIENCE_MS)
  link.listener = (heard) => {
    try {
      if (heard instanceof Error) reject(heard)
      else if (onMessage(heard)) resolve()
    } catch (error) {
      reject(error)
    }
  }
  await promise.finally(() => {
    clearTimeout(timer)
    link.listener = () => {}
  })
}

const NOTIFICATION = Buffer.from('"method":"notifications/')
export const isNotification = (message: Buffer): boolean => message.length < 1000 && message.includes(NOTIFICATION)
export const wrongAnswer = (message: Buffer) => new Error(`A wrong answer: ${message.subarray(0, 400)}`)

/** Gives the function that keeps calls going for a time, checks each answer, and gives the calls a second. */
export function driver(client: Client, { method, params, expect, events = 0 }: Work) {
  const send = sender(client, method, params)
  const expected = typeof expect === "string" ? Buffer.from(expect) : expect
  const isRight = (answer: Buffer) =>
    expected instanceof RegExp ? expected.test(`${answer}`) : answer.includes(expected)

  return async (inFlight: number, ms: number): Promise<number> => {
    const began = performance.now()
    let [sent, answered, notified] = [0, 0, 0]
    for (; sent < inFlight; sent++) send()
    await hear(client.link, (message) => {
      if (isNotification(message)) {
        notified++
        return false
      }
      if (!isRight(message)) throw wrongAnswer(message)
      if (performance.now() - began < ms) {
        send()
        sent++
      }
      return ++answered === sent
    })
    if (notified < events * answered) throw new Error(`Only ${notified} of ${events * answered} notifications came.`)
    return (answered * 1000) / (performance.now() - began)
  }
}

export interface Pace {
  readonly rounds: number
  /** For a server's first calls. */
  readonly warmUpMs: number
}

const ROUND_MS = 60
/** If a contender takes longer than this for one call, all get one call at a time. */
const SLOW_MS = 40
/** And past this, half the rounds. */
const VERY_SLOW_MS = 150
const warm = new WeakSet<Server>()

/**
 * Calls a second for each contender, in the best of the rounds in which they take turns. In rounds this short a median
 * would time the compiler, which each new kind of request sets to work again.
 */
export async function rates(
  contenders: readonly (readonly [Client, Work])[],
  { rounds, warmUpMs }: Pace,
): Promise<number[]> {
  const drivers = contenders.map(([client, work]) => ({ client, work, drive: driver(client, work) }))
  let slowestMs = 0
  for (const { drive } of drivers) {
    const timeOne = async () => 1000 / (await drive(1, 0))
    // The first call may be slow only because it is the first.
    const first = await timeOne()
    if (first > Math.max(SLOW_MS, slowestMs)) slowestMs = Math.max(slowestMs, await timeOne())
  }
  const isSlow = slowestMs > SLOW_MS
  for (const { client, work, drive } of drivers) {
    if (isSlow || work.inFlight === 1 || warm.has(client.server)) continue
    await drive(work.inFlight ?? 32, warmUpMs)
    warm.add(client.server)
  }
  const turns = drivers.map(
    ({ work, drive }) =>
      () =>
        drive(isSlow ? 1 : (work.inFlight ?? 32), ROUND_MS),
  )
  const samples = await interleave(
    slowestMs > VERY_SLOW_MS ? Math.ceil(rounds / 2) : rounds,
    Object.fromEntries(turns.entries()),
  )
  return Object.values(samples).map((each) => Math.max(...each))
}
