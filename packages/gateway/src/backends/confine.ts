import { join } from "node:path"
import type { Host } from "@bulkhead-mcp/core"
import { fetchPackage, sandbox } from "@bulkhead-mcp/launcher/sandbox"
import type { Spawn } from "@bulkhead-mcp/upstream"
import { type Loaded, pathOf, privateFilesOf } from "../config/files.ts"
import type { ServerConfig } from "../config/schema.ts"

/** For a server that runs in the sandbox: a `spawn` that starts it there, with what the configuration grants. */
export function confine(name: string, server: ServerConfig, loaded: Loaded, host: Host): Spawn | undefined {
  if (!("command" in server) || server.sandbox === "run-without-sandbox") return undefined
  const { read = [], write = [], hosts } = server.sandbox ?? {}
  const fromFile = (path: string) => pathOf(loaded, path)
  const directory = join(host.stateDirectory(), "sandboxes", name)
  const sandboxWith = (own: readonly string[]) =>
    sandbox({
      directory,
      read: read.map(fromFile),
      write: [...write.map(fromFile), ...own],
      hosts,
      hide: privateFilesOf(loaded),
      onRefusal: (refusal) => host.log("warn", `The sandbox of "${name}" refused something.`, { refusal }),
    })

  let spawn: Spawn
  try {
    spawn = sandboxWith([])
  } catch (cause) {
    const optOut = "To run it unconfined, set `sandbox: run-without-sandbox`."
    throw new Error(`${(cause as Error).message}\n${optOut}`, { cause })
  }

  let fetching: ReturnType<typeof fetchPackage> | undefined
  return async (command, caller) => {
    fetching ??= fetchPackage(command, { directory }).catch((error) => {
      fetching = undefined
      throw error
    })
    const fetched = await fetching
    if (!fetched) return spawn(command, caller)
    return sandboxWith(fetched.write)({ ...command, command: fetched.command, args: fetched.args }, caller)
  }
}
