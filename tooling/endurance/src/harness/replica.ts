// One process of the server under test. Its argument is its settings as JSON, and its first line is its address.
import { serveHttp } from "@bulkhead-mcp/transport-http"
import { defineService } from "./service.ts"
import { answerVitals } from "./vitals.ts"

const server = defineService(JSON.parse(process.argv[2] as string))
const { url } = await serveHttp(server, { port: 0, trustedProxies: ["127.0.0.1"] })
console.log(url)
answerVitals()
