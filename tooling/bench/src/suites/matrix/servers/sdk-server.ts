import { McpServer, ResourceTemplate } from "@modelcontextprotocol/server"
import { asResult, createTools, searchResult } from "../../../kit/workload.ts"
import { ECHO, NOTE, noteText, PROMPT, promptResult } from "./workload.ts"

/** Over HTTP the SDK makes a server for each request, so schemas are made once, and changes go to its handler. */
export function sdkFactory(moreTools: number, announce?: (uri: string) => void) {
  const tools = createTools(moreTools)
  const describe = <T extends typeof ECHO | (typeof tools)[number]>({ description, input, output }: T) => ({
    description,
    inputSchema: input as T["input"],
    outputSchema: output as T["output"],
  })

  return () => {
    const server = new McpServer(
      { name: "bench", version: "1.0.0" },
      { capabilities: { resources: { subscribe: true } } },
    )
    server.registerTool(ECHO.name, describe(ECHO), async (args, { mcpReq }) => {
      const progressToken = mcpReq._meta?.progressToken as number
      for (let progress = 1; progress <= (args.steps ?? 0); progress++) {
        await mcpReq.notify({
          method: "notifications/progress",
          params: { progressToken, progress, total: args.steps },
        })
      }
      if (args.changed && announce) announce(args.changed)
      else if (args.changed) await server.server.sendResourceUpdated({ uri: args.changed })
      return asResult(args)
    })
    for (const tool of tools) server.registerTool(tool.name, describe(tool), searchResult)
    server.registerResource(
      NOTE.name,
      new ResourceTemplate(NOTE.uriTemplate, { list: undefined }),
      {},
      (uri, { id }) => ({
        contents: [{ uri: uri.href, text: noteText(id) }],
      }),
    )
    server.server.setRequestHandler("resources/subscribe", () => ({}))
    server.server.setRequestHandler("resources/unsubscribe", () => ({}))
    server.registerPrompt(PROMPT.name, { description: PROMPT.description, argsSchema: PROMPT.input }, promptResult)
    return server
  }
}
