import * as NodeChildProcessSpawner from "@effect/platform-node-shared/NodeChildProcessSpawner"
import * as NodeFileSystem from "@effect/platform-node-shared/NodeFileSystem"
import * as NodePath from "@effect/platform-node-shared/NodePath"
import * as NodeStdio from "@effect/platform-node-shared/NodeStdio"
import * as NodeTerminal from "@effect/platform-node-shared/NodeTerminal"
import * as Cause from "effect/Cause"
import * as CliConfig from "effect/cli/CliConfig"
import * as CliError from "effect/cli/CliError"
import * as CliOutput from "effect/cli/CliOutput"
import * as Command from "effect/cli/Command"
import * as GlobalFlag from "effect/cli/GlobalFlag"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import manifest from "../package.json" with { type: "json" }
import { commands } from "./commands.ts"
import { Exit, printError } from "./report.ts"

const platform = Layer.provideMerge(
  NodeChildProcessSpawner.layer,
  Layer.mergeAll(NodeFileSystem.layer, NodePath.layer, NodeStdio.layer, NodeTerminal.layer),
)

/** A mistake gets its cause and one line of usage on stderr. The whole help would bury it, and would spoil `--json`. */
const presenter: CliOutput.Presenter = {
  present(event) {
    if (event._tag !== "InvalidInvocation") return CliOutput.defaultPresenter.present(event)
    const causes = event.errors.map(({ message }) => message).join("\n")
    const help = `${event.commandPath.join(" ")} --help`
    return Effect.sync(() => printError(`${causes}\n\nUsage: ${event.helpDoc.usage}\nMore:  ${help}`))
  },
}

const settings = Layer.mergeAll(
  platform,
  CliOutput.layerPresenter(presenter),
  CliConfig.layer({ builtIns: [GlobalFlag.Help, GlobalFlag.Version, GlobalFlag.Completions] }),
)

function fail(error: unknown) {
  // The parser has already shown its own errors, and help that was asked for is none.
  if (CliError.isCliError(error) && error._tag === "ShowHelp" && error.errors.length === 0) return
  if (!CliError.isCliError(error)) printError(error instanceof Error ? error.message : String(error))
  process.exitCode = Exit.couldNotRun
}

export async function main(args: readonly string[]): Promise<void> {
  // A reader such as `head` may leave early.
  process.stdout.on("error", () => {})
  const named = Object.entries(commands).filter(([name]) => name === args[0])
  const loaded = await Promise.all((named.length > 0 ? named : Object.entries(commands)).map(([, load]) => load()))
  const root = Command.make("bulkhead").pipe(
    Command.withDescription("Tools for production MCP servers. Exit code: 0 fine, 1 findings, 2 could not run."),
    Command.withSubcommands(loaded.map(({ command }) => command)),
  )
  const exit = await Effect.runPromiseExit(
    Effect.provide(Command.runWith(root, { version: manifest.version })(args), settings),
  )
  if (exit._tag === "Failure") fail(Cause.squash(exit.cause))
}
