import { definePrompt, defineResourceTemplate, defineServer, defineTool, type Use } from "@bulkhead-mcp/core"
import { createTools, search } from "../../../kit/workload.ts"
import { FRAMEWORKS, serveFetch } from "./frameworks.ts"
import { AUDIENCE, commandLine, ECHO, NOTE, noteText, PROMPT, promptText } from "./workload.ts"

const { face, moreTools, issuer } = commandLine()

const echo = defineTool({
  ...ECHO,
  risk: "read",
  async run(args, call) {
    for (let step = 1; step <= (args.steps ?? 0); step++) await call.progress(step, args.steps)
    if (args.changed) await call.host.changed({ uri: args.changed })
    return args
  },
})

const own = () => ({
  tools: [echo, ...createTools(moreTools).map((tool) => defineTool({ ...tool, risk: "read", run: search }))],
  resources: [defineResourceTemplate({ ...NOTE, read: async ({ id }) => noteText(id) })],
  prompts: [definePrompt({ ...PROMPT, get: promptText })],
})

async function bridged() {
  const { fromSdk } = await import("@bulkhead-mcp/sdk-bridge")
  const { sdkFactory } = await import("./sdk-server.ts")
  return { backend: fromSdk(sdkFactory(moreTools), { tools: { "*": { risk: "read" } } }) }
}

const use: Use[] = []
if (issuer) {
  const { auth } = await import("@bulkhead-mcp/auth")
  use.push(auth({ issuer, audience: AUDIENCE, limits: { cachedTokens: 100 } }))
}
const server = defineServer({ name: "bench", version: "1.0.0", use, ...(face === "bridge" ? await bridged() : own()) })

if (face === "stdio") {
  await (await import("@bulkhead-mcp/transport-stdio")).serveStdio(server)
} else if (face === "websocket") {
  console.log((await (await import("@bulkhead-mcp/transport-websocket")).serveWebSocket(server, { port: 0 })).url)
} else if (face === "http" || face === "bridge") {
  console.log((await (await import("@bulkhead-mcp/transport-http")).serveHttp(server, { port: 0 })).url)
} else if (face === "fetch") {
  const { createFetchHandler } = await import("@bulkhead-mcp/transport-http")
  await serveFetch(face, await createFetchHandler(server, { loopbackOnly: true }))
} else {
  await FRAMEWORKS[face]?.({ server })
}
