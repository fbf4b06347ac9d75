// `<suite's URL> <settings>`: runs one suite, and sends the parent each measurement and then how it ended.
import { rmSync } from "node:fs"
import type { Measurement, Suite } from "./kit/measurement.ts"

export type News = { readonly measurement: Measurement } | { readonly ended: true; readonly error?: string }

const [url = "", settings = ""] = process.argv.slice(2)
const tell = (news: News) => new Promise((sent) => process.send?.(news, sent))

// Exiting ends the servers that are still running.
for (const event of ["SIGINT", "SIGTERM", "disconnect"]) process.on(event, () => process.exit(2))
process.on("exit", () =>
  rmSync(process.env.BULKHEAD_STATE_DIR as string, { recursive: true, force: true, maxRetries: 3 }),
)

try {
  const suite: Suite = (await import(url)).default
  for await (const measurement of suite(JSON.parse(settings))) await tell({ measurement })
  await tell({ ended: true })
} catch (error) {
  console.error(error)
  await tell({ ended: true, error: error instanceof Error ? error.message : `${error}` })
}
process.exit()
