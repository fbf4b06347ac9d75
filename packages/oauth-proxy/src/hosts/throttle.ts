/** Whether a request that makes the proxy store or fetch something may go on. Each replica counts for itself. */
export function createThrottle(perMinute: number): (key: string) => boolean {
  const counts = new Map<string, number>()
  let resetAt = 0
  return (key) => {
    if (Date.now() >= resetAt) {
      counts.clear()
      resetAt = Date.now() + 60_000
    }
    const count = (counts.get(key) ?? 0) + 1
    counts.set(key, count)
    return count <= perMinute
  }
}
