// Says in plain words what the schema found wrong with a configuration.
import type { Path, Problem } from "@bulkhead-mcp/config"
import type * as z from "zod"

type Issue = z.core.$ZodIssue

const AUTH_FORMS = '{ issuer: URL }, { apiKeys }, { proxy } or, to let anyone in, "run-without-auth"'

const isMismatch = ({ path, code }: Issue) => path.length === 0 && (code === "invalid_type" || code === "invalid_value")
const isMissing = (issue: Issue) => issue.code !== "unrecognized_keys" && issue.input === undefined

const wanted = (issue: Issue) =>
  issue.code === "invalid_value"
    ? issue.values.map((value) => JSON.stringify(value))
    : issue.code === "invalid_type"
      ? [issue.expected]
      : []

/** Of a union's alternatives, reports the one that the writer meant: it has the right type, and lacks the least. */
function ofUnion(issue: z.core.$ZodIssueInvalidUnion, path: Path): Problem[] {
  const lacking = (issues: Issue[]) => issues.filter((each) => each.path.length === 1 && isMissing(each)).length
  const [meant] = issue.errors.filter((issues) => !issues.some(isMismatch)).sort((a, b) => lacking(a) - lacking(b))
  const isServer = path.length === 2 && path[0] === "servers"
  if (isServer && (!meant || lacking(meant) > 0)) return [{ path, message: "Needs one of url, command or openapi" }]
  if (meant)
    return meant[0]?.path.length === 0 && meant[0].code === "invalid_format"
      ? [{ path, message: issue.message }]
      : problemsOf(meant, path)
  const isAuth = path.join() === "auth"
  const expected = isAuth ? AUTH_FORMS : [...new Set(issue.errors.flat().flatMap(wanted))].join(" or ")
  return [{ path, message: `${issue.input === undefined ? "Missing. " : ""}Expected ${expected}` }]
}

export const problemsOf = (issues: readonly Issue[], base: Path = []): Problem[] =>
  issues.flatMap((issue): Problem[] => {
    const path = [...base, ...issue.path]
    if (issue.code === "invalid_union") return ofUnion(issue, path)
    if (issue.code === "unrecognized_keys") {
      return issue.keys.map((key) => ({ path: [...path, key], message: "Unknown setting" }))
    }
    if (issue.code === "invalid_key") return problemsOf(issue.issues, path)
    return [{ path, message: isMissing(issue) ? "Missing" : issue.message.replace("Invalid input: e", "E") }]
  })
