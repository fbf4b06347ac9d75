import { randomUUID } from "node:crypto"
import { isLoopback } from "@bulkhead-mcp/core/site"
import { NotTested, need, Unanswered } from "../errors.ts"
import { isExposed, keyHeadersOf, type Options } from "../options.ts"
import type { Survey } from "../survey/survey.ts"
import { labelOf } from "../survey/target.ts"
import { listOf, numberOf, objectOf, parseJson, show, textOf } from "../values.ts"
import { exchange } from "../wire/http.ts"
import { type Answer, describe, worked } from "../wire/link.ts"
import type { Check, Say } from "./check.ts"

const OPEN = "the server asks for no token"

/** The era's first request, with another token or none. */
export async function knock(
  survey: Survey,
  token: string | null | undefined,
  headers?: Record<string, string>,
): Promise<Answer> {
  const { main, legacy } = survey.needs("url").entry
  const isLocked = !(legacy.outcome instanceof NotTested)
  const era = main instanceof NotTested && isLocked ? "legacy" : survey.client.caller.era
  const client = await survey.target.client(era, { token })
  const answer = await client.greet({ headers })
  if (answer.result) await survey.target.begin(client, answer)
  return answer
}

/** How far a token gets: some servers greet and list for anyone, and ask only when a tool is called. */
async function reach(survey: Survey, token: string | null): Promise<{ answer: Answer; step: string }> {
  const greeting = await knock(survey, token)
  if (!greeting.result) return { answer: greeting, step: "the first request" }
  const client = await survey.connect({ token })
  const sample = survey.samples.find(({ answer }) => worked(answer))
  if (sample) return { answer: await client.call(sample.tool, sample.arguments), step: `a call of ${sample.name}` }
  const { method } = survey.lists[0]
  return { answer: await client.request(method), step: method }
}

async function expectRefusal(survey: Survey, say: Say, subject: string, token: string | null, statuses = [401]) {
  const { answer, step } = await reach(survey, token)
  if (worked(answer)) say.fail(subject, `${step} was served`)
  else if (!statuses.includes(answer.status as number))
    say.fail(subject, `${step} got ${describe(answer)}, not HTTP ${statuses.join(" or ")}`)
}

const usesKey = ({ identities, options }: Survey) =>
  identities.length === 0 && keyHeadersOf(options).some(([name]) => name !== "authorization")

async function challengeOf(survey: Survey): Promise<string> {
  need(!usesKey(survey), "callers have a key, and do not sign in")
  const { answer } = await reach(survey, null)
  need(answer.status === 401, worked(answer) ? OPEN : "a request without a token got no 401")
  return answer.headers["www-authenticate"] ?? ""
}

/** The protected resource metadata, from where a host would look for it, but only on the origins that were given. */
async function metadataOf(survey: Survey): Promise<{ url: URL; answer: Answer }> {
  const { url, target, options } = survey
  const [, named] = /resource_metadata="([^"]*)"/i.exec(await challengeOf(survey)) ?? []
  const wellKnown = `${url.origin}/.well-known/oauth-protected-resource`
  const advertised = named === undefined ? undefined : URL.parse(named)
  const isGiven =
    advertised &&
    [url, ...options.replicas.map((each) => new URL(each))].some(({ origin }) => origin === advertised.origin)
  // A replica names its public address, and serves the same document itself.
  const places = advertised
    ? [isGiven ? advertised.href : url.origin + advertised.pathname]
    : [wellKnown + url.pathname.replace(/\/$/, ""), wellKnown]
  let found: { url: URL; answer: Answer } | undefined
  for (const place of places) {
    const timeoutMs = target.budget.allow(options.limits.requestMs)
    const answer = await exchange(target.budget, new URL(place), "GET", {
      timeoutMs,
      headers: { accept: "application/json" },
    })
    found = { url: advertised ?? new URL(place), answer }
    if (answer.status === 200) return found
  }
  need(!advertised || isGiven, `the metadata is at ${advertised?.origin}, which was not given`)
  return found as { url: URL; answer: Answer }
}

export const https: Check = {
  id: "access/https",
  title: "The server is reached over HTTPS",
  why: "Anyone on the path can read and replay a token that travels in the clear.",
  fix: "Serve HTTPS with a trusted certificate. For a private authority, set NODE_EXTRA_CA_CERTS. Behind a proxy that ends TLS, set privateNetwork in the --config file.",
  run({ url, options, entry }, say) {
    const { outcome } = entry.legacy
    if (outcome instanceof Unanswered && outcome.kind === "certificate") say.fail(labelOf(url), outcome.message)
    for (const address of options.privateNetwork ? [] : [url.href, ...options.replicas].filter(isExposed)) {
      say.fail(labelOf(new URL(address)), "it is plain HTTP, and not on loopback")
    }
    need(url.protocol === "https:", "the address is local or private")
  },
}

export const noToken: Check = {
  id: "access/no-token",
  title: "A request without a valid token is refused",
  why: "Otherwise anyone who can reach the address can use the server.",
  fix: "Verify the bearer token before anything else, and answer 401 when it is absent or not valid.",
  async run(survey, say) {
    const { answer, step } = await reach(survey, null)
    const hasKey = keyHeadersOf(survey.options).length > 0
    if (worked(answer) && survey.identities.length === 0 && !hasKey) {
      need(!isLoopback(survey.url.hostname), OPEN)
      return say.warn("no token", `${step} was served`)
    }
    const statuses = usesKey(survey) ? [401, 403] : [401]
    await expectRefusal(survey, say, "no token", null, statuses)
    await expectRefusal(survey, say, "a made-up token", randomUUID(), statuses)
  },
}

export const challenge: Check = {
  id: "access/challenge",
  title: "A 401 tells the host how to sign in",
  why: "Hosts start their sign-in from the WWW-Authenticate header.",
  fix: 'Send WWW-Authenticate: Bearer resource_metadata="…", and add error="invalid_token" when a token was sent.',
  async run(survey, say) {
    const header = await challengeOf(survey)
    if (!/\bBearer\b/i.test(header)) return say.fail("no token", `WWW-Authenticate is ${show(header || undefined)}`)
    if (!/resource_metadata=/i.test(header)) say.warn("no token", "the challenge names no resource_metadata")
    const { status, headers } = await knock(survey, randomUUID())
    if (status === 401 && !headers["www-authenticate"]?.includes("invalid_token")) {
      say.warn("a made-up token", 'the challenge lacks error="invalid_token"')
    }
  },
}

export const metadata: Check = {
  id: "access/metadata",
  title: "Protected resource metadata is served",
  why: "It is how a host finds the issuer, and it refuses a document that names another resource.",
  fix: "Serve the RFC 9728 document without a token, with this server as resource and an HTTPS issuer in authorization_servers.",
  async run(survey, say) {
    const { url, answer } = await metadataOf(survey)
    const subject = labelOf(url)
    if (answer.status !== 200) return say.fail(subject, `got ${describe(answer)}`)
    const { resource, authorization_servers, scopes_supported } = objectOf(answer.body)
    const named = URL.parse(textOf(resource))
    const folder = (path: string) => path.replace(/\/?$/, "/")
    const isOurs = named?.origin === survey.url.origin && folder(survey.url.pathname).startsWith(folder(named.pathname))
    const isPublicName = named?.origin === url.origin && url.origin !== survey.url.origin
    if (!isOurs && !isPublicName) say.fail(subject, `resource is ${show(resource)}, which is not this server`)
    const issuers = listOf(authorization_servers).map(textOf)
    if (issuers.length === 0) say.fail(subject, "it names no authorization_servers")
    for (const issuer of issuers.filter(
      (each) => !URL.canParse(each) || (isExposed(each) && !survey.options.privateNetwork),
    )) {
      say.fail(subject, `the issuer ${show(issuer)} is no HTTPS address`)
    }
    if (listOf(scopes_supported).includes("offline_access")) say.warn(subject, "scopes_supported has offline_access")
  },
}

/** Whether a JWT's time is over. Of another token that is not known. */
function hasExpired(token: string): boolean | undefined {
  const claims = objectOf(parseJson(Buffer.from(token.split(".")[1] ?? "", "base64url").toString()))
  const expiresAt = numberOf(claims.exp) * 1000
  return Number.isNaN(expiresAt) ? undefined : expiresAt < Date.now()
}

const refuses = (key: keyof Options["refusedTokens"], statuses?: number[]): Pick<Check, "isSetUp" | "run"> => ({
  isSetUp: ({ refusedTokens }) => refusedTokens[key] !== undefined,
  async run(survey, say) {
    const token = need(survey.needs("url").options.refusedTokens[key], "needs refusedTokens in the --config file")
    if (key === "expired") need(hasExpired(token) !== false, "the token has not expired yet")
    else need(!hasExpired(token), "the token has expired, so its refusal would prove nothing")
    await expectRefusal(survey, say, `refusedTokens.${key}`, token, statuses)
  },
})

export const expired: Check = {
  id: "access/expired-token",
  title: "An expired token is refused",
  why: "A token that leaks would work for ever.",
  fix: "Check exp on every request, cached or not, and answer 401.",
  ...refuses("expired"),
}

export const wrongAudience: Check = {
  id: "access/wrong-audience",
  title: "A token for another server is refused",
  why: "Any other service that the user signs in to could call this one in their name.",
  fix: "Require this server's own address in aud, and answer 401.",
  ...refuses("wrongAudience"),
}

export const wrongTenant: Check = {
  id: "access/wrong-tenant",
  title: "A token of a tenant that is not served is refused",
  why: "An issuer that is shared signs valid tokens for strangers too.",
  fix: "Compare the token's issuer and tenant with those that you serve, and answer 401 or 403.",
  ...refuses("wrongTenant", [401, 403]),
}
