// `<suite's URL> <settings>`: runs one suite, and sends each measurement to the parent.
import { rmSync } from "node:fs"
import type { Suite } from "./kit/measurement.ts"

const [url = "", settings = ""] = process.argv.slice(2)

// Exiting ends the servers that are still running.
for (const event of ["SIGINT", "SIGTERM", "disconnect"]) process.on(event, () => process.exit(2))
process.on("exit", () =>
  rmSync(process.env.BULKHEAD_STATE_DIR as string, { recursive: true, force: true, maxRetries: 3 }),
)

const suite: Suite = (await import(url)).default
for await (const measurement of suite(JSON.parse(settings))) {
  await new Promise((sent) => process.send?.(measurement, sent))
}
process.exit()
