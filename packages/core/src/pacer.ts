// Overload of the processor. A call that has begun cannot be refused and delays every refusal, so while the event loop
// runs late, requests begin a few at a time and the rest wait here, where turning one away costs little.
import { AsyncResource } from "node:async_hooks"
// Not the globals, which an application's tests may replace while these go on.
import { performance } from "node:perf_hooks"
import { clearInterval, setInterval } from "node:timers"
import { Unavailable } from "./errors.ts"
import type { PeerLimits } from "./slow-peers.ts"

const TICK_MS = 10
/** After a tick within this, more may begin. */
const PUNCTUAL_MS = 30
/** After a tick past this, one begins. */
const LATE_MS = 100
/** One pause, such as a synchronous job or a machine's sleep, is no overload, and adds at most this to a wait. */
const LONGEST_TICK_MS = 1000
const UNLIMITED_FROM = 1000
const QUIET_TICKS = 100
/** What has outlasted one request's whole wait is no burst. For a while after each refusal, the wait is short. */
const SHEDDING_WAIT_MS = 100
const SHEDDING_MS = 10_000

interface Waiter {
  since: number
  readonly mostMs: number
  readonly context: AsyncResource
  readonly begin: () => void
  readonly refuse: () => void
}

// There is one event loop, so all servers of a process share these.
const queue: Waiter[] = []
let perTick = Infinity
let left = Infinity
let shedsUntil = 0
let quietTicks = 0
let lastTick = 0
let lastIdleTime = 0
let lastOpening = 0
let timer: NodeJS.Timeout | undefined

function adjust(now: number) {
  const tookMs = now - lastTick
  lastTick = now
  if (tookMs > LONGEST_TICK_MS) {
    for (const waiter of queue) waiter.since = Math.min(now, waiter.since + tookMs - LONGEST_TICK_MS)
  }
  if (tookMs > LATE_MS) perTick = 1
  else if (tookMs < PUNCTUAL_MS) perTick = perTick < UNLIMITED_FROM ? Math.ceil(perTick * 1.5) : Infinity
  // Node accepts one connection in each turn of the loop, so until it has been idle, more may be waiting unseen.
  const { idleTime } = performance.nodeTiming
  const caughtUp = idleTime > lastIdleTime || now - lastOpening > LATE_MS
  lastIdleTime = idleTime
  if (caughtUp) lastOpening = now
  left = caughtUp || perTick === Infinity ? perTick : 0
}

function serveQueue(now: number) {
  for (let first = queue[0]; first; first = queue[0]) {
    const mayBegin = left > 0
    const overdue = now - first.since > Math.min(first.mostMs, now < shedsUntil ? SHEDDING_WAIT_MS : Infinity)
    if (!mayBegin && !overdue) return
    if (mayBegin) left--
    else shedsUntil = now + SHEDDING_MS
    queue.shift()
    first.context.runInAsyncScope(mayBegin ? first.begin : first.refuse)
  }
}

function tick() {
  const now = performance.now()
  adjust(now)
  serveQueue(now)
  if (queue.length > 0) return
  timer?.unref()
  if (++quietTicks < QUIET_TICKS || perTick < Infinity) return
  clearInterval(timer)
  timer = undefined
}

/** Whether a request may begin now. If not, it goes to `waitForPlace`. */
export function takePlace(): boolean {
  quietTicks = 0
  if (!timer) {
    lastTick = performance.now()
    timer = setInterval(tick, TICK_MS).unref()
  }
  return left-- > 0
}

export function waitForPlace(mostMs: number, begin: () => void, refuse: () => void): void {
  queue.push({ since: performance.now(), mostMs, context: new AsyncResource("bulkhead.queue"), begin, refuse })
  timer?.ref()
}

export const overloaded = ({ queueMs }: PeerLimits): Unavailable =>
  new Unavailable({
    message: `The server is overloaded: requests have waited over ${queueMs} ms (limits.queueMs). Try again shortly.`,
  })
