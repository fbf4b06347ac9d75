export interface NpxCommand {
  /** What is installed, as npm names it: `name`, `name@1.2.3`, a tarball. */
  readonly specs: readonly string[]
  /** The program to run, where `--package` named the packages. */
  readonly bin?: string | undefined
  readonly registry?: string | undefined
  readonly args: readonly string[]
  /** An option whose meaning is not known here, so that the rest may have been misread. */
  readonly unknown?: string | undefined
  /** An option that forbids a download, such as `--no-install`. */
  readonly installedOnly?: string | undefined
}

const HARMLESS = /^(-y|-q|-s|--(yes|quiet|silent|prefer-offline|prefer-online|ignore-existing)(=\w+)?|--loglevel=\w+)$/
const INSTALLED_ONLY = /^--(no|no-install|offline|yes=false)$/

/** A program's name on any platform: no folder, no ending, in lower case. */
export const programName = (command: string): string =>
  command
    .slice(Math.max(command.lastIndexOf("/"), command.lastIndexOf("\\")) + 1)
    .toLowerCase()
    .replace(/\.(exe|cmd|bat|com|ps1)$/, "")

/** Reads what follows `npx`, or one of its kin. */
export function readNpxArguments(given: readonly string[]): NpxCommand {
  const specs: string[] = []
  let registry: string | undefined
  let unknown: string | undefined
  let installedOnly: string | undefined
  let at = 0
  for (let word = given[0]; word?.startsWith("-"); word = given[at]) {
    at++
    if (word === "--") break
    const [, name, attached] = /^(-p|--package|--registry)(?:=(.*))?$/s.exec(word) ?? []
    if (name === "--registry") registry = attached ?? given[at++]
    else if (name) specs.push(attached ?? given[at++] ?? "")
    else if (INSTALLED_ONLY.test(word)) installedOnly = word
    else if (!HARMLESS.test(word)) unknown ??= word
  }
  const [first, ...args] = given.slice(at)
  const rest = { registry, args, unknown, installedOnly }
  return specs.length > 0 ? { specs, bin: first, ...rest } : { specs: first === undefined ? [] : [first], ...rest }
}

export function parseNpx(command: string, args: readonly string[]): NpxCommand | undefined {
  const name = programName(command)
  if (name === "npx") return readNpxArguments(args)
  const verb = args.findIndex((word) => !word.startsWith("-"))
  if (name !== "npm" || (args[verb] !== "exec" && args[verb] !== "x")) return undefined
  const read = readNpxArguments(args.toSpliced(verb, 1))
  return read.args[0] === "--" ? { ...read, args: read.args.slice(1) } : read
}

export const isLocalSpec = (spec: string): boolean =>
  /^([./~\\]|file:|[a-z]:[\\/]|\$\{)|^[^:]*\.(tgz|tar\.gz)$/i.test(spec)
