import { text } from "node:stream/consumers"
import {
  auth0,
  cognito,
  type Explanation,
  entra,
  explainToken,
  generateApiKey,
  type IssuerOptions,
  type IssuerSettings,
  keycloak,
  okta,
} from "@bulkhead-mcp/auth"
import { revealHidden } from "@bulkhead-mcp/redaction"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import { Exit, jsonFlag, perform, print, printJson, textFlag } from "../report.ts"

const many = (name: string, description: string) =>
  Flag.String(name).pipe(Flag.withDescription(`${description} (repeatable)`), Flag.atLeast(0))

const explainConfig = {
  token: Argument.String("token").pipe(
    Argument.withDescription(
      "The token. Leave it out to read it from stdin, which keeps it out of the shell's history",
    ),
    Argument.withDefault(undefined),
  ),
  issuer: textFlag("issuer", "The issuer that the server trusts"),
  audience: many("audience", "An audience that the server accepts"),
  scope: many("scope", "A scope that the token should have"),
  client: many("client", "A client that may call the server"),
  auth0: textFlag("auth0", "Use the Auth0 preset with this domain"),
  okta: textFlag("okta", "Use the Okta preset with this domain or authorization server address"),
  keycloak: textFlag("keycloak", "Use the Keycloak preset with this realm address"),
  cognito: textFlag("cognito", "Use the Cognito preset with this user pool id; needs --client"),
  cognitoIssuer: textFlag("cognito-issuer", "The pool's issuer type: original or updated"),
  entra: textFlag("entra", "Use the Entra preset with this tenant id; needs --application"),
  application: textFlag("application", "The server's Entra application id"),
  introspectAs: textFlag(
    "introspect-as",
    "Introspect opaque tokens as this client, with the secret in BULKHEAD_CLIENT_SECRET",
  ),
  json: jsonFlag,
}

type Flags = Command.Command.Config.Infer<typeof explainConfig>

function issuerOf(flags: Flags): IssuerOptions {
  const clientSecret = process.env.BULKHEAD_CLIENT_SECRET
  if (flags.introspectAs && !clientSecret) throw new Error("--introspect-as needs a secret in BULKHEAD_CLIENT_SECRET.")
  if (flags.cognito && flags.client.length === 0) throw new Error("--cognito needs --client.")
  if (flags.entra && !flags.application) throw new Error("--entra needs --application.")
  const settings: IssuerSettings = {
    clients: flags.client.length > 0 ? flags.client : undefined,
    introspection: flags.introspectAs ? { clientId: flags.introspectAs, clientSecret } : undefined,
  }
  const issuerType = flags.cognitoIssuer as "original" | "updated" | undefined
  const [issuer, second] = [
    flags.issuer && { ...settings, url: flags.issuer },
    flags.auth0 && auth0({ ...settings, domain: flags.auth0 }),
    flags.okta && okta({ ...settings, domain: flags.okta }),
    flags.keycloak && keycloak({ ...settings, realmUrl: flags.keycloak }),
    flags.cognito && cognito({ ...settings, userPoolId: flags.cognito, clients: flags.client, issuerType }),
    flags.entra && entra({ ...settings, tenantId: flags.entra, applicationId: flags.application ?? "" }),
  ].filter((given) => typeof given === "object")
  if (!issuer || second) throw new Error("Give one of --issuer, --auth0, --okta, --keycloak, --cognito and --entra.")
  if (flags.audience.length === 0 && !flags.entra) throw new Error("Give --audience: what the server expects in `aud`.")
  return issuer
}

/** The token as people copy it: with its header's name and scheme, in quotes, or wrapped over lines. */
const bare = (pasted: string) =>
  pasted
    .trim()
    .replace(/^["']?(authorization:\s*)?((bearer|dpop)\s+)?["']?/i, "")
    .replace(/["']$|\s/g, "")

async function readToken(given: string | undefined): Promise<string> {
  if (given === undefined && process.stdin.isTTY) console.error("Paste the token, then press Enter and Ctrl-D.")
  const token = bare(given ?? (await text(process.stdin)))
  if (token === "") throw new Error("There is no token. Pipe it in, or give it as the argument.")
  if (token.startsWith("bhk_")) throw new Error("This is an API key, which only the server's own `apiKeys` can judge.")
  return token
}

function withScopes(explanation: Explanation, wanted: readonly string[], prefix = "") {
  const { principal, problems } = explanation
  const held = new Set(principal?.scopes.flatMap((scope) => [scope, prefix + scope]))
  const missing = principal ? wanted.filter((scope) => !held.has(scope)) : []
  if (missing.length === 0) return explanation
  const problem = {
    code: "insufficient_scope",
    message: `The token lacks ${missing.join(", ")}.`,
    fix: "Have the client ask for it. If the provider keeps rights in another claim, set `claims.scopes` or `roleScopes`.",
  }
  return { ...explanation, accepted: false, problems: [...problems, problem] }
}

function show({ accepted, problems, principal, claims, outage }: ReturnType<typeof withScopes>) {
  const line = (content = "") => print(revealHidden(content))
  line(accepted ? "The token would be accepted." : "The token would be refused.")
  if (accepted && claims?.cnf)
    line("It is bound to a key: send it as `Authorization: DPoP`, with a new proof each time.")
  for (const { code, message, fix } of problems) {
    line()
    line(`${code}: ${message}`)
    line(`  ${fix}`)
  }
  if (outage) {
    line()
    line(`The signature was not checked, because the issuer could not be asked. ${outage}`)
  }
  const expiresAt = principal?.expiresAt && new Date(principal.expiresAt).toJSON()
  const facts = principal ? { ...principal, expiresAt } : claims
  if (!facts) return
  line()
  line(principal ? "It stands for:" : "It claims, unverified:")
  for (const [name, value] of Object.entries(facts)) {
    if (value !== undefined) line(`  ${name.padEnd(10)} ${JSON.stringify(value)}`)
  }
}

const explain = Command.make("explain", explainConfig, (flags) =>
  perform(async () => {
    const issuer = issuerOf(flags)
    const audience = flags.audience.length > 0 ? flags.audience : undefined
    const found = await explainToken(await readToken(flags.token), { issuer, audience })
    if (found.outage && found.problems.length === 0) throw new Error(`The issuer could not be asked. ${found.outage}`)
    const explanation = withScopes(found, flags.scope, issuer.scopePrefix)
    if (flags.json) printJson(explanation)
    else show(explanation)
    return explanation.accepted ? Exit.fine : Exit.findings
  }),
).pipe(Command.withDescription("Say why a server would refuse a token, and what to change at the provider"))

const apiKey = Command.make("api-key", { json: jsonFlag }, ({ json }) =>
  perform(async () => {
    const { key, hash } = generateApiKey()
    if (json) printJson({ key, hash })
    else print(`Key, for the caller:  ${key}\nHash, for \`apiKeys\`:  ${hash}`)
    return Exit.fine
  }),
).pipe(Command.withDescription("Print a new API key and its hash"))

export const command = Command.make("token").pipe(
  Command.withDescription("Explain access tokens, and make API keys"),
  Command.withSubcommands([explain, apiKey]),
)
