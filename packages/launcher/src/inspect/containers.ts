import { programName } from "../npx/parse.ts"
import type { Flag } from "./finding.ts"
import { isEverything } from "./text.ts"
import { inspectVariable } from "./variables.ts"

export const CONTAINER_ENGINES: readonly string[] = ["docker", "podman", "nerdctl"]

const SWITCHES =
  /^(-[itdPq]+|--(rm|init|interactive|tty|detach|privileged|read-only|quiet|publish-all|no-healthcheck|sig-proxy|oom-kill-disable|use-api-socket|replace))$/
const GIVES_HOST: Record<string, RegExp> = {
  "--privileged": /^(?!false)/,
  "--use-api-socket": /^(?!false)/,
  "--cap-add": /ALL|SYS_(ADMIN|PTRACE|MODULE|RAWIO)|DAC_READ_SEARCH|NET_ADMIN|BPF/i,
  "--security-opt": /unconfined|label.disable/,
  "--device": /^\/dev\/(sd|vd|nvme|mapper|k?mem|disk)/,
  ...Object.fromEntries(
    ["pid", "ipc", "uts", "userns", "cgroupns", "net", "network"].map((name) => [`--${name}`, /^host$/]),
  ),
}
const HOST_PARTS =
  /(docker|podman|containerd)\.sock|docker_engine|^\/(etc|proc|sys|dev|(var\/)?run(\/user(\/\d+)?)?|var(\/lib\/docker)?|usr|boot)\/?$/
const FIXED_IMAGE = /@sha256:|:(?!(latest|main|master|stable|edge|nightly)$)[^/:]{1,128}$/

interface Option {
  readonly name: string
  readonly value: string
  /** The index of the word that holds the value. */
  readonly at: number
}

/** Reads what follows `docker`. `end` is the index of the image or container. */
function readOptions(args: readonly string[]): { verb: number; options: Option[]; end: number } | undefined {
  const verb = args.findIndex((word) => /^(run|create|exec)$/.test(word))
  if (verb < 0) return undefined
  const options: Option[] = []
  let at = verb + 1
  for (let word = args[at]; word?.startsWith("-"); word = args[++at]) {
    const [, long, longValue] = /^(--[^=]+)=(.*)$/s.exec(word) ?? []
    const [, letter, shortValue] = /^-[itd]*([ve])=?(.+)?$/s.exec(word) ?? []
    const name = long ?? (letter ? `-${letter}` : word)
    // A switch that is not known here must not swallow the option after it.
    const isSwitch = SWITCHES.test(name) || args[at + 1]?.startsWith("-")
    const value = longValue ?? shortValue ?? (isSwitch ? "" : (args[++at] ?? ""))
    options.push({ name, value, at })
  }
  return { verb, options, end: at }
}

function mountedFrom({ name, value }: Option) {
  if (name === "--mount") return /(?:^|,)(?:source|src|volume-opt=device)=([^,]*)/.exec(value)?.[1]
  if (name === "-v" || name === "--volume") return /^(?:[a-z]:(?=[\\/]))?(?:\$\{[^}]*\}|[^:])*/i.exec(value)?.[0]
  return undefined
}

/** A command and its arguments, without the paths that lie inside a container and so say nothing of this machine. */
export function outsideContainer(words: readonly string[]): readonly string[] {
  const isDirect = CONTAINER_ENGINES.includes(programName(words[0] ?? ""))
  const read = isDirect ? readOptions(words) : undefined
  if (!read || words[read.verb] === "exec") return words
  const outside = words.slice(0, read.end)
  for (const option of read.options)
    outside[option.at] = /^(-w|--workdir)$/.test(option.name) ? "" : (mountedFrom(option) ?? option.value)
  return outside
}

/** Judges what follows `docker`. */
export function inspectContainer(args: readonly string[], flag: Flag): void {
  const read = readOptions(args)
  if (!read) return
  for (const option of read.options) {
    const { name, value } = option
    const source = mountedFrom(option)
    const mountsHost = source !== undefined && (isEverything(source) || HOST_PARTS.test(source))
    if (mountsHost || (Object.hasOwn(GIVES_HOST, name) && GIVES_HOST[name]?.test(value)))
      flag("container-escape", `${name} ${value}`.trim(), "This opens the host to the container.")
    const [, variable, setting] = (name === "-e" || name === "--env" ? /^([^=]+)=(.*)$/s.exec(value) : null) ?? []
    if (variable && setting) inspectVariable(variable, setting, flag)
  }
  const image = args[read.end]
  const isPulled = args[read.verb] !== "exec" && args[read.verb - 1] !== "compose" && args[0] !== "mcp"
  if (image && isPulled && !FIXED_IMAGE.test(image))
    flag("unpinned-package", image, "The image can change without notice. Name a version or a digest.")
}
