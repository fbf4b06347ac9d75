import { join } from "node:path"
import { gateway } from "@bulkhead-mcp/gateway"
import manifest from "../package.json" with { type: "json" }
import type { Env } from "./settings.ts"

export const serveGateway = (env: Env) =>
  gateway({ config: join(import.meta.dirname, "../gateway.yaml"), env: { ...env, NAME: manifest.name } })

if (import.meta.main) {
  try {
    console.log(`Serving ${(await serveGateway(process.env)).url}`)
  } catch (error) {
    console.error((error as Error).message)
    process.exit(2)
  }
}
