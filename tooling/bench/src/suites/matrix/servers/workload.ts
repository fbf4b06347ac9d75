// What every contender of the matrix serves: one tool that does everything, a resource and a prompt.
import { parseArgs } from "node:util"
import * as z from "zod"

const row = z.object({ id: z.number(), name: z.string(), tags: z.array(z.string()), active: z.boolean() })
const data = z.object({
  text: z.string().optional(),
  rows: z.array(row).optional(),
  /** Report progress so many times first. */
  steps: z.number().optional(),
  /** Tell those who subscribe to this resource. */
  changed: z.string().optional(),
})
export type Data = z.infer<typeof data>

export const ECHO = { name: "echo", description: "Gives its arguments back.", input: data, output: data }
export const NOTE = { name: "note", description: "A note.", uriTemplate: "note://notes/{id}" } as const
export const PROMPT = { name: "write", description: "Asks for a note.", input: z.object({ topic: z.string() }) }
export const AUDIENCE = "https://bench.example/mcp"

export const noteText = (id: unknown) => `This is note ${id}. `.repeat(20)
export const promptText = ({ topic }: { topic: string }) => `Write a short note about ${topic}.`
export const promptResult = (args: { topic: string }) => ({
  messages: [{ role: "user" as const, content: { type: "text" as const, text: promptText(args) } }],
})

/** A server's command line: `<face> [--tools N] [--issuer URL]`. With an issuer it checks tokens. */
export function commandLine() {
  const options = { tools: { type: "string", default: "1" }, issuer: { type: "string" } } as const
  const { values, positionals } = parseArgs({ options, allowPositionals: true })
  return { face: positionals[0] ?? "", moreTools: Number(values.tools) - 1, issuer: values.issuer }
}

/** Lines that differ, so that no cache or compression makes light of them. */
export const prose = (bytes: number): string =>
  Array.from(
    { length: bytes / 40 + 1 },
    (_, line) => `Line ${line} of the report "Q${line % 4}" gives ${(line * 7919) % 10_007} as its total.\n`,
  )
    .join("")
    .slice(0, bytes)
