import {
  type CompactJWSHeaderParameters,
  type CryptoKey,
  compactVerify,
  createRemoteJWKSet,
  customFetch,
  errors,
  type RemoteJWKSet,
} from "jose"
import { issuerDown, refusal } from "../errors.ts"
import { type Connection, ISSUER_TIMEOUT_MS } from "./discovery.ts"

/** Asymmetric only, so that a published key can never serve as a shared secret. */
export const ALGORITHMS = "ES256 ES384 ES512 PS256 PS384 PS512 RS256 RS384 RS512 Ed25519 EdDSA".split(" ")

const OPTIONS = { algorithms: ALGORITHMS }

const KEYS_FRESH_MS = 10 * 60_000
/** After a search for an unknown key has found nothing, made-up key ids cause no request for this long. */
const SEARCH_PAUSE_MS = 10_000
/** An issuer has a header for each key, unless it puts a nonce in each. */
const MOST_HEADERS = 64

export interface SigningKeys {
  /** Gives the token's header. Rejects with a `TokenError`, or with `Unavailable`. */
  verify(token: string): Promise<CompactJWSHeaderParameters>
  /** Resolves once keys have been fetched at all. */
  loaded(): Promise<void>
}

const badSignature = (fix: string) => refusal("bad_signature", "The token's signature is not the issuer's.", fix)

const altered = () => badSignature("The token was altered or cut short, or is meant only for the provider's own APIs.")

/** For a header that fits several keys. */
async function verifyWithAny(token: string, candidates: AsyncIterable<CryptoKey>) {
  for await (const key of candidates) {
    const verified = await compactVerify(token, key, OPTIONS).catch(() => undefined)
    if (verified) return verified.protectedHeader
  }
  throw altered()
}

/** What one fetch gave. */
interface Published {
  readonly keys: RemoteJWKSet
  readonly freshUntil: number
  /** The one key that fits each header that a good token has had. It spares jose's search, which copies the token. */
  readonly signers: Map<string, CryptoKey>
}

export function signingKeys(connection: Connection, address: string | undefined): SigningKeys {
  let remote: RemoteJWKSet | undefined
  let published: Published | undefined
  let pausedUntil = 0

  async function load(): Promise<Published> {
    try {
      const url = address ? new URL(address) : await connection.endpoint("jwks_uri")
      // Every fetch is made here, so that an outage is never mistaken for a bad token.
      remote ??= createRemoteJWKSet(url, {
        timeoutDuration: ISSUER_TIMEOUT_MS,
        cooldownDuration: Number.POSITIVE_INFINITY,
        cacheMaxAge: Number.POSITIVE_INFINITY,
        [customFetch]: connection.fetch,
      })
      await remote.reload()
    } catch (error) {
      throw issuerDown(connection.url, error)
    }
    published = { keys: remote, freshUntil: Date.now() + KEYS_FRESH_MS, signers: new Map() }
    return published
  }

  async function verify(token: string, searching = false): Promise<CompactJWSHeaderParameters> {
    const { keys, signers } = !searching && published && published.freshUntil > Date.now() ? published : await load()
    const header = token.slice(0, token.indexOf("."))
    try {
      const signer = signers.get(header)
      if (signer) return (await compactVerify(token, signer)).protectedHeader
      const { protectedHeader, key } = await compactVerify(token, keys, OPTIONS)
      if (signers.size < MOST_HEADERS) signers.set(header, key as CryptoKey)
      return protectedHeader
    } catch (error) {
      if (error instanceof errors.JWKSMultipleMatchingKeys) return verifyWithAny(token, error)
      if (error instanceof errors.JOSEAlgNotAllowed) {
        throw badSignature("Have the provider sign access tokens with an asymmetric algorithm, such as RS256.")
      }
      if (!(error instanceof errors.JWKSNoMatchingKey)) throw altered()
      if (searching) pausedUntil = Date.now() + SEARCH_PAUSE_MS
      else if (Date.now() >= pausedUntil) return verify(token, true)
      throw badSignature("The issuer does not publish the key that signed it. If that key is retired, sign in again.")
    }
  }

  return {
    verify,
    async loaded() {
      if (!published) await load()
    },
  }
}
