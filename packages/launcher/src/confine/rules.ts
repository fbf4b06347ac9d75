// Turns a profile into the sandbox library's rules, and corrects the bubblewrap command that the library makes of them.
import { existsSync } from "node:fs"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import type { SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime"
import { parse } from "unbash"
import { isWithin, quote, realPath } from "../paths.ts"
import { type Profile, type Refusal, SYSTEM_FOLDERS } from "./profile.ts"

const LINUX = process.platform === "linux"
const SYSTEM_SECRETS = "/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private /etc/bulkhead"
const MACOS_HIDDEN = "/Users /Volumes /private/tmp /private/var/root /private/var/folders"
/** The library lets every sandbox write here. */
const SHARED_SCRATCH = ["/tmp/claude", "/private/tmp/claude"]
/** Files in a project that an editor, a host or git runs outside the sandbox. */
const RUN_BY_OTHERS = ".mcp.json .vscode .cursor .gemini .claude .idea .envrc .git/hooks .git/config"

const existing = (paths: readonly string[]) => paths.filter((path) => existsSync(path))
const literal = (paths: readonly string[]) => [...new Set(paths)].map((path) => ({ path, literal: true as const }))

export function rulesOf({ read, write, hide, hosts, scratch }: Profile): SandboxRuntimeConfig {
  const library = realPath(fileURLToPath(new URL("../vendor", import.meta.resolve("@anthropic-ai/sandbox-runtime"))))
  const hidden = LINUX ? ["/", ...existing(SYSTEM_SECRETS.split(" "))] : MACOS_HIDDEN.split(" ")
  const guarded = write.flatMap((folder) => existing(RUN_BY_OTHERS.split(" ").map((name) => join(folder, name))))
  return {
    network: { allowedDomains: [...hosts], deniedDomains: [] },
    filesystem: {
      denyRead: literal([...hidden, ...hide]),
      allowRead: literal([...existing(SYSTEM_FOLDERS), library, scratch, ...read, ...write]),
      allowWrite: literal(write),
      denyWrite: literal([...guarded, ...(LINUX ? [] : SHARED_SCRATCH)]),
    },
  }
}

/**
 * The server's variables cross the outer shells under other names. So none of them, such as `LD_PRELOAD` or `BASH_ENV`,
 * acts before the sandbox is complete, and no value shows in the list of processes.
 */
export function entryOf({ env, cwd, program, args }: Profile): { script: string; carried: Record<string, string> } {
  const carried = Object.entries(env).map(([name, value], index) => [`BULKHEAD_CARRIED_${index}`, `${name}=${value}`])
  const script = [
    `cd -- ${quote(cwd)} || exit`,
    ...carried.map(([name]) => `export "$${name}"; unset ${name}`),
    `exec ${[program, ...args].map(quote).join(" ")}`,
  ]
  return { script: script.join("\n"), carried: Object.fromEntries(carried) }
}

const OPERANDS: Record<string, number> = { "--bind": 2, "--ro-bind": 2, "--setenv": 2 }

/**
 * The library hides a folder behind an empty one in memory, where a write would succeed and then vanish. This makes
 * those read-only, takes away the folder that all its sandboxes share, and keeps a writable folder writable inside a
 * readable one, which the library mounts over it.
 */
export function argumentsOf(wrapped: string, { read, write }: Profile): string[] {
  if (!LINUX) return ["/bin/bash", "-c", `exec ${wrapped}`]
  const command = parse(wrapped).commands[0]?.command
  if (command?.type !== "Command" || command.name?.value !== "bwrap")
    throw new Error("The command and its grants are too long for the sandbox.")
  const words = command.suffix.flatMap((word) => (word.type === "Word" ? word.value : []))
  const kept = ["bwrap"]
  let covers: string[] = []
  while (words.length > 0 && words[0] !== "--") {
    const option = words.splice(0, 1 + (words[0] === "--tmpfs" ? 1 : (OPERANDS[words[0] as string] ?? 0)))
    const [name, place] = [option[0], option.at(-1) as string]
    if (name === "--bind" && SHARED_SCRATCH.includes(place)) continue
    if (name === "--tmpfs" || name === "--bind" || name === "--ro-bind")
      covers = covers.filter((cover) => !isWithin(cover, place))
    if (name === "--tmpfs") covers.push(place)
    kept.push(...option)
    if (name === "--ro-bind" && place !== "/" && [...read, ...SYSTEM_FOLDERS].includes(place) && !write.includes(place))
      kept.push(...write.filter((path) => isWithin(path, place)).flatMap((path) => ["--bind", path, path]))
  }
  return [...kept, ...covers.flatMap((cover) => ["--remount-ro", cover]), ...words]
}

/** Reads a line of the library's report. */
export function refusalOf(line: string, { write, hide }: Profile): Refusal | undefined {
  const [, operation = "", rest = ""] = /\bdeny(?:\(\d+\))? (\S+) (.*)/.exec(line) ?? []
  if (operation === "network-outbound") {
    const target = rest.split(" ")[0] as string
    return { kind: "host", target, grant: `--host ${quote(target.replace(/:443$/, ""))}` }
  }
  if (!rest.startsWith("/") || /^\/(dev|proc|sys)\//.test(rest)) return undefined
  // `mkdir -p` tries each folder on its way. Inside a grant, only what no grant allows is refused.
  if (write.some((folder) => isWithin(folder, rest) || isWithin(rest, folder))) return undefined
  const kind = operation.startsWith("file-read") ? "read" : "write"
  // A home directory cannot be granted whole, so there it takes the very file or folder.
  const folder = hide.some((hidden) => isWithin(hidden, dirname(rest))) ? rest : dirname(rest)
  return { kind, target: rest, grant: `--${kind} ${quote(folder)}` }
}
