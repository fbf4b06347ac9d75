/** Calls that bring the same token while its look-up is under way share that look-up. */
export function shared<T>(lookUp: (token: string) => Promise<T>): (token: string) => Promise<T> {
  const pending = new Map<string, Promise<T>>()
  return (token) => {
    const answer = pending.get(token) ?? lookUp(token).finally(() => pending.delete(token))
    pending.set(token, answer)
    return answer
  }
}
