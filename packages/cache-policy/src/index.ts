export type { Invalidation } from "./freshness.ts"
export {
  type CacheOptions,
  type CachePolicy,
  type CachePolicyOptions,
  cachePolicy,
  createCacheMemory,
} from "./policy.ts"
export { cached, invalidates } from "./traits.ts"
