import { type Relay, startRelay } from "@bulkhead-mcp/services"
import type { Report } from "../harness/report.ts"
import { type Ground, startReplica, startStack } from "../harness/stack.ts"
import { drill, type Fault, type FaultOptions, planOf } from "./drill.ts"

/** PostgreSQL holds everything, the audit too, and syncs its commits. `only` names one of the faults. */
export async function database({ only, ...options }: FaultOptions & { readonly only?: string }): Promise<Report> {
  const plan = planOf(options)
  let relaying: Promise<Relay> | undefined
  async function start(ground: Ground) {
    relaying ??= startRelay(ground.postgres.url)
    return startReplica(ground, { store: (await relaying).url })
  }
  const stack = await startStack({ ...plan, postgres: { durable: true }, start })
  const { postgres } = stack
  const relay = (await relaying) as Relay
  stack.onClose(relay.close)

  const faults: Fault[] = [
    { name: "fast stop", begin: () => postgres.stop("fast"), end: postgres.start },
    { name: "immediate stop", begin: () => postgres.stop("immediate"), end: postgres.start },
    {
      // As in a failover: nothing is closed, and only new connections ever work again.
      name: "silence",
      begin: relay.freeze,
      end() {
        relay.strand()
        relay.thaw()
      },
    },
  ]
  return drill(stack, plan, { faults: faults.filter(({ name }) => (only ?? name) === name) })
}
