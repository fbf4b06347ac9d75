import {
  ARGUMENTS,
  atLeast,
  atMost,
  EXPECTED,
  httpRequest,
  LOAD_CORE,
  race,
  type Settings,
  startServer,
  toolName,
  whole,
} from "../../kit/index.ts"
import { key, signedIn } from "./shared.ts"

type Size = readonly [servers: number, toolsEach: number]

const GROWTHS: Record<string, readonly [Size, Size]> = {
  "tools and rules": [
    [1, 400],
    [1, 4000],
  ],
  servers: [
    [10, 40],
    [100, 40],
  ],
}

async function startGrown([servers, tools]: Size, scratch: string, stack: AsyncDisposableStack) {
  const theirs = new URL("../../servers/bulkhead-http.ts", import.meta.url)
  const upstream = stack.use(await startServer(theirs, [`${tools}`], LOAD_CORE))
  const args = [key, scratch, upstream.url, `${servers}`, `${tools}`]
  const { url: firstLine } = stack.use(await startServer(new URL("grown.ts", import.meta.url), args))
  const { url, startMs, heapBytes } = JSON.parse(firstLine) as { url: string; startMs: number; heapBytes: number }
  const requests = Array.from({ length: 20 }, (_, index) =>
    httpRequest("modern", "tools/call", { name: `s0_${toolName(index)}`, arguments: ARGUMENTS }, signedIn),
  )
  return { startMs, megabytes: heapBytes / 2 ** 20, load: { url, requests, expect: EXPECTED } }
}

export async function* growth(settings: Settings, scratch: string) {
  for (const [what, sizes] of Object.entries(GROWTHS)) {
    await using stack = new AsyncDisposableStack()
    const [small, large] = [await startGrown(sizes[0], scratch, stack), await startGrown(sizes[1], scratch, stack)]
    const calls = await race({ small: small.load, large: large.load }, settings)
    const times = `${whole(large.startMs)} ms against ${whole(small.startMs)} ms`
    yield atMost(`Gateway start with ten times the ${what}`, large.startMs / small.startMs, 10, times)
    const heaps = `${large.megabytes.toFixed(1)} MB against ${small.megabytes.toFixed(1)} MB`
    yield atMost(`Gateway heap with ten times the ${what}`, large.megabytes / small.megabytes, 10, heaps)
    const rates = `${whole(calls.large.perSecond)} against ${whole(calls.small.perSecond)} a second`
    yield atLeast(`Gateway calls with ten times the ${what}`, calls.large.perSecond / calls.small.perSecond, 0.8, rates)
  }
}
