import { defaultPeerLimits, type PeerLimits, type SiteOptions } from "@bulkhead-mcp/core/site"

export interface HttpLimits extends PeerLimits {
  /** How long a request may wait for its turn while the process is short of processor time. */
  readonly queueMs: number
}

export const defaultHttpLimits: HttpLimits = { ...defaultPeerLimits, queueMs: 5000 }

export interface HandlerOptions extends SiteOptions {
  readonly limits?: Partial<HttpLimits> | undefined
}
