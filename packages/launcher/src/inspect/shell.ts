import { forEachChild, parse, type SyntaxNode } from "unbash"
import type { Flag } from "./finding.ts"

export type Dialect = "posix" | "cmd" | "powershell"

const SEVERAL: Record<string, string> = {
  Pipeline: "It pipes one command's output into another.",
  CommandExpansion: "It runs a command inside another command.",
  ProcessSubstitution: "It runs a command inside another command.",
}

/** What only prepares for the server's own command, as in `cd app && npm start`. Its variables are judged apart. */
const SET_UP = /^(cd|export|set|(nvm|conda) (use|activate)|(source|\.) \S*\/(nvm\.sh|bin\/activate))( |$)/

/** The parser reads Bash. The other two shells chain and pipe as Bash does, but escape and quote differently. */
function asBash(text: string, dialect: Dialect) {
  if (dialect === "posix") return text
  const slashed = text.replaceAll("\\", "/")
  if (dialect === "powershell") return slashed.replace(/^\s*&\s/, "")
  return slashed.replace(
    /("[^"]*")|\^(.)|([';#$`])/gs,
    (_, quoted, escaped, plain) => quoted ?? `\\${escaped ?? plain}`,
  )
}

/** Flags whatever makes shell text more than one command, and gives each command in it as words. */
export function readShell(
  text: string,
  dialect: Dialect,
  flag: Flag,
): { commands: string[][]; assignments: [string, string][] } {
  const source = asBash(text, dialect)
  const commands: string[][] = []
  const assignments: [string, string][] = []
  let reason: string | undefined

  function visit(node: SyntaxNode) {
    reason ??= SEVERAL[node.type]
    if (node.type === "Script" && node.errors?.length) reason ??= "It is shell code that cannot be read as one command."
    if (node.type === "Statement" && !/^(Command|AndOr)$/.test(node.command.type))
      reason ??= SEVERAL[node.command.type] ?? "It is a shell program, not one command."
    if (node.type === "Assignment" && node.value.type === "Word") assignments.push([node.name, node.value.value])
    if (node.type === "HereDoc" || node.type === "HereString") reason ??= "It feeds a command text of its own."
    if (node.type === "Redirect" && /^\/dev\/(tcp|udp)\//.test(node.target?.value ?? ""))
      flag("shell-code", node.target?.value ?? "", "It connects the shell to another machine.")
    if (node.type === "AnsiCQuoted" && /\\[xuU\d]/.test(node.text))
      flag("hidden-text", node.text, "It spells text in escapes.")
    if (node.type === "Command" && node.name) {
      const words = node.suffix.flatMap((word) =>
        word.type === "Word" ? word.value : word.type === "Assignment" ? word.text : [],
      )
      commands.push([node.name.value, ...words])
      if (/^\$\{?\w+\}?$|\$\{?IFS/.test(node.name.value) && !/^\$\{?[\d@]/.test(node.name.value))
        flag("hidden-text", node.name.text, "The program's name is put together when it runs.")
    }
    forEachChild(node, visit)
  }
  visit(parse(source))
  if (commands.slice(0, -1).some((words) => !SET_UP.test(words.join(" ")))) reason ??= "It chains several commands."
  if (reason) flag("shell-code", text, reason)
  return { commands, assignments }
}

/** The words of a command line, if it is one plain command. */
export function splitCommand(line: string): string[] | undefined {
  let plain = !/[$`<>]/.test(line)
  const { commands, assignments } = readShell(line, "posix", () => {
    plain = false
  })
  return plain && assignments.length === 0 && commands.length === 1 ? commands[0] : undefined
}
