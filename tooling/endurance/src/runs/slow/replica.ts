// A replica on one transport. It also takes connections on a Unix socket, whose small buffers leave what a peer does
// not read in this process. Over TCP the kernel would take megabytes of each, up to its limit for the whole machine.
import { subscribe } from "node:diagnostics_channel"
import { once } from "node:events"
import { type AddressInfo, createServer, type Server } from "node:net"
import { defineService } from "../../harness/service.ts"
import { answerVitals } from "../../harness/vitals.ts"
import { TRANSPORTS, type Transport } from "./transports.ts"

const settings = JSON.parse(process.argv[2] as string)
const listening = new Promise<Server>((resolve) => {
  subscribe("tracing:net.server.listen:asyncEnd", (message) => resolve((message as { server: Server }).server))
})
const options = { allowedHosts: ["endurance.example"], limits: settings.limits }
await TRANSPORTS[settings.transport as Transport](defineService(settings), options)
const listener = await listening
const beside = createServer({ allowHalfOpen: true }, (socket) => listener.emit("connection", socket))
await once(beside.listen({ path: settings.socket, backlog: 4096 }), "listening")
console.log(`http://127.0.0.1:${(listener.address() as AddressInfo).port}/mcp`)
answerVitals()
