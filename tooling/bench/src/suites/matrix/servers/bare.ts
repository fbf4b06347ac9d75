// Baselines with no protocol checks and no validation: they parse, echo and answer.
import { json } from "node:stream/consumers"
import { listen } from "../../../kit/listen.ts"
import { asResult } from "../../../kit/workload.ts"
import { FRAMEWORKS, serveSockets, tokenChecker } from "./frameworks.ts"
import { commandLine } from "./workload.ts"

const { face, issuer } = commandLine()

async function answer(request: unknown) {
  const { id, params } = request as { id: number; params: { arguments: object } }
  return { jsonrpc: "2.0", id, result: asResult(params.arguments) }
}

if (face === "websocket") {
  await serveSockets((socket) =>
    socket.on("message", async (data) => socket.send(JSON.stringify(await answer(JSON.parse(`${data}`))))),
  )
} else if (issuer) {
  const isValid = await tokenChecker(issuer)
  listen(async (request, response) => {
    if (await isValid(request.headers.authorization)) response.end(JSON.stringify(await answer(await json(request))))
    else response.writeHead(401).end()
  })
} else {
  await FRAMEWORKS[face]?.({ answer })
}
