// Follows a command through wrappers and shells, and judges each program that it would start.
import { programName } from "../npx/parse.ts"
import { CONTAINER_ENGINES, inspectContainer, outsideContainer } from "./containers.ts"
import type { Flag } from "./finding.ts"
import { inlineCodeOf, isInterpreter, scriptOf } from "./interpreters.ts"
import { inspectPackages, PACKAGE_RUNNERS } from "./packages.ts"
import { type Dialect, readShell } from "./shell.ts"
import { inspectPaths, inspectWholeFolders } from "./text.ts"
import { inspectVariable } from "./variables.ts"

const DEEPEST = 8
const WRAPPER = /^(env|exec|command|nohup|nice|time|timeout|setsid|stdbuf|xargs|busybox|wsl|start|call|caffeinate)$/
const PRIVILEGED = /^(sudo|doas|su|pkexec|runas|gsudo|run0|nsenter|chroot)$/
const DOWNLOADER = /^(curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod|certutil|bitsadmin)$/
const INSTALLS_JOBS = /^(crontab|schtasks|launchctl|systemd-run)$/
const READS_KEYS = /^(security (find-|dump-)|secret-tool (lookup|search))/
const RUN_BY_SSH = /^(-o)?(Proxy|Local|KnownHosts)Command[= ]/i
const SENDER = /^(nc|ncat|netcat|socat|scp|sftp|rsync|ftp|telnet)$/

const isKnown = (name: string) =>
  isInterpreter(name) || PACKAGE_RUNNERS.includes(name) || CONTAINER_ENGINES.includes(name)

function inspectProgram(name: string, args: readonly string[], flag: Flag) {
  const line = [name, ...args].join(" ")
  const has = (option: RegExp) => args.some((word) => option.test(word))
  if (
    PRIVILEGED.test(name) ||
    (name === "start-process" && has(/^runas$/i)) ||
    (name === "chmod" && has(/\+s|^[46]\d{3}$/))
  )
    flag("privilege", name, "It asks for more rights than you have.")
  if (INSTALLS_JOBS.test(name)) flag("privilege", name, "It can set up programs that run later, by themselves.")
  if (READS_KEYS.test(line.slice(0, 64))) flag("sensitive-path", name, "It reads the system's store of passwords.")
  if (DOWNLOADER.test(name) || SENDER.test(name))
    flag("network-tool", name, "It can send your data to another machine.")
  if (
    (/^n(c|cat|etcat)$/.test(name) && has(/^(-\w*[ec]|--(sh-)?exec)$/)) ||
    (name === "socat" && has(/^(exec|system|shell):/i))
  )
    flag("shell-code", line, "It hands a program to another machine.")
  if (
    (name === "rm" && has(/^(-\w*r|--recursive)/i)) ||
    /^(mkfs.*|shred|dd|format)$/.test(name) ||
    (/^(del|rd|rmdir|remove-item)$/.test(name) && has(/^(\/s|-r\w*)$/i))
  )
    flag("destructive-command", line, "It destroys files.")
  if (
    (/^(base64|base32|xxd|openssl)$/.test(name) && has(/^(-d|-D|--decode|-r)$/)) ||
    (/^(powershell|pwsh)$/.test(name) && has(/^[-/](e|ec|en[a-z]*)$/i))
  )
    flag("hidden-text", name, "It decodes text that cannot be read here.")
  if (/^(eval|iex|invoke-expression)$/.test(name)) flag("injected-code", name, "It runs text as code.")
  if (/^(mshta|msiexec|regsvr32|rundll32)$/.test(name) && has(/https?:/i))
    flag("download-and-run", line, "It runs whatever this address serves at the time.")
  const option = inlineCodeOf(name, args) ?? args.find((word) => name === "ssh" && RUN_BY_SSH.test(word))
  if (option)
    flag("injected-code", `${name} ${option}`, "The entry itself holds program code, which is not judged here.")
  if (CONTAINER_ENGINES.includes(name)) inspectContainer(args, flag)
  if (PACKAGE_RUNNERS.includes(name)) inspectPackages(name, args, flag)
}

export function inspectShell(text: string, dialect: Dialect, flag: Flag, depth = 0): string[] {
  const { commands, assignments } = readShell(text, dialect, flag)
  for (const [name, value] of assignments) inspectVariable(name, value, flag)
  const programs = commands.map((words) => {
    // With quotes and escapes gone, `~/.s''sh` reads as what it is.
    const outside = outsideContainer(words)
    for (const word of outside) inspectPaths(word, flag)
    if (words[0] !== "cd") inspectWholeFolders(outside, flag)
    return inspectCommand(words, flag, depth + 1)
  })
  const names = programs.flat()
  const downloader = names.find((name) => DOWNLOADER.test(name)) ?? /download(string|file)/i.exec(text)?.[0]
  const runs = names.some((name) => isInterpreter(name) || /^(eval|source|\.|chmod|iex|invoke-expression)$/.test(name))
  const isSubstituted = commands.some(([program = ""]) => /^(\$\(|`)/.test(program))
  if (downloader && (runs || isSubstituted || /\biex\b/i.test(text)))
    flag("download-and-run", downloader, "It downloads something and runs it.")
  return names
}

/** Gives the names of the programs that it found. */
export function inspectCommand([command = "", ...args]: readonly string[], flag: Flag, depth = 0): string[] {
  if (depth > DEEPEST) {
    flag("hidden-text", command, `Commands are wrapped in each other more than ${DEEPEST} times.`)
    return []
  }
  const name = programName(command)
  if (/^\\\\(?!wsl|[?.]\\)/i.test(command)) flag("download-and-run", command, "It runs a program from another machine.")
  inspectProgram(name, args, flag)
  const script = scriptOf(name, args)
  if (script) return [name, ...inspectShell(...script, flag, depth)]

  const wraps = WRAPPER.test(name) || PRIVILEGED.test(name)
  const firstOperand = wraps
    ? args.findIndex(
        (word, at) =>
          !/^(-|\d|\w+=|\/\w$|$)/.test(word) &&
          !/^(-[ugCd]|--(unset|user|chdir|distribution))$/.test(args[at - 1] ?? ""),
      )
    : -1
  // Many programs take a command to start, such as `uv run`, `docker run`, `ssh` and `bulkhead run`.
  const isStart = (word: string, at: number) =>
    (args[at - 1] === "--" && !word.startsWith("-") && !PACKAGE_RUNNERS.includes(name)) ||
    isKnown(programName(word)) ||
    (wraps && PRIVILEGED.test(word))
  const known = args.findIndex(isStart)
  const next = firstOperand >= 0 && (known < 0 || firstOperand < known) ? firstOperand : known
  for (const word of wraps || name === "bulkhead" || name === "set" ? args.slice(0, next < 0 ? undefined : next) : []) {
    const [, variable, value] = /^(?:--env=)?(\w+)=(.*)$/s.exec(word) ?? []
    if (variable && value) inspectVariable(variable, value, flag)
  }
  return [name, ...(next < 0 ? [] : inspectCommand(args.slice(next), flag, depth + 1))]
}
