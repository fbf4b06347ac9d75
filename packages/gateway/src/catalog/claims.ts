// URIs have no prefix, and a server may list any. So the owner's rules decide whose a URI is, not the servers' lists.
import { compilePattern, indexPatterns, templatePattern } from "@bulkhead-mcp/core"
import { type Mount, patternOf } from "./rules.ts"

/** Whether another server's rule names this URI or template more precisely than any of this server's. */
export type IsClaimed = (name: string, server: string | undefined) => boolean

export function compileClaims(mounts: readonly Mount[]): IsClaimed {
  const claims = mounts.flatMap(({ name: server, rules }) =>
    rules
      .filter(({ kind, says }) => kind === "resources" && !says.hidden)
      .map((rule) => ({ server, pattern: patternOf(rule), precision: compilePattern(patternOf(rule)).precision })),
  )
  if (claims.every(({ server }) => server === claims[0]?.server)) return () => false
  const matching = indexPatterns(claims, ({ pattern }) => pattern)
  return (name, server) => {
    const found = matching(templatePattern(name))
    const own = found.findLast((claim) => claim.server === server)
    return own !== undefined && own.precision !== found.at(-1)?.precision
  }
}
