const NEWLINE = 0x0a

const isBlank = (line: Buffer) => line.every((byte) => byte === 0x20 || byte === 0x0d || byte === 0x09)

/** Splits bytes into lines. A line past the limit is reported once and skipped, without being kept. */
export function createLineReader(limit: number, onLine: (line: Buffer) => void, onTooLong: () => void) {
  let parts: Buffer[] = []
  let length = 0

  function take(part: Buffer) {
    const wasWithin = length <= limit
    length += part.length
    if (length <= limit) parts.push(part)
    else if (wasWithin) {
      parts = []
      onTooLong()
    }
  }

  function endLine() {
    const line = parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts)
    parts = []
    length = 0
    if (!isBlank(line)) onLine(line)
  }

  return {
    push(chunk: Buffer) {
      let start = 0
      for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
        take(chunk.subarray(start, end))
        endLine()
        start = end + 1
      }
      if (start < chunk.length) take(chunk.subarray(start))
    },
    /** The last line may lack its newline. */
    end: endLine,
  }
}

/** JSON leaves three line separators unescaped, and the line readers of Node and Python split at them. */
export function oneLine(json: string): string {
  // In most text these searches take a fraction of the expression's time.
  if (!json.includes("\u0085") && !json.includes("\u2028") && !json.includes("\u2029")) return json
  return json.replace(
    /[\u0085\u2028\u2029]/g,
    (separator) => `\\u${separator.charCodeAt(0).toString(16).padStart(4, "0")}`,
  )
}
