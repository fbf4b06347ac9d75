// Requests that share a turn of the event loop or a connection.
import { setTimeout as sleep } from "node:timers/promises"
import { defineTool } from "@bulkhead-mcp/core"
import * as Effect from "effect/Effect"
import { describe, expect, onTestFinished, test } from "vitest"
import { serveHttp } from "../src/index.ts"
import { frameworks, marks } from "./frameworks.ts"
import { call, createServer, rawRequest, rawSocket, send, withHeaders } from "./server.ts"

const mark = defineTool({ name: "mark", description: "Mark.", risk: "read", run: () => `${marks.getStore()}` })

/** Lets all who wait go on from one callback, as a shared query does. */
function lateAdmission() {
  let shared: Promise<void> | undefined
  function wait() {
    shared ??= sleep(20).then(() => {
      shared = undefined
    })
    return shared
  }
  return {
    name: "late",
    place: "authenticate",
    wrap(inner, host) {
      host.addAdmission((_, principal) => Effect.as(Effect.promise(wait), principal))
      return { ...inner, handle: (each) => Effect.andThen(Effect.promise(wait), inner.handle(each)) }
    },
  }
}

describe.each(Object.entries(frameworks))("in %s", (_, mount) => {
  async function start(options = {}) {
    const made = createServer({ ...options, limits: { drainMs: 50 } })
    const { url, close } = await mount(made.server)
    onTestFinished(close)
    return { url, ...made }
  }

  test.each([false, true])("a tool sees its own request's async context (guards wait: %s)", async (waits) => {
    const { url } = await start({ tools: [mark], use: waits ? [lateAdmission()] : [] })
    const names = Array.from({ length: 12 }, (_, index) => `request-${index}`)
    const asked = call("mark")
    const answers = names.map((name, index) => {
      const sized = { ...asked, body: asked.body.padEnd(index % 3 === 0 ? 200_000 : 0) }
      return send(url, withHeaders(sized, { "x-mark": name }))
    })
    expect((await Promise.all(answers)).map(({ json }) => json.result.content[0].text)).toEqual(names)
  })

  test("pipelined requests run in turn, and none is left running when the client leaves", async () => {
    const { url, waits } = await start()
    const asked = call("wait")
    const socket = rawSocket(url, asked, asked.body, 3).resume()
    await expect.poll(() => waits.length).toBe(1)
    waits[0].release("done")
    await expect.poll(() => waits.length).toBe(2)
    socket.destroy()
    await expect.poll(() => waits[1].call.signal.aborted).toBe(true)
    expect(waits.length).toBe(2)
  })
})

test("a call is not held to the time that the answer before it had to be read in", async () => {
  const large = defineTool({ name: "large", description: "Large.", risk: "read", run: () => "x".repeat(12_000_000) })
  const slow = defineTool({ name: "slow", description: "Slow.", risk: "read", run: () => sleep(1500, "at last") })
  const { server } = createServer({ tools: [large, slow] })
  const { url, close } = await serveHttp(server, { port: 0, limits: { slowPeerMs: 1000 } })
  onTestFinished(close)
  const [first, second] = [call("large"), call("slow")]
  const socket = rawSocket(url, first, first.body)
  socket.write(rawRequest(url, second, second.body))
  let end = ""
  socket.on("data", (chunk) => {
    end = (end + chunk.subarray(-500)).slice(-500)
  })
  await expect.poll(() => end).toContain("at last")
})
