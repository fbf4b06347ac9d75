// oidc-provider authenticates the client at the revocation endpoint, and then declines any JWT. This goes on from there.
import { createLocalJWKSet, type JWK, jwtVerify } from "jose"
import type { KoaContextWithOIDC } from "oidc-provider"
import type { State } from "../state/open.ts"
import type { SigningKeys } from "../state/signing-keys.ts"

export async function revokeAccessToken(state: State, keys: SigningKeys, { oidc }: KoaContextWithOIDC): Promise<void> {
  const { host, settings, revocations } = state
  const published = createLocalJWKSet({ keys: (await keys.published()) as JWK[] })
  const expected = { issuer: settings.issuer, typ: "at+jwt" }
  // RFC 7009: a token that is not valid, or is another client's, is no error.
  const claims = (await jwtVerify(String(oidc.params?.token), published, expected).catch(() => undefined))?.payload
  if (!claims?.jti || claims.client_id !== oidc.client?.clientId || revocations.covers(claims)) return
  await revocations.add([claims.jti])
  host.emit({ type: "oauth", outcome: "revoked", detail: { clientId: claims.client_id, subject: claims.sub } })
}
