import { readFileSync } from "node:fs"
import { redact } from "@bulkhead-mcp/redaction"
import { atLeast, atMost, median, type Suite, whole } from "../kit/measurement.ts"

const TARGET_MB_PER_S = 100
const MB = 1e6

const fileOf = (path: string) => readFileSync(new URL(`../../../../${path}`, import.meta.url), "utf8")
const sized = (text: string, length: number) =>
  Buffer.from(text.repeat(Math.ceil(length / text.length)).slice(0, length)).toString()

const customer = (index: number) => ({
  id: `3f2b8a9e-1c4d-4e7a-9b1f-${index.toString(16).padStart(12, "0")}`,
  name: `Customer ${index}`,
  status: index % 3 ? "active" : "churned",
  seats: index % 50,
  website: `https://customer-${index}.example.com/about?from=crm`,
  createdAt: new Date(1.7e12 + index * 1e7).toISOString(),
  tags: ["emea", "renewal"],
  note: "Asked about the annual plan, and wants a call before the end of the quarter.",
})

const rows = (length: number): unknown =>
  JSON.parse(JSON.stringify(Array.from({ length: length / 300 }, (_, index) => customer(index))))

const OTHER_SCRIPTS =
  "Клиент спросил о годовом плане. 客户询问了年度计划。Der Kunde wünscht einen Rückruf – bis März 😀. "

/** Each begins a match again and again, and never completes one. */
const HOSTILE = [
  "password=",
  'token:"',
  "://a:",
  "eyJ-",
  "sk-",
  "-----BEGIN PRIVATE KEY-----",
  "curl ",
  "?key=",
  "auth:",
  "pwd=abc1 ",
  "into a(pwd)values(",
  "pwd,a\n1,2,3\n",
  "pwd:\n- ",
]

function seconds(work: () => unknown, rounds: number): number {
  const timed = () => {
    const started = performance.now()
    work()
    return (performance.now() - started) / 1000
  }
  timed()
  return median(Array.from({ length: rounds }, timed))
}

const suite: Suite = async function* ({ quick }) {
  const rounds = quick ? 3 : 9
  const text = ["docs/architecture.md", "packages/core/src/define/tool.ts", "packages/handles/src/keyring.ts"]
    .map(fileOf)
    .join("")
  const inputs: Record<string, (length: number) => unknown> = {
    "JSON rows": rows,
    "JSON as text": (length) => JSON.stringify(rows(length)),
    "prose and source code": (length) => sized(text, length),
    "text that is not ASCII": (length) => sized(OTHER_SCRIPTS, length / 2),
    "a lock file": (length) => sized(fileOf("pnpm-lock.yaml"), length),
  }
  const growth: number[] = []
  for (const [name, make] of Object.entries(inputs)) {
    const [small, large] = [MB, 10 * MB].map((length) => {
      const value = make(length)
      return (
        Buffer.byteLength(typeof value === "string" ? value : JSON.stringify(value)) /
        MB /
        seconds(() => redact(value), rounds)
      )
    }) as [number, number]
    growth.push(small / large)
    yield atLeast(
      `Redaction of ${name}, against ${TARGET_MB_PER_S} MB/s`,
      large / TARGET_MB_PER_S,
      1,
      `${whole(large)} MB/s at 10 MB, ${whole(small)} MB/s at 1 MB`,
    )
  }
  yield atMost("Redaction's time per byte at ten times the size", Math.max(...growth), 1.5, "the worst of these inputs")

  const results = Array.from({ length: 20_000 }, (_, index) => JSON.stringify({ items: [customer(index)] }))
  const parsed = results.map((text) => JSON.parse(text))
  const each = (seconds(() => parsed.map((result) => redact(result)), rounds) / results.length) * 1e6
  const rate = (results[0] as string).length / each
  yield atLeast(
    `Redaction of small results one by one, against ${TARGET_MB_PER_S} MB/s`,
    rate / TARGET_MB_PER_S,
    1,
    `${whole(rate)} MB/s, or ${each.toFixed(1)} µs for a result of one row`,
  )

  const hostile = HOSTILE.map(
    (unit) =>
      [0.05 * MB, 0.5 * MB].map((length) => {
        const text = sized(unit, length)
        return length / MB / seconds(() => redact(text), 3)
      }) as [number, number],
  )
  const slowest = Math.min(...hostile.map(([, large]) => large))
  yield atMost(
    "Redaction's time per byte of hostile text at ten times the size",
    Math.max(...hostile.map(([small, large]) => small / large)),
    2,
    `the worst of ${HOSTILE.length}; the slowest runs at ${slowest.toFixed(1)} MB/s`,
  )
}

export default suite
