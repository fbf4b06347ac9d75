// Bounds what has to be redacted for one record. A text is kept whole or not at all: half a secret is not recognised.
import { KEPT_ITEMS } from "./encode.ts"

/** Room for any name that tells of a secret, so that `{ name, value }` never keeps its value and loses its name. */
const LEAST_SHARE = 256

/** A value's length as JSON, with each escape as one character. It reads no text, and stops counting past `most`. */
export function lengthOf(value: unknown, most = Infinity): number {
  if (typeof value === "string") return value.length + '""'.length
  if (typeof value !== "object" || value === null) return String(value).length
  // The opening bracket. Each part is followed by a comma or the closing one.
  let length = 1
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length && length <= most; index++) {
      length += lengthOf(value[index], most - length) + 1
    }
  } else {
    for (const key in value) {
      length += key.length + '"":'.length
      if (length > most) break
      length += lengthOf(value[key as keyof object], most - length) + 1
    }
  }
  return Math.max(length, "{}".length)
}

function shorten(value: unknown, room: number): unknown {
  if (typeof value === "string") return `… (${value.length} characters)`
  const most = Math.floor(room / LEAST_SHARE)
  if (Array.isArray(value)) {
    const kept = value.slice(0, Math.min(most, KEPT_ITEMS - 1))
    const items = kept.map((item) => clip(item, room / kept.length))
    return kept.length < value.length ? [...items, `… (${value.length} items)`] : items
  }
  // No field goes alone, because it may be what shows that its neighbour is secret.
  const keys = Object.keys(value as object)
  if (keys.length > most || keys.some((key) => key.length > room / keys.length)) return `… (${keys.length} fields)`
  return Object.fromEntries(keys.map((key) => [key, clip((value as object)[key as keyof object], room / keys.length)]))
}

/** The value itself if it has at most about `room` characters. Otherwise its parts share that room equally. */
export const clip = (value: unknown, room: number): unknown =>
  lengthOf(value, room) <= room ? value : shorten(value, room)
