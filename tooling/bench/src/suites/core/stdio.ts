import { once } from "node:events"
import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { stripTypeScriptTypes } from "node:module"
import {
  ARGUMENTS,
  atLeast,
  atMost,
  type Child,
  driveStdio,
  EXPECTED,
  interleave,
  median,
  message,
  type Settings,
  spawnNode,
  toolName,
  whole,
} from "../../kit/index.ts"

const source = (path: string) => new URL(`../../${path}.ts`, import.meta.url)
const params = (id: number) => ({ name: toolName(id % 20), arguments: ARGUMENTS })

export async function* stdio({ quick }: Settings) {
  const ours = spawnNode(source("servers/bulkhead-stdio"))
  const sdk = spawnNode(source("servers/sdk-stdio"))
  const bare = spawnNode(source("servers/bare-stdio"))
  try {
    for (const inFlight of [32, 1]) {
      const spec = { params, expect: EXPECTED, inFlight }
      const drive = (child: Child) => () => driveStdio(child, spec, 500)
      const contenders = { ours: drive(ours), sdk: drive(sdk), bare: drive(bare) }
      await interleave(inFlight > 1 ? 4 : 1, contenders)
      const rates = await interleave(quick ? 2 : 5, contenders)
      const [a, b] = [median(rates.ours), median(rates.sdk)]
      const name = `Calls over stdio, ${inFlight} at a time, against SDK v2`
      yield atLeast(
        name,
        a / b,
        2,
        `${whole(a)} against ${whole(b)} a second; a bare process ${whole(median(rates.bare))}`,
      )
    }
  } finally {
    for (const child of [ours, sdk, bare]) child.kill()
  }
}

/** Plain JavaScript, as users ship it: loading Node's type stripper would hide the difference. */
function compiled(name: string): URL {
  const target = (path: string) => new URL(`../../../dist/${path}.js`, import.meta.url)
  for (const path of ["kit/workload", `servers/${name}-tools`, `servers/${name}-stdio`]) {
    mkdirSync(new URL(".", target(path)), { recursive: true })
    writeFileSync(target(path), stripTypeScriptTypes(readFileSync(source(path), "utf8")).replaceAll('.ts"', '.js"'))
  }
  return target(`servers/${name}-stdio`)
}

async function firstAnswerMs(file: URL): Promise<number> {
  const began = performance.now()
  const child = spawnNode(file)
  child.stdin.write(`${message("modern", 1, "tools/list")}\n`)
  const [answer] = await once(child.stdout, "data")
  const elapsed = performance.now() - began
  child.kill("SIGKILL")
  await once(child, "exit")
  if (!`${answer}`.includes(toolName(19))) throw new Error(`A wrong answer: ${answer}`)
  return elapsed
}

export async function* start({ quick }: Settings) {
  const [ours, sdk] = [compiled("bulkhead"), compiled("sdk")]
  const times = await interleave(quick ? 9 : 25, { ours: () => firstAnswerMs(ours), sdk: () => firstAnswerMs(sdk) })
  const [a, b] = [median(times.ours), median(times.sdk)]
  yield atMost("Start to first answer over stdio, against SDK v2", a / b, 1, `${whole(a)} ms against ${whole(b)} ms`)
}
