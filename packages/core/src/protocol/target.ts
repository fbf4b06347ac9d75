import type { Catalog, Entry } from "../seam/catalog.ts"
import { isJsonObject, type JsonObject } from "../seam/json.ts"

export const LONGEST_URI = 8192
export const MOST_SUBSCRIBED_URIS = 1000
/** A subscription holds on to its URIs. */
const LONGEST_SUBSCRIPTION = 256 * 1024

const isUri = (value: unknown) => typeof value === "string" && value.length <= LONGEST_URI
const isStrings = (value: unknown) =>
  value === undefined || (isJsonObject(value) && Object.values(value).every((item) => typeof item === "string"))

function completionProblem({ ref, argument, context }: JsonObject): string | undefined {
  const validRef =
    isJsonObject(ref) &&
    (ref.type === "ref/prompt" ? typeof ref.name === "string" : ref.type === "ref/resource" && isUri(ref.uri))
  if (!validRef) return 'ref must be { type: "ref/prompt", name } or { type: "ref/resource", uri }'
  if (!isJsonObject(argument) || typeof argument.name !== "string" || typeof argument.value !== "string") {
    return "argument must have a name and a value"
  }
  return context === undefined || (isJsonObject(context) && isStrings(context.arguments))
    ? undefined
    : "context.arguments must be an object of strings"
}

function listenProblem({ notifications }: JsonObject): string | undefined {
  if (!isJsonObject(notifications)) return "notifications must be an object"
  const uris = notifications.resourceSubscriptions ?? []
  if (!Array.isArray(uris) || uris.length > MOST_SUBSCRIBED_URIS || !uris.every(isUri)) {
    return `resourceSubscriptions must be a list of at most ${MOST_SUBSCRIBED_URIS} URIs`
  }
  return uris.reduce((sum, uri) => sum + uri.length, 0) > LONGEST_SUBSCRIPTION
    ? `resourceSubscriptions must have at most ${LONGEST_SUBSCRIPTION} characters in all`
    : undefined
}

/** What is wrong with the shape of a request's params. Checked at the edge, so that guards can rely on the shape. */
export function paramsProblem(method: string, params: JsonObject): string | undefined {
  switch (method) {
    case "tools/call":
      if (typeof params.name !== "string") return "name must be a string"
      return params.arguments === undefined || isJsonObject(params.arguments)
        ? undefined
        : "arguments must be an object"
    case "prompts/get":
      if (typeof params.name !== "string") return "name must be a string"
      return isStrings(params.arguments) ? undefined : "arguments must be an object of strings"
    case "resources/read":
      return isUri(params.uri) ? undefined : `uri must be a string of at most ${LONGEST_URI} characters`
    case "completion/complete":
      return completionProblem(params)
    case "subscriptions/listen":
      return listenProblem(params)
    default:
      return params.cursor === undefined || typeof params.cursor === "string" ? undefined : "cursor must be a string"
  }
}

export interface Target {
  readonly kind: "tool" | "prompt" | "resource"
  readonly target: string
}

/** What a call names, whether or not it exists. */
export function targetOf(method: string, params: JsonObject): Target | undefined {
  switch (method) {
    case "tools/call":
      return { kind: "tool", target: params.name as string }
    case "prompts/get":
      return { kind: "prompt", target: params.name as string }
    case "resources/read":
      return { kind: "resource", target: params.uri as string }
    case "completion/complete": {
      const ref = params.ref as { type: string; name: string; uri: string }
      return ref.type === "ref/prompt" ? { kind: "prompt", target: ref.name } : { kind: "resource", target: ref.uri }
    }
    default:
      return undefined
  }
}

/** The entry that a call is aimed at, unless the caller may not know of it. */
export function findEntry(catalog: Catalog, method: string, params: JsonObject): Entry | undefined {
  const named = targetOf(method, params)
  if (!named) return undefined
  const { kind, target } = named
  const entry =
    kind !== "resource"
      ? catalog.get(kind, target)
      : method === "completion/complete"
        ? (catalog.get("template", target) ?? catalog.get("resource", target))
        : catalog.resolve(target)
  return entry?.visibility === "hidden" ? undefined : entry
}
