import { existsSync } from "node:fs"
import { mkdir, writeFile } from "node:fs/promises"
import { dirname, relative } from "node:path"
import type { CheckOptions, Progress } from "@bulkhead-mcp/check"
import { revealHidden } from "@bulkhead-mcp/redaction"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import { Exit, jsonFlag, perform, print, printJson, switchFlag, textFlag } from "../report.ts"

const USAGE = `Name the server to check:

  bulkhead check http://127.0.0.1:3000/mcp
  bulkhead check -- node server.js`

const repeated = (name: string, description: string) =>
  Flag.String(name).pipe(Flag.withDescription(`${description} (repeatable)`), Flag.atLeast(0))

function targetOf([first, ...args]: readonly string[]): CheckOptions {
  if (first === undefined) throw new Error(USAGE)
  if (/^[\w.-]+:\d+(\/|$)/.test(first))
    throw new Error(`Give the whole address, such as http://${first}${first.includes("/") ? "" : "/mcp"}`)
  if (!/^[a-z]+:\/\//i.test(first)) return { command: first, args }
  if (args.length > 0) throw new Error("Give one address. Further ones go under replicas in the --config file.")
  return { url: first }
}

function readOf(text: string) {
  const [name = "", json = "{}"] = text.split(/=(.*)/s)
  try {
    return [name, { arguments: JSON.parse(json) }]
  } catch {
    throw new Error(`--call takes a name, or a name and JSON arguments: --call '${name}={"query":"tea"}'`)
  }
}

function identityOf(variable: string) {
  const token = process.env[variable]
  // The value is not repeated, in case it is the token itself.
  if (!token) throw new Error("--token-env takes the name of an environment variable, and that one is not set.")
  return { [variable]: { token } }
}

function limitsOf(timeout: string) {
  const requestMs = Math.round(Number(timeout) * 1000)
  if (!(requestMs > 0)) throw new Error(`--timeout takes a number of seconds, not "${timeout}".`)
  return { requestMs, startMs: 3 * requestMs, totalMs: Math.max(120_000, 12 * requestMs) }
}

function showProgress({ done, total, doing }: Progress) {
  const line = `[${done}/${total}] ${revealHidden(doing)}…`
  process.stderr.write(`\r\x1b[K${line.slice(0, (process.stderr.columns || 80) - 1)}`)
}

async function save(file: string, text: string) {
  await mkdir(dirname(file), { recursive: true })
  await writeFile(file, text)
}

export const command = Command.make(
  "check",
  {
    target: Argument.String("server").pipe(
      Argument.withDescription("A URL, or -- and the command that starts it"),
      Argument.atLeast(0),
    ),
    config: textFlag("config", "A YAML or JSON file with identities, replicas, and the tools that may be called"),
    calls: repeated("call", "A read tool that may be called: NAME, or NAME={JSON arguments}"),
    callReadOnly: switchFlag("call-read-only", "Call each tool that claims to be read-only and needs no arguments"),
    tokenEnv: textFlag("token-env", "The environment variable that holds a bearer token"),
    snapshot: textFlag("snapshot", "Report what has changed since this file was saved"),
    saveSnapshot: switchFlag("save-snapshot", "Write the snapshot file, in place of comparing"),
    ignore: repeated("ignore", "A check id whose findings do not count"),
    strict: switchFlag("strict", "Exit 1 on warnings too"),
    timeout: textFlag("timeout", "Seconds to wait for each answer (default: 10)"),
    verbose: switchFlag("verbose", "List every check and every finding"),
    json: jsonFlag,
    junit: textFlag("junit", "Also write JUnit XML to this file"),
    sarif: textFlag("sarif", "Also write SARIF to this file"),
  },
  (flags) =>
    perform(async () => {
      const target = targetOf(flags.target)
      const { check, readConfig, toJUnit, toSarif, toTerminal } = await import("@bulkhead-mcp/check")
      const config = flags.config === undefined ? {} : await readConfig(flags.config)
      const { stdout, stderr } = process
      const report = await check({
        ...config,
        ...target,
        identities: { ...(flags.tokenEnv !== undefined && identityOf(flags.tokenEnv)), ...config.identities },
        reads: { ...config.reads, ...Object.fromEntries(flags.calls.map(readOf)) },
        callReadOnly: flags.callReadOnly || config.callReadOnly,
        snapshot: flags.snapshot ?? config.snapshot,
        saveSnapshot: flags.saveSnapshot,
        ignore: [...(config.ignore ?? []), ...flags.ignore],
        strict: flags.strict || config.strict,
        limits: { ...config.limits, ...(flags.timeout !== undefined && limitsOf(flags.timeout)) },
        onProgress: stderr.isTTY ? showProgress : undefined,
      }).finally(() => stderr.isTTY && stderr.write("\r\x1b[K"))

      if (flags.json) printJson(report)
      else
        stdout.write(
          toTerminal(report, {
            color: stdout.isTTY && stdout.hasColors(),
            columns: stdout.columns || undefined,
            verbose: flags.verbose,
          }),
        )
      if (flags.saveSnapshot && !flags.json)
        print(`Saved the snapshot to ${revealHidden(`${flags.snapshot ?? config.snapshot}`)}.`)
      if (flags.junit) await save(flags.junit, toJUnit(report))
      if (flags.sarif) {
        const file = flags.config ?? flags.target.slice(1).find((argument) => existsSync(argument))
        await save(flags.sarif, toSarif(report, { file: file && relative(".", file) }))
      }
      return report.ok ? Exit.fine : Exit.findings
    }),
).pipe(Command.withDescription("Check a running MCP server before a release. It calls no tool unless you allow it"))
