import { deepStrictEqual } from "node:assert"
import { generateApiKey } from "@bulkhead-mcp/auth"
import { ARGUMENTS, type HttpRequest, type Load, resultOf, search, startServer, toolName } from "../../kit/index.ts"

export const { key } = generateApiKey()

export const signedIn = { authorization: `Bearer ${key}` }

export const startOurs = (upstream: object, scratch: string) =>
  startServer(new URL("ours.ts", import.meta.url), [key, JSON.stringify(upstream), scratch])

export const callOf = (index: number) => ({ name: toolName(index % 20), arguments: ARGUMENTS })

export async function checkAnswers(loads: Record<string, Load>): Promise<void> {
  for (const { url, requests } of Object.values(loads)) {
    deepStrictEqual((await resultOf(url, requests[0] as HttpRequest)).structuredContent, await search(ARGUMENTS))
  }
}
