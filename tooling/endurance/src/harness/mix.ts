// The mixed load. Each act says whether it got the answer that it should.
import { WRITES } from "../orders/index.ts"
import type { Books } from "./books.ts"
import { type Answer, type Sending, succeeded } from "./client.ts"
import { SECRET } from "./service.ts"
import type { Stack } from "./stack.ts"

interface Turn extends Sending {
  readonly token: string
  /** Counts this act's own turns. */
  readonly index: number
}

/** Gives what was wrong, if anything. */
type Act = (turn: Turn) => Promise<unknown>

export interface ActCounts {
  sent: number
  wrong: number
  /** How long each took. */
  readonly ms: number[]
  firstWrong?: string
}

export interface Mix {
  act(index: number): Promise<void>
  readonly counts: Readonly<Record<string, ActCounts>>
}

/** Every caller acts this often and is never seen again. Its token is renewed half way. */
const ACTS_PER_CALLER = 40
const CALLERS_AT_ONCE = 50
const PATIENCE_MS = 30_000

const holds = (answer: Answer, text: string) =>
  succeeded(answer) && JSON.stringify(answer.result).includes(text) ? undefined : answer

function actsOf({ client }: Stack, books: Books): Record<string, [share: number, act: Act]> {
  const order = async (...args: Parameters<Books["order"]>) => {
    const outcome = await books.order(...args)
    return outcome.end === "done" ? undefined : outcome
  }
  const report = (steps: number, sending: Sending) => {
    const params = { name: "report", arguments: { steps, stepMs: 20 }, _meta: { progressToken: 1 } }
    return client.send("tools/call", params, sending)
  }

  const read: Act = async (turn) => {
    const answer = await client.call("find", { query: `größe-${turn.index}` }, turn)
    return JSON.stringify(answer).includes(SECRET) ? "The secret was not masked." : holds(answer, `größe-${turn.index}`)
  }
  const progress: Act = async (turn) => {
    let heard = 0
    const answer = await report(5, { ...turn, onNotification: () => heard++ })
    return holds(answer, "Done.") ?? (heard === 5 ? undefined : `${heard} of 5 steps were heard.`)
  }
  const cancel: Act = async ({ token }) => {
    const leave = new AbortController()
    // It would run for an hour, and so stay in memory, if leaving did not stop it.
    const answer = await report(180_000, { token, signal: leave.signal, onNotification: () => leave.abort() })
    return leave.signal.aborted ? undefined : answer
  }
  const subscribe: Act = async ({ token, index }) => {
    const uri = `note://watched-${index}`
    const heard = new AbortController()
    function onNotification(method: string) {
      // The change is made on whichever replica is next, and comes through the database.
      if (method.endsWith("acknowledged")) void client.call("touch", { uri }, { token })
      else heard.abort()
    }
    const sending = { token, onNotification, signal: AbortSignal.any([heard.signal, AbortSignal.timeout(PATIENCE_MS)]) }
    const answer = await client.send(
      "subscriptions/listen",
      { notifications: { resourceSubscriptions: [uri] } },
      sending,
    )
    return heard.signal.aborted ? undefined : answer
  }
  const refusal: Act = async ({ index }) => {
    const answer = await books.trespass(index)
    const refused = [401, 403].includes(answer.status) || JSON.stringify(answer).includes("approval_required")
    return refused ? undefined : answer
  }
  const badArguments: Act = async (turn) => {
    const answer = await client.call("find", { query: turn.index }, turn)
    return JSON.stringify(answer).includes("invalid_arguments") ? undefined : answer
  }
  const hello: Act = async (turn) => {
    const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "soak", version: "1" } }
    const answer = turn.legacy ? client.send("initialize", params, turn) : client.send("server/discover", {}, turn)
    return holds(await answer, "capabilities")
  }
  const asks =
    (method: string, params: (index: number) => Record<string, unknown>, text: string): Act =>
    async (turn) =>
      holds(await client.send(method, params(turn.index), turn), text)

  return {
    read: [40, read],
    large: [1, asks("tools/call", () => ({ name: "large", arguments: { bytes: 200_000 } }), "ipsum")],
    hello: [4, hello],
    list: [10, asks("tools/list", () => ({}), "find")],
    resource: [12, asks("resources/read", (index) => ({ uri: `note://${index}` }), "Note")],
    prompt: [6, asks("prompts/get", (index) => ({ name: "review", arguments: { order: `${index}` } }), "Review")],
    write: [6, ({ token, index }) => order(WRITES[index % 3] as "plain", token)],
    resend: [3, ({ token, index }) => order(WRITES[index % 3] as "plain", token, true)],
    approval: [2, ({ token, index }) => order("approved", token, index % 2 === 0)],
    task: [2, ({ token, index }) => order("task", token, index % 3 === 0)],
    subscription: [3, subscribe],
    progress: [3, progress],
    cancel: [2, cancel],
    refusal: [4, refusal],
    "bad arguments": [2, badArguments],
  }
}

export function createMix(stack: Stack, books: Books): Mix {
  const acts = Object.entries(actsOf(stack, books))
  const wheel = acts.flatMap(([name, [share, act]]) => Array.from({ length: share }, () => ({ name, act })))
  const counts = Object.fromEntries(acts.map(([name]): [string, ActCounts] => [name, { sent: 0, wrong: 0, ms: [] }]))
  const tokens: Promise<string>[] = []

  function tokenFor(index: number): Promise<string> {
    const seat = index % CALLERS_AT_ONCE
    // Seats are staggered, so that callers come one by one.
    const turn = Math.floor(index / CALLERS_AT_ONCE) + seat
    if (!tokens[seat] || turn % (ACTS_PER_CALLER / 2) === 0) {
      tokens[seat] = stack.token(`caller-${seat}-${Math.floor(turn / ACTS_PER_CALLER)}`)
    }
    return tokens[seat]
  }

  return {
    counts,
    async act(index) {
      // 37 shares no factor with the wheel's size, and the last term moves each seat on to other acts.
      const { name, act } = wheel[(index * 37 + Math.floor(index / wheel.length)) % wheel.length] as (typeof wheel)[0]
      const own = counts[name] as ActCounts
      const turn = { index: own.sent++, legacy: own.sent % 4 === 0, token: await tokenFor(index) }
      const began = performance.now()
      const wrong = await act(turn)
      own.ms.push(performance.now() - began)
      if (wrong === undefined) return
      own.wrong++
      own.firstWrong ??= JSON.stringify(wrong).slice(0, 300)
    },
  }
}
