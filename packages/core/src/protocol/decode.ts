import { InvalidRequest, ParseError } from "../errors.ts"
import type { Limits } from "../seam/limits.ts"
import type { HeaderReader } from "./headers.ts"

const utf8 = new TextDecoder("utf-8", { fatal: true })

const QUOTE = 0x22
const BACKSLASH = 0x5c

export const tooLarge = ({ messageBytes }: Limits): InvalidRequest =>
  new InvalidRequest({
    message: `The message is larger than the limit of ${messageBytes} bytes (limits.messageBytes).`,
    status: 413,
  })

const tooDeep = (limit: number) =>
  new InvalidRequest({ message: `The message is nested deeper than the limit of ${limit} levels (limits.nesting).` })

function countUpTo(text: string, character: string, most: number): number {
  let count = 0
  for (let at = text.indexOf(character); at !== -1 && count <= most; at = text.indexOf(character, at + 1)) count++
  return count
}

function endOfString(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let before = at - 1
    while (text.charCodeAt(before) === BACKSLASH) before--
    if ((at - before) % 2 === 1) return at
  }
  return text.length
}

/** Checked on the text, because parsing megabytes of brackets would itself be the harm. */
function nestsDeeper(text: string, limit: number): boolean {
  if (countUpTo(text, "{", limit) + countUpTo(text, "[", limit) <= limit) return false
  let depth = 0
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code === QUOTE) at = endOfString(text, at)
    else if (code === 0x7b || code === 0x5b) {
      if (++depth > limit) return true
    } else if (code === 0x7d || code === 0x5d) depth--
  }
  return false
}

const valueNestsDeeper = (value: unknown, limit: number): boolean =>
  typeof value === "object" &&
  value !== null &&
  (limit === 0 || Object.values(value).some((child) => valueNestsDeeper(child, limit - 1)))

/** A message as bytes, as text, or as a framework has already parsed it. */
export type Incoming = Uint8Array | string | { readonly parsed: unknown }

const isParsed = (incoming: Incoming): incoming is { readonly parsed: unknown } =>
  typeof incoming === "object" && !(incoming instanceof Uint8Array)

/** No header tells the size of a body that came in chunks or compressed. */
function parsedSize(parsed: unknown, header: HeaderReader | undefined): number {
  const stated = header?.("content-encoding") ? 0 : Number(header?.("content-length"))
  return stated || Buffer.byteLength(JSON.stringify(parsed) ?? "")
}

/** @throws {ParseError | InvalidRequest} */
export function decode(
  incoming: Incoming,
  limits: Limits,
  header?: HeaderReader,
): { readonly body: unknown; readonly bytes: number } {
  if (isParsed(incoming) && valueNestsDeeper(incoming.parsed, limits.nesting)) throw tooDeep(limits.nesting)
  const bytes = isParsed(incoming) ? parsedSize(incoming.parsed, header) : Buffer.byteLength(incoming)
  if (bytes > limits.messageBytes) throw tooLarge(limits)
  if (isParsed(incoming)) return { body: incoming.parsed, bytes }
  try {
    const text = typeof incoming === "string" ? incoming : utf8.decode(incoming)
    if (!nestsDeeper(text, limits.nesting)) return { body: JSON.parse(text), bytes }
  } catch (error) {
    // The engine's message may quote the input, which may hold a secret and would end up in the audit.
    const position = / at position \d+/.exec(String(error))?.[0] ?? ""
    const message = `The message is not valid ${error instanceof SyntaxError ? `JSON${position}` : "UTF-8"}.`
    throw new ParseError({ message })
  }
  throw tooDeep(limits.nesting)
}
