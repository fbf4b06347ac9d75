// The tools that every contender serves, each in its own framework's way.
import * as z from "zod"

export const toolName = (index: number): string => `search_${index}`

export const createTools = (count: number) =>
  Array.from({ length: count }, (_, index) => ({
    name: toolName(index),
    description: `Find customers in region ${index} by name.`,
    input: z.object({ query: z.string().min(1).max(200), limit: z.number().int().min(1).max(50).optional() }),
    output: z.object({ items: z.array(z.object({ id: z.string(), name: z.string(), score: z.number() })) }),
  }))

export const search = async ({ query, limit = 3 }: { query: string; limit?: number | undefined }) => ({
  items: Array.from({ length: limit }, (_, index) => ({
    id: `c-${index}`,
    name: `${query} ${index}`,
    score: index / 4,
  })),
})

/** A result as the peers want it: the data, and the same as text. */
export const asResult = <T extends object>(structuredContent: T) => ({
  content: [{ type: "text" as const, text: JSON.stringify(structuredContent) }],
  structuredContent,
})

export const searchResult = async (args: Parameters<typeof search>[0]) => asResult(await search(args))

export const ARGUMENTS = { query: "Acme", limit: 3 }
/** Found in every right answer to `ARGUMENTS`. */
export const EXPECTED = '"name":"Acme 2"'

/** What a server with no protocol checks and no validation answers to a call. */
export async function bareAnswer(request: unknown) {
  const { id, params } = request as { id: number; params: { arguments: typeof ARGUMENTS } }
  return { jsonrpc: "2.0", id, result: await searchResult(params.arguments) }
}
