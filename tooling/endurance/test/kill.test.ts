import { expect, test } from "vitest"
import { crash } from "../src/faults/kill/index.ts"
import { tally } from "../src/orders/tally.ts"

test.each(["sqlite", "postgres"])(
  "on %s, killed servers double nothing and lose nothing",
  { timeout: 150_000 },
  async (database) => {
    const { counts, faults } = await crash({ database, writes: 120, tasks: 30, kills: 3, servers: 2, seed: 1 })
    expect(faults).toEqual([])
    const total = (name) => Object.values(counts).reduce((sum, each) => sum + each[name], 0)
    expect(total("done") + total("unknown")).toBe(150)
    expect(total("resent")).toBeGreaterThan(0)
    for (const each of Object.values(counts)) expect(each.done).toBeGreaterThan(0)
  },
)

test.each([
  ["plain", "done", "write:a write:b", "was doubled"],
  ["plain", "unknown", "write:a write:b", "was doubled"],
  ["plain", "done", "write:b", "was lost"],
  ["transactional", "unknown", "", "ended as unknown"],
  ["task", "done", "reserve:k write:a", "was lost"],
  ["task", "done", "reserve:k write:a reserve:k notify:n", "was doubled"],
  ["task", "done", "reserve:k reserve:other write:a notify:n", "was doubled"],
])("the count notices a %s that is %s with the effects [%s]", (kind, end, effects, fault) => {
  const ledger = [...effects.matchAll(/(\w+):(\w+)/g)].map(([, action, receipt]) => ({ order: "x", action, receipt }))
  const { faults } = tally([{ order: { name: "x", kind }, end, detail: "a", resends: 0 }], ledger)
  expect(faults).toEqual([expect.stringContaining(fault)])
})
