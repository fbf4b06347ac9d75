import { InvalidRequest, ParseError } from "../errors.ts"
import type { Limits } from "../seam/limits.ts"
import type { HeaderReader } from "./headers.ts"
import { nestsDeeper, roundedIn } from "./json-text.ts"

const utf8 = new TextDecoder("utf-8", { fatal: true })

export const tooLarge = ({ messageBytes }: Limits): InvalidRequest =>
  new InvalidRequest({
    message: `The message is larger than the limit of ${messageBytes} bytes (limits.messageBytes).`,
    status: 413,
  })

const tooDeep = (limit: number) =>
  new InvalidRequest({ message: `The message is nested deeper than the limit of ${limit} levels (limits.nesting).` })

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

export interface Decoded {
  readonly body: unknown
  readonly bytes: number
  /** The numbers in it that are not quite what was sent. */
  readonly rounded?: ReadonlySet<number> | undefined
}

/** @throws {ParseError | InvalidRequest} */
export function decode(incoming: Incoming, limits: Limits, header?: HeaderReader): Decoded {
  if (isParsed(incoming) && valueNestsDeeper(incoming.parsed, limits.nesting)) throw tooDeep(limits.nesting)
  const bytes = isParsed(incoming) ? parsedSize(incoming.parsed, header) : Buffer.byteLength(incoming)
  if (bytes > limits.messageBytes) throw tooLarge(limits)
  if (isParsed(incoming)) return { body: incoming.parsed, bytes }
  try {
    const text = typeof incoming === "string" ? incoming : utf8.decode(incoming)
    if (!nestsDeeper(text, limits.nesting)) return { body: JSON.parse(text), bytes, rounded: roundedIn(text) }
  } catch (error) {
    // The engine's message may quote the input, which may hold a secret and would end up in the audit.
    const position = / at position \d+/.exec(String(error))?.[0] ?? ""
    const message = `The message is not valid ${error instanceof SyntaxError ? `JSON${position}` : "UTF-8"}.`
    throw new ParseError({ message })
  }
  throw tooDeep(limits.nesting)
}
