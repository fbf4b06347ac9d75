import type { Client } from "../harness/client.ts"
import type { Report } from "../harness/report.ts"
import { startStack } from "../harness/stack.ts"
import { countOf, drill, eventually, type FaultOptions, planOf, probe } from "./drill.ts"

/** The issuer stops, and signs with a new key from then on, which no replica can fetch until it is back. */
export async function issuer(options: FaultOptions): Promise<Report> {
  const plan = planOf(options)
  const stack = await startStack(plan)
  const [unseen, retired] = [await stack.token("unseen"), await stack.token("retired")]
  const taking = (replicas: readonly Client[], token: string) =>
    countOf(replicas.map((each) => eventually(() => probe(each, token))))

  return drill(stack, plan, {
    faults: [
      {
        name: "issuer stopped",
        async begin() {
          await stack.issuer.stop()
          await stack.issuer.rotateKeys()
        },
        during: async (replicas) => [
          {
            name: "replicas that take a new token of a known key",
            value: await taking(replicas, unseen),
            least: plan.replicas,
          },
        ],
        end: stack.issuer.restart,
      },
    ],
    async after(replicas) {
      await stack.issuer.rotateKeys({ retire: true })
      const current = await stack.token("current")
      return [
        { name: "replicas that take the next key", value: await taking(replicas, current), least: plan.replicas },
        {
          name: "replicas that then take a retired key",
          value: await countOf(replicas.map((each) => probe(each, retired))),
          most: 0,
        },
      ]
    },
  })
}
