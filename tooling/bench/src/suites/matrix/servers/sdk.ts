import { createMcpHandler, parseJSONRPCMessage, type Transport } from "@modelcontextprotocol/server"
import { serveStdio } from "@modelcontextprotocol/server/stdio"
import { serveFetch, serveSockets } from "./frameworks.ts"
import { sdkFactory } from "./sdk-server.ts"
import { commandLine } from "./workload.ts"

const { face, moreTools, issuer } = commandLine()
const maxSubscriptions = 10_000

if (face === "stdio") {
  // It adds listeners for each write that has to wait.
  process.stdout.setMaxListeners(0)
  serveStdio(sdkFactory(moreTools), { maxSubscriptions })
} else if (face === "websocket") {
  const factory = sdkFactory(moreTools)
  await serveSockets((socket) => {
    const transport: Transport = {
      start: async () =>
        void socket.on("message", (data) => transport.onmessage?.(parseJSONRPCMessage(JSON.parse(`${data}`)))),
      send: async (message) => socket.send(JSON.stringify(message)),
      close: async () => socket.close(),
    }
    socket.on("close", () => transport.onclose?.())
    serveStdio(factory, { transport, maxSubscriptions })
  })
} else {
  const factory = sdkFactory(moreTools, (uri) => handler.notify.resourceUpdated(uri))
  const handler = createMcpHandler(factory, { maxSubscriptions, maxRequestBodySize: 8 * 2 ** 20 })
  await serveFetch(face, (request) => handler.fetch(request), issuer)
}
