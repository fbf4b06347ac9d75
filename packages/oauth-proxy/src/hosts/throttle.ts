import { networkOf, type Peer } from "@bulkhead-mcp/core"

/** Whether a request that makes the proxy store or fetch something may go on. Each replica counts for itself. */
export function createThrottle(perMinute: number): (peer: Peer) => boolean {
  const counts = new Map<string, number>()
  let resetAt = 0
  return ({ address }) => {
    if (Date.now() >= resetAt) {
      counts.clear()
      resetAt = Date.now() + 60_000
    }
    const network = networkOf(address)
    const count = (counts.get(network) ?? 0) + 1
    counts.set(network, count)
    return count <= perMinute
  }
}
