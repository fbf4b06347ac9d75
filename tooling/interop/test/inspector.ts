import { join } from "node:path"

/** The program that `npx @modelcontextprotocol/inspector` runs. */
export const INSPECTOR = join(import.meta.dirname, "../node_modules/.bin/mcp-inspector")
