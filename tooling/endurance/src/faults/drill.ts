// What the fault runs share: a steady load, faults that come and go beneath it, and the books afterwards.
import { randomUUID } from "node:crypto"
import { setTimeout as sleep } from "node:timers/promises"
import { storeSink } from "@bulkhead-mcp/audit/store"
import { criteriaOf, openBooks } from "../harness/books.ts"
import { type Client, createClient, succeeded } from "../harness/client.ts"
import { offer } from "../harness/load.ts"
import { type Criterion, type Report, type RunOptions, rounded } from "../harness/report.ts"
import type { Stack } from "../harness/stack.ts"
import { type Order, WRITES } from "../orders/index.ts"
import { type AuditPlace, reconcile } from "./records.ts"

export interface Plan {
  readonly replicas: number
  readonly perSecond: number
  /** Load before the first fault, and after each recovery. */
  readonly calmMs: number
  readonly faultMs: number
}

/** A fault outlasts the default leases of keys and tasks. */
const FULL: Plan = { replicas: 3, perSecond: 100, calmMs: 5000, faultMs: 35_000 }

export type FaultOptions = RunOptions & Partial<Plan>

export const planOf = ({ minutes, ...changes }: FaultOptions): Plan => ({
  ...FULL,
  ...(minutes && { faultMs: minutes * 60_000 }),
  ...changes,
})

export interface Fault {
  readonly name: string
  begin(): unknown
  /** Checks what must hold while the fault lasts. `replicas` are reached without nginx. */
  during?(replicas: readonly Client[]): Promise<Criterion[]>
  end(): unknown
}

export interface Drill {
  readonly faults: readonly Fault[]
  /** Default: all. */
  readonly kinds?: readonly Order["kind"][]
  /** Default: the store. */
  readonly audit?: AuditPlace
  /** Whether a write may end as unknown. Unless an answer is really lost, none may. */
  readonly losesAnswers?: boolean
  /** More checks, once the load has ended. */
  after?(replicas: readonly Client[]): Promise<Criterion[]>
}

const CALLERS = 200
/** While the orders of this many seconds wait, no new ones come. */
const BACKLOG_SECONDS = 10
const RECOVERY_SECONDS = 60
const PROBE_PAUSE_MS = 50

const secondsSince = (began: number) => rounded((performance.now() - began) / 1000)

/** A write that no ledger counts as an order. */
export const probe = (replica: Client, token: string, order = `probe-${randomUUID()}`): Promise<boolean> =>
  replica.call("plain", { order, idempotency_key: order }, { token }).then(succeeded)

export const countOf = async (outcomes: readonly Promise<boolean>[]): Promise<number> =>
  (await Promise.all(outcomes)).filter(Boolean).length

/** Tries until it works, or the time for a recovery is over. */
export async function eventually(works: () => Promise<boolean>): Promise<boolean> {
  const began = performance.now()
  while (!(await works())) {
    if (secondsSince(began) > RECOVERY_SECONDS) return false
    await sleep(PROBE_PAUSE_MS)
  }
  return true
}

const writes = async ({ token }: Stack, replica: Client) => probe(replica, await token(randomUUID()))

const allWrite = (stack: Stack, replicas: readonly Client[]) =>
  countOf(replicas.map((replica) => eventually(() => writes(stack, replica))))

async function startLoad(stack: Stack, { perSecond }: Plan, kinds: readonly Order["kind"][]) {
  const books = await openBooks(stack)
  const stop = new AbortController()
  const answered: string[] = []
  const open = new Set<Promise<unknown>>()
  const reads = { served: 0, refused: 0 }

  async function read(query: string, token: string) {
    const served = succeeded(await stack.client.call("find", { query }, { token }))
    reads[served ? "served" : "refused"]++
    if (served) answered.push(query)
  }
  async function order(turn: number, token: string) {
    if (open.size >= 0.3 * perSecond * BACKLOG_SECONDS) return
    const placed = books.order(kinds[turn % kinds.length] as Order["kind"], token, turn % 3 === 0)
    open.add(placed)
    const outcome = await placed
    open.delete(placed)
    if (outcome.end === "done") answered.push(outcome.order.name)
  }
  /** Of ten acts, one must be refused, three are orders and six are reads. Each has a new token. */
  async function act(index: number) {
    const [round, place] = [Math.floor(index / 10), index % 10]
    if (place === 0) return books.trespass(round)
    const token = await stack.token(`caller-${index % CALLERS}`)
    return place % 3 === 0 ? order(3 * round + place / 3 + (round % 7), token) : read(`read-${index}`, token)
  }

  const acts = offer(perSecond, stop.signal, act)
  function end() {
    stop.abort()
    return acts
  }
  stack.onClose(() => stop.abort())
  return { books, answered, open, reads, end }
}

type Load = Awaited<ReturnType<typeof startLoad>>

async function stage(stack: Stack, replicas: readonly Client[], load: Load, fault: Fault, { faultMs }: Plan) {
  await fault.begin()
  const before = { ...load.reads }
  await sleep(faultMs / 2)
  const [writing] = await Promise.all([countOf(replicas.map((replica) => writes(stack, replica))), sleep(faultMs / 2)])
  const checked = (await fault.during?.(replicas)) ?? []
  const reads = { served: load.reads.served - before.served, refused: load.reads.refused - before.refused }

  await fault.end()
  const ended = performance.now()
  const waiting = [...load.open]
  const drained = Promise.all(waiting).then(() => secondsSince(ended))
  await allWrite(stack, replicas)
  const seconds = secondsSince(ended)
  const criteria = [
    { name: "replicas that it did not stop from writing", value: writing, most: 0 },
    ...checked,
    { name: "seconds until every replica writes again", value: seconds, most: RECOVERY_SECONDS },
  ]
  return {
    row: {
      "reads served": reads.served,
      "reads refused": reads.refused,
      "orders waiting": waiting.length,
      "writes again, s": seconds,
      "all answered, s": await drained,
    },
    criteria: criteria.map((each) => ({ ...each, name: `${fault.name}: ${each.name}` })),
  }
}

/** How often the replicas logged each message. */
function logsOf({ replicas }: Stack) {
  const lines = replicas.flatMap((replica) => replica.stderr().split("\n"))
  const messages = lines.flatMap((line) => /"message":"(.*?)"[,}]/.exec(line)?.[1] ?? [])
  return Object.fromEntries(
    [...Map.groupBy(messages, String)].map(([message, { length }]) => [message, { times: length }]),
  )
}

/** Closes the stack when it is done. */
export async function drill(stack: Stack, plan: Plan, given: Drill): Promise<Report> {
  const { faults, kinds = [...WRITES, "task"], audit = { sink: storeSink(stack.store) }, losesAnswers } = given
  const replicas = stack.replicas.map(({ line }) => createClient(line))
  for (const replica of replicas) stack.onClose(replica.close)
  try {
    if ((await allWrite(stack, replicas)) < replicas.length)
      throw new Error("A replica takes no write before any fault.")
    const load = await startLoad(stack, plan, kinds)
    const rows: Record<string, object> = {}
    const criteria: Criterion[] = []
    for (const fault of faults) {
      await sleep(plan.calmMs)
      const staged = await stage(stack, replicas, load, fault, plan)
      rows[fault.name] = staged.row
      criteria.push(...staged.criteria)
    }
    await sleep(plan.calmMs)
    const acts = await load.end()
    criteria.push(...((await given.after?.(replicas)) ?? []))

    const died = stack.replicas.filter(({ process }) => process.exitCode !== null || process.signalCode).length
    // A shutdown writes out the last records.
    await Promise.all(stack.replicas.map((replica) => replica.stop()))
    const balance = await load.books.balance()
    const { records, findings, unrecorded, missing } = await reconcile(stack, audit, load.answered)
    const unknown = Object.values(balance.counts).reduce((sum, each) => sum + each.unknown, 0)
    return {
      method:
        `${acts} acts, ${plan.perSecond} a second, on ${plan.replicas} replicas, left ${records} audit records. ` +
        `Each fault lasts ${plan.faultMs / 1000} s, and recovery is timed from its end.`,
      tables: { Faults: rows, Orders: balance.counts, Logs: logsOf(stack) },
      notes: balance.faults.slice(0, 10),
      criteria: [
        ...criteria,
        ...criteriaOf(balance),
        ...(losesAnswers ? [] : [{ name: "orders that ended as unknown", value: unknown, most: 0 }]),
        { name: "effects with no intent on record", value: unrecorded, most: 0 },
        { name: "answered calls that are not on record", value: missing, most: 0 },
        { name: "findings in the audit", value: findings, most: 0 },
        { name: "replicas that died", value: died, most: 0 },
      ],
    }
  } finally {
    await stack.close()
  }
}
