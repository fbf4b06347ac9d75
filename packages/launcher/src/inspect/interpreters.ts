// Programs that take code, or another command line, in their arguments.
import type { Dialect } from "./shell.ts"

export const SHELL = /^((ba|z|da|k|a|c|tc|fi)?sh|cmd|powershell|pwsh)$/

interface Interpreter {
  readonly program: RegExp
  /** The options that hold code. */
  readonly inline: RegExp
  /** The options whose value is the next word. */
  readonly valued?: RegExp
}

const INTERPRETERS: readonly Interpreter[] = [
  {
    program: /^(node|nodejs|bun|tsx)$/,
    inline: /^(-e|-p|-pe|--eval|--print)(=|$)|(^|=)(data|https?):/,
    valued: /^(-r|-C|--(require|import|(experimental-)?loader|env-file|conditions|input-type|title|cwd))$/,
  },
  { program: /^deno$/, inline: /^eval$|^data:/, valued: /^run$/ },
  { program: /^(python[\d.]*w?|py)$/, inline: /^-[A-VYZbdqsu]*c/, valued: /^-[WX]$/ },
  { program: /^(perl|ruby|osascript|lua|rscript|julia)$/, inline: /^-[a-z\d]*[eE]$/, valued: /^-[Irl]$/ },
  { program: /^php$/, inline: /^-r$/, valued: /^-[dc]$/ },
  { program: /^[gmn]?awk$/, inline: /system *\(|getline/, valued: /^-[vF]$/ },
  { program: /^git$/, inline: /^(core\.(sshcommand|fsmonitor|hookspath)|alias\.\w+)=/i, valued: /^-[cC]$/ },
  { program: /^npx$/, inline: /^--(node-options|script-shell)\b/, valued: /^(-p|--package|--registry)$/ },
]

const SSH_VALUED = /^-[BbcDEeFIiJLlmOopQRSWw]$/
const SHELL_VALUED = /^([-+][oO]|--rcfile|--init-file)$/

export const isInterpreter = (name: string): boolean =>
  SHELL.test(name) || INTERPRETERS.some(({ program }) => program.test(name))

/** Where a program's own options end. What follows that word belongs to the script, module or package. */
function firstOperand(args: readonly string[], valued: RegExp | undefined): number {
  const isOperand = (word: string, at: number) =>
    word === "-m" || (!word.startsWith("-") && !valued?.test(word) && !valued?.test(args[at - 1] ?? ""))
  const at = args.findIndex(isOperand)
  return at < 0 ? args.length : at
}

/** The argument by which the entry itself holds program code. */
export function inlineCodeOf(name: string, args: readonly string[]): string | undefined {
  const interpreter = INTERPRETERS.find(({ program }) => program.test(name))
  const own = interpreter && args.slice(0, firstOperand(args, interpreter.valued) + 1)
  return own?.find((word) => interpreter?.inline.test(word))
}

const joined = (words: readonly string[]) =>
  words.length === 1 ? (words[0] as string) : words.map((word) => (/\s/.test(word) ? `"${word}"` : word)).join(" ")

/** The value of the first of a program's own options that matches. */
function optionValue(args: readonly string[], option: RegExp, valued?: RegExp): string | undefined {
  const at = args.slice(0, firstOperand(args, valued)).findIndex((word) => option.test(word))
  if (at < 0) return undefined
  return (
    /^--[\w-]+=(.*)/s.exec(args[at] as string)?.[1] ?? args.slice(at + 1).find((word) => !word.startsWith("-")) ?? ""
  )
}

function posixScriptOf(name: string, args: readonly string[]): string | undefined {
  if (SHELL.test(name)) return optionValue(args, /^(-[a-z]{0,24}c[a-z]{0,24}|--command(=.*)?)$/is, SHELL_VALUED)
  if (name === "npx" || name === "npm") return optionValue(args, /^(-c$|--call\b)/, /^(-p|--package|exec|x)$/)
  if (name === "env") return optionValue(args, /^(-S$|--split-string\b)/, /^-[uC]$/)
  const remote = name === "ssh" ? args.slice(firstOperand(args, SSH_VALUED) + 1) : []
  return remote.length > 0 ? remote.join(" ") : undefined
}

/** The shell text that a program is given to run. */
export function scriptOf(name: string, args: readonly string[]): [text: string, dialect: Dialect] | undefined {
  if (name === "cmd") {
    const at = args.findIndex((word) => /^\/[ckr]/i.test(word))
    const words = [args[at]?.slice(2).trim() ?? "", ...args.slice(at + 1)]
    return at < 0 ? undefined : [joined(words.filter(Boolean)), "cmd"]
  }
  if (name === "powershell" || name === "pwsh") {
    if (args.some((word) => /^-f(ile)?$/i.test(word))) return undefined
    const named = args.findIndex((word) => /^[-/]c(o(m\w*)?)?$/i.test(word))
    return [args.slice(named + 1).join(" "), "powershell"]
  }
  const script = posixScriptOf(name, args)
  return script === undefined ? undefined : [script, "posix"]
}
