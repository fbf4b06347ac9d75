// Each interface on inputs that nothing was tuned to. The command line may name rows, columns or both.
import { failed, holdToCore, LOAD_CORE, type Measurement, type Suite } from "../../kit/index.ts"
import { Clients } from "./clients.ts"
import { type Column, INTERFACES, STORES } from "./columns.ts"
import { COMMANDS, timeCommand } from "./commands.ts"
import { INPUTS, type Row, STORED_INPUTS } from "./rows.ts"

const COLUMN_NAMES = Object.keys({ ...INTERFACES, ...STORES, cli: true })
const ROW_NAMES = Object.keys({ ...INPUTS, ...STORED_INPUTS, ...COMMANDS })

async function* measureColumn(grid: string, column: Column, rows: [string, Row][], rounds: number) {
  const pace = { rounds, warmUpMs: column.warmUpMs ?? 1500 }
  let clients = new Clients()
  try {
    for (const [name, row] of rows) {
      try {
        for (const measurement of await row({ column, clients, pace })) {
          const cell = {
            grid: measurement.lowerIsBetter ? `${grid}: growth` : grid,
            row: measurement.name.replace(/: growth.*of/, ":").replace(" (lower is better)", ""),
            column: column.label,
          }
          yield { ...measurement, name: `${column.label}: ${measurement.name}`, cell } satisfies Measurement
        }
      } catch (error) {
        yield failed(`${column.label}: ${name}`, error)
        // Answers that are still on their way would be taken for the next row's.
        await clients.disposeAsync()
        clients = new Clients()
      }
    }
  } finally {
    await clients.disposeAsync()
  }
}

const suite: Suite = async function* ({ args, quick }) {
  const unknown = args.find((name) => !COLUMN_NAMES.includes(name) && !ROW_NAMES.includes(name))
  if (unknown) throw new Error(`No "${unknown}". Columns: ${COLUMN_NAMES.join(" ")}. Rows: ${ROW_NAMES.join(" ")}.`)
  const namesAny = (names: string[]) => args.some((name) => names.includes(name))
  const chosen = <T>(all: Record<string, T>, names: string[]) =>
    Object.entries(all).filter(([name]) => args.includes(name) || !namesAny(names))
  // One who names a row wants a steadier figure than the whole matrix has time for.
  const rounds = quick ? 2 : namesAny(ROW_NAMES) ? 30 : 6

  holdToCore(LOAD_CORE)
  for (const [, column] of chosen(INTERFACES, COLUMN_NAMES)) {
    const rows = chosen(INPUTS, ROW_NAMES).filter(([name]) => args.includes(name) || !column.skips?.includes(name))
    yield* measureColumn("Input", column, rows, rounds)
  }
  for (const [, column] of chosen(STORES, COLUMN_NAMES)) {
    yield* measureColumn("Through the preset", column, chosen(STORED_INPUTS, ROW_NAMES), rounds)
  }
  for (const [, commands] of chosen({ cli: COMMANDS }, COLUMN_NAMES)) {
    for (const [name, command] of chosen(commands, ROW_NAMES)) {
      yield* await timeCommand(command, Math.ceil(rounds / 3)).catch((error) => [failed(`CLI: ${name}`, error)])
    }
  }
}

export default suite
