import { Unavailable } from "@bulkhead-mcp/core"
import * as Data from "effect/Data"

export type TokenErrorCode =
  | "malformed"
  | "opaque"
  | "unknown_issuer"
  | "bad_signature"
  | "inactive"
  | "revoked"
  | "not_access_token"
  | "expired"
  | "not_yet_valid"
  | "no_audience"
  | "wrong_audience"
  | "wrong_client"
  | "bad_claim"
  | "unknown_api_key"
  | "proof_required"
  | "bad_proof"

/** A credential was refused. `message` may go to the caller; `fix` is for the server's owner. */
export class TokenError extends Data.TaggedError("TokenError")<{
  readonly code: TokenErrorCode
  readonly message: string
  readonly fix: string
}> {}

export const refusal = (code: TokenErrorCode, message: string, fix: string): TokenError =>
  new TokenError({ code, message, fix })

/** Only messages are kept: the errors of OAuth libraries carry whole responses, with their tokens. */
export function describe(error: unknown): string {
  if (!(error instanceof Error)) return typeof error === "string" ? error : "unknown error"
  const code = "error" in error && typeof error.error === "string" ? ` (${error.error.slice(0, 64)})` : ""
  return `${error.message}${code}${error.cause instanceof Error ? `: ${describe(error.cause)}` : ""}`
}

export const issuerDown = (issuer: string, cause: unknown): Unavailable =>
  cause instanceof Unavailable
    ? cause
    : new Unavailable({
        message: "The identity provider cannot be reached, or gave an answer that cannot be used. Try again shortly.",
        cause: `${issuer}: ${describe(cause)}`,
      })
