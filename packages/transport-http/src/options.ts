import type { PeerLimits, SiteOptions } from "@bulkhead-mcp/core/site"

export { defaultPeerLimits as defaultHttpLimits, type PeerLimits as HttpLimits } from "@bulkhead-mcp/core/site"

export interface HandlerOptions extends SiteOptions {
  readonly limits?: Partial<PeerLimits> | undefined
}
