const MOST_BYTES = 2 ** 20

/** A `fetch` for an identity provider's answers, which OAuth libraries would read whole, however large. */
export const limitAnswers =
  (request: typeof fetch = (...args) => fetch(...args)): typeof fetch =>
  async (...args) => {
    const response = await request(...args)
    if (!response.body) return response
    const chunks: Uint8Array[] = []
    let size = 0
    for await (const chunk of response.body) {
      size += chunk.length
      if (size > MOST_BYTES) throw new Error(`Its answer is larger than ${MOST_BYTES} bytes.`)
      chunks.push(chunk)
    }
    return new Response(Buffer.concat(chunks), response)
  }
