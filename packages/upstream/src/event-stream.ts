import { StringDecoder } from "node:string_decoder"
import { createParser, type EventSourceMessage } from "eventsource-parser"

/** Gives the events that a chunk completes, or nothing once an event has grown past the limit. */
export type EventReader = (chunk: Uint8Array) => EventSourceMessage[] | undefined

export function createEventReader(limit: number, onRetry?: (ms: number) => void): EventReader {
  const decoder = new StringDecoder("utf8")
  let events: EventSourceMessage[] = []
  // With an `onError` the parser makes an Error for every line that it does not know, which is very slow.
  const parser = createParser({ maxBufferSize: limit, onEvent: (event) => events.push(event), onRetry })
  return (chunk) => {
    events = []
    try {
      parser.feed(decoder.write(chunk))
      // This throws if the chunk before it overflowed the buffer.
      parser.feed("")
    } catch {
      return undefined
    }
    return events.some(({ data }) => data.length > limit) ? undefined : events
  }
}
