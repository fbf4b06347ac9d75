// A stdio server for the tests. Its argument says how it is written, or how it misbehaves.
import { spawn } from "node:child_process"
import { createInterface } from "node:readline"

const [kind] = process.argv.slice(2)

if (kind === "v1") {
  const { StdioServerTransport } = await import("@modelcontextprotocol/sdk/server/stdio.js")
  await (await import("./legacy-server.ts")).createLegacyServer().connect(new StdioServerTransport())
} else {
  if (kind === "slow") await new Promise((resolve) => setTimeout(resolve, 100))
  console.log("Starting up...")
  console.error("A line for the log")
  const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }))
  const tools = {
    pid: () => process.pid,
    env: () => JSON.stringify(process.env),
    crash: () => process.exit(3),
    hang: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
    huge: () => "x".repeat(100_000),
    spawn() {
      process.on("SIGTERM", () => {})
      return spawn("sleep", ["60"], { stdio: "ignore" }).pid
    },
  }
  createInterface(process.stdin).on("line", (line) => {
    const { id, method, params } = JSON.parse(line)
    const reply = (result) => send({ id, result })
    if (method === "server/discover") {
      if (kind === "touchy") process.exit(1)
      if (kind === "modern" || kind === "slow")
        reply({ supportedVersions: ["2026-07-28"], capabilities: { tools: {} } })
      else if (kind !== "silent") send({ id, error: { code: -32601, message: "Method not found" } })
    } else if (method === "initialize" && kind === "slow") send({ id, error: { code: -32022, message: "Too old" } })
    else if (method === "initialize") reply({ protocolVersion: "2024-11-05", capabilities: { tools: {} } })
    else if (method === "tools/list") reply({ tools: Object.keys(tools).map((name) => ({ name })) })
    else if (method === "tools/call") reply({ content: [{ type: "text", text: String(tools[params.name]()) }] })
  })
}
