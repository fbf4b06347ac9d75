import type { Rewritten, ScannedServer } from "@bulkhead-mcp/launcher/scan"
import { revealHidden } from "@bulkhead-mcp/redaction"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import { Exit, jsonFlag, perform, print, printError, printJson, switchFlag } from "../report.ts"

interface Report extends Partial<Rewritten> {
  readonly file: string
  readonly servers: readonly ScannedServer[]
  readonly error?: string
}

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`

function showChanges({ changed, backup }: Report, undo: boolean) {
  if (!changed) return
  for (const { name, notes } of changed) {
    print(`${revealHidden(name)} ${undo ? "starts directly again" : "now starts through the launcher"}.`)
    for (const note of notes) print(`  ${note}`)
  }
  print(backup ? `The file as it was: ${revealHidden(backup)}\n` : "Nothing to change.\n")
}

export const command = Command.make(
  "scan",
  {
    files: Argument.String("file").pipe(
      Argument.withDescription("A host's configuration. Default: all that are in the usual places"),
      Argument.atLeast(0),
    ),
    rewrite: switchFlag("rewrite", "Make each local server start through bulkhead run"),
    undo: switchFlag("undo", "Take bulkhead run out again"),
    json: jsonFlag,
  },
  ({ files, rewrite, undo, json }) =>
    perform(async () => {
      if (rewrite && undo) throw new Error("Give --rewrite or --undo, not both.")
      if ((rewrite || undo) && files.length === 0) throw new Error("Name the file to change.")
      const scanner = await import("@bulkhead-mcp/launcher/scan")
      const bin = process.argv[1] as string
      const options = { self: [process.execPath, bin], byPath: !scanner.isInstalledAs("bulkhead", bin) }
      const reports = (files.length > 0 ? files : scanner.findConfigurations()).map((file): Report => {
        try {
          const change = rewrite ? scanner.rewriteFile(file, options) : undo ? scanner.undoRewrite(file) : {}
          return { file, servers: scanner.scanFile(file, options), ...change }
        } catch (error) {
          return { file, servers: [], error: (error as Error).message }
        }
      })
      const servers = reports.flatMap((report) => report.servers)
      const findings = servers.flatMap((server) => server.findings)
      const dangers = findings.filter(({ severity }) => severity === "danger").length
      const warnings = findings.length - dangers
      const failed = reports.filter(({ error }) => error !== undefined)

      if (json) printJson({ files: reports, dangers, warnings })
      else if (reports.length === 0) print("No configuration was found in the usual places. Name a file.")
      else if (failed.length < reports.length) {
        for (const report of reports.filter(({ error }) => error === undefined)) {
          print(`${revealHidden(report.file)}${report.servers.length === 0 ? ": no MCP servers" : ""}\n`)
          for (const server of report.servers) print(`${scanner.describeServer(server)}\n`)
          showChanges(report, undo)
        }
        print(`${counted(servers.length, "server")}, ${counted(dangers, "danger")}, ${counted(warnings, "warning")}.`)
        if (rewrite && reports.some(({ backup }) => backup))
          print(
            "Add the --write and --host grants that each server needs, and restart the host. The way back is --undo.",
          )
        else if (servers.some(({ command, launched }) => command && !launched))
          print("A scan is only advice. To have local servers run in a sandbox: bulkhead scan --rewrite FILE")
      }
      for (const { file, error = "" } of failed) printError(`${file}: ${error}`)
      return failed.length > 0 ? Exit.couldNotRun : dangers > 0 ? Exit.findings : Exit.fine
    }),
).pipe(
  Command.withDescription(
    "Show what a host's MCP configuration would run, and mark dangers. It runs nothing. Exit 1 if there are any",
  ),
)
