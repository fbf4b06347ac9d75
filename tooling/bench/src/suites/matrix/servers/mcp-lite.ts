import { StreamableHttpTransport } from "mcp-lite"
import { asResult } from "../../../kit/workload.ts"
import { createServer } from "../../../servers/mcp-lite-tools.ts"
import { serveFetch } from "./frameworks.ts"
import { commandLine, type Data, ECHO, NOTE, noteText, PROMPT, promptResult } from "./workload.ts"

const { face, moreTools, issuer } = commandLine()

const server = createServer(moreTools)
server.tool(ECHO.name, {
  description: ECHO.description,
  inputSchema: ECHO.input,
  outputSchema: ECHO.output,
  handler: async (args: Data) => asResult(args),
})
server.resource(NOTE.uriTemplate, { description: NOTE.description }, async (uri, { id }) => ({
  contents: [{ uri: uri.href, type: "text", text: noteText(id) }],
}))
server.prompt(PROMPT.name, { description: PROMPT.description, arguments: PROMPT.input, handler: promptResult })

await serveFetch(face, new StreamableHttpTransport().bind(server), issuer)
