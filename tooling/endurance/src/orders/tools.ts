// The tools that act on an order: one for each way in which a write is kept from happening twice.
import { randomUUID } from "node:crypto"
import { setTimeout as sleep } from "node:timers/promises"
import { defineTool } from "@bulkhead-mcp/core"
import { didNotRun, looksUpOutcome, transactionOf, writesInTransaction } from "@bulkhead-mcp/idempotency"
import { defineTask } from "@bulkhead-mcp/tasks"
import * as z from "zod"
import { readLedger, record } from "./ledger.ts"

/** `transactional` needs the table `effects (name, receipt)` in the store. The others append to the file `ledger`. */
export function orderTools(ledger: string, policy: { scopes?: string[] } = {}) {
  /** Slow on both sides of the effect, so that kills fall before it and after it. */
  async function act(order: string, action: string, receipt: string = randomUUID()) {
    await sleep(10)
    record(ledger, { order, action, receipt })
    await sleep(10)
    return { receipt }
  }

  const common = {
    ...policy,
    description: "Acts on an order.",
    risk: "write",
    input: z.object({ order: z.string() }),
    output: z.object({ receipt: z.string() }),
  } as const
  const write = ({ order }: { order: string }) => act(order, "write")

  return [
    defineTool({ ...common, name: "plain", run: write }),
    defineTool({ ...common, name: "approved", risk: "destructive", run: write }),
    defineTool({
      ...common,
      name: "lookup",
      run: write,
      traits: [
        looksUpOutcome(({ order }) => {
          const found = readLedger(ledger).find((entry) => entry.order === order)
          return found ? { receipt: found.receipt } : didNotRun
        }),
      ],
    }),
    defineTool({
      ...common,
      name: "transactional",
      traits: [writesInTransaction],
      async run({ order }, call) {
        const receipt = randomUUID()
        await transactionOf(call).query`INSERT INTO effects (name, receipt) VALUES (${order}, ${receipt})`
        await sleep(2)
        return { receipt }
      },
    }),
    defineTask({
      ...common,
      name: "task",
      repeatable: true,
      async run({ order }, task) {
        await task.step("reserve", (step) => act(order, "reserve", step.key))
        const charged = await task.step("charge", () => act(order, "write"), { repeatable: false })
        await task.step("notify", (step) => act(order, "notify", step.key))
        return charged
      },
    }),
  ]
}
