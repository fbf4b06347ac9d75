// Programs that fetch a package and run it.
import { isLocalSpec, parseNpx, readNpxArguments } from "../npx/parse.ts"
import type { Flag } from "./finding.ts"

export const PACKAGE_RUNNERS: readonly string[] = "npx npm pnpm pnpx yarn bunx bun uvx uv pipx dnx go deno".split(" ")

const EXACT = /(@|==)v?\d+\.\d+\.\d+([-+.][\w.+-]{1,128})?$|==\d[\w.]{0,64}$|[@#][\da-f]{40}\b/
const PYTHON_VALUE_OPTIONS =
  /^(-[pwic]|--(python|with(-\w+)?|(extra-|default-)?index(-url|-strategy)?|directory|project|env-file|cache-dir|constraints?|pip-args))$/

function pythonSpecs(args: readonly string[]): string[] {
  for (let at = 0; at < args.length; at++) {
    const word = args[at] as string
    const [named, attached] = /^--(?:from|spec)(?:=(.*))?$/s.exec(word) ?? []
    if (named) return [attached ?? args[at + 1] ?? ""]
    if (PYTHON_VALUE_OPTIONS.test(word)) at++
    else if (!word.startsWith("-")) return [word]
  }
  return []
}

function specsOf(name: string, args: readonly string[]): readonly string[] {
  const [first, second] = args
  const verb = args.findIndex((word) => !word.startsWith("-"))
  if (name === "npx" || name === "npm") return parseNpx(name, args)?.specs ?? []
  if (["bunx", "pnpx", "dnx"].includes(name)) return readNpxArguments(args).specs
  if (args[verb] === "dlx" || (name === "bun" && first === "x")) return readNpxArguments(args.slice(verb + 1)).specs
  if (name === "uvx") return pythonSpecs(args)
  if (name === "uv" && first === "tool" && second === "run") return pythonSpecs(args.slice(2))
  if (name === "pipx" && first === "run") return pythonSpecs(args.slice(1))
  // These run local files too, which need no version.
  const target = first === "run" ? pythonSpecs(args.slice(1)) : []
  return target.filter((spec) => /^(npm:|jsr:|https?:)/.test(spec) || (name === "go" && spec.includes("@")))
}

export function inspectPackages(name: string, args: readonly string[], flag: Flag): void {
  const beside = args.filter((_, at) => name.startsWith("uv") && args[at - 1] === "--with")
  for (const spec of [...specsOf(name, args), ...beside]) {
    if (/^https?:/i.test(spec) && !/\.git\b/.test(spec))
      flag("download-and-run", spec, "It runs whatever this address serves at the time.")
    else if (!isLocalSpec(spec) && !EXACT.test(spec))
      flag("unpinned-package", spec, "Whoever publishes it decides what runs next time. Name an exact version.")
  }
  const registry = args.findIndex((word) => /^--(registry|(extra-)?index(-url)?|default-index)(=|$)/.test(word))
  const option = args[registry]
  if (option) {
    const part = option.includes("=") ? option : `${option} ${args[registry + 1] ?? ""}`
    flag("other-registry", part, "Packages come from this address instead of the usual registry.")
  }
}
