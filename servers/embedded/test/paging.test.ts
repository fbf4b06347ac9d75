import { statSync, utimesSync } from "node:fs"
import { findSecrets } from "@bulkhead-mcp/redaction"
import { expect, onTestFinished, test, vi } from "vitest"
import { share, TOKEN } from "./support.ts"

vi.mock("@bulkhead-mcp/redaction", async (original) => {
  const real = await original()
  return { ...real, findSecrets: vi.fn(real.findSecrets) }
})

const long = (word) => `${word} is the first word of a line\n`.repeat(5000)

function aMinuteLater() {
  vi.setSystemTime(Date.now() + 60_000)
  onTestFinished(vi.useRealTimers)
}

test("a long file is masked once for all pages of a read and of a search", async () => {
  const { call, found } = await share({ "long.txt": `${long("one")}token: ${TOKEN}\n${"needle\n".repeat(250)}` })
  aMinuteLater()
  findSecrets.mockClear()
  const pages = []
  for (let next = {}; next; next = pages.at(-1).next) pages.push(await call("read", { path: "long.txt", ...next }))
  expect(pages.length).toBeGreaterThan(3)
  expect(pages.at(-1).text).toContain("token: [REDACTED:")
  expect(await found({ query: "needle" })).toEqual(Array.from({ length: 250 }, (_, at) => `long.txt:${5002 + at}`))
  expect(findSecrets).toHaveBeenCalledTimes(1)
})

test("a change is seen, also one that keeps the file's size and time", async () => {
  const { call, put, at } = await share({ "long.txt": long("one") })
  const read = () => call("read", { path: "long.txt", line_count: 1 })
  const changedAt = () => statSync(at("long.txt"), { bigint: true }).ctimeNs
  utimesSync(at("long.txt"), 1, 1)
  aMinuteLater()
  const [before, then] = [await read(), changedAt()]
  do put("long.txt", long("two"))
  while (changedAt() === then)
  utimesSync(at("long.txt"), 1, 1)
  const after = await read()
  expect([before.text, after.text]).toEqual([expect.stringMatching(/^one/), expect.stringMatching(/^two/)])
  expect(after.version).not.toBe(before.version)
})

test("a file that has only just changed is not kept", async () => {
  const { call, at } = await share({ "long.txt": long("one") })
  vi.setSystemTime(statSync(at("long.txt")).ctime)
  onTestFinished(vi.useRealTimers)
  findSecrets.mockClear()
  for (const start_line of [1, 2]) await call("read", { path: "long.txt", start_line })
  expect(findSecrets).toHaveBeenCalledTimes(2)
})
