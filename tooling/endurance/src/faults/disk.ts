import { spawn } from "node:child_process"
import { once } from "node:events"
import { appendFileSync, mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import type { Report } from "../harness/report.ts"
import { startReplica, startStack } from "../harness/stack.ts"
import { drill, type FaultOptions, planOf } from "./drill.ts"
import { reconcile } from "./records.ts"

const MOUNT = 'mount -t tmpfs -o size=64m none "$0" && echo mounted && exec cat'

/** A small file system, in a namespace that needs no privilege and ends with this process. Linux only. */
async function mountDisk() {
  const folder = mkdtempSync(join(tmpdir(), "bulkhead-disk-"))
  const holder = spawn("unshare", ["--map-root-user", "--mount", "sh", "-c", MOUNT, folder])
  const refusal = text(holder.stderr)
  const exited = once(holder, "exit")
  async function close() {
    holder.stdin.end()
    await exited
    rmSync(folder, { recursive: true })
  }
  await Promise.race([once(holder.stdout, "data"), exited])
  if (holder.exitCode === null) return { path: `/proc/${holder.pid}/root${folder}`, close }
  await close()
  throw new Error(`This run needs user namespaces, to mount a file system of its own. ${await refusal}`)
}

function fill(file: string) {
  try {
    while (true) appendFileSync(file, Buffer.alloc(2 ** 20))
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error
  }
}

/** Another program fills the disk that holds the audit, and later makes room. */
export async function disk(options: FaultOptions): Promise<Report> {
  const plan = planOf(options)
  const { path, close } = await mountDisk()
  const [directory, ballast] = [join(path, "audit"), join(path, "ballast")]
  try {
    const stack = await startStack({ ...plan, start: (ground) => startReplica(ground, { auditDirectory: directory }) })
    let filling: NodeJS.Timeout | undefined
    const fault = {
      name: "disk full",
      begin() {
        fill(ballast)
        // It also takes what the audit gives back, such as the page of a replaced checkpoint.
        filling = setInterval(fill, 100, ballast).unref()
      },
      async during() {
        const { unrecorded, findings } = await reconcile(stack, { directory }, [])
        return [
          { name: "effects with no intent on the disk", value: unrecorded, most: 0 },
          { name: "findings in the audit", value: findings, most: 0 },
        ]
      },
      end() {
        clearInterval(filling)
        rmSync(ballast)
      },
    }
    return await drill(stack, plan, { faults: [fault], audit: { directory } })
  } finally {
    await close()
  }
}
