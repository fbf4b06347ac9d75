import type * as Effect from "effect/Effect"
import type { CallError } from "../errors.ts"
import { type Call, createSlot, type Slot } from "./call.ts"
import type { Result } from "./result.ts"

/** One request that a backend makes to another process on behalf of a call. */
export interface Outbound {
  /** The backend's name. */
  readonly backend: string
  /** Scheme, host and port. Absent for a child process. */
  readonly origin?: string | undefined
  /** For a REST API: the method, and the path as its document writes it. Otherwise the request is the call's own. */
  readonly http?: { readonly method: string; readonly template: string } | undefined
}

type Send = (call: Call) => Effect.Effect<Result, CallError>

/** Set by telemetry. It runs `send` in a client span, with a call whose trace context is that span's. */
export const outboundTracer: Slot<(call: Call, request: Outbound, send: Send) => ReturnType<Send>> =
  createSlot("outboundTracer")

/** Backends send each request through this, each retry too. */
export const sendOutbound = (call: Call, request: Outbound, send: Send): ReturnType<Send> =>
  call.get(outboundTracer)?.(call, request, send) ?? send(call)
