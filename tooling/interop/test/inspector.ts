import { fileURLToPath } from "node:url"
import manifest from "@modelcontextprotocol/inspector/package.json" with { type: "json" }

/** The script that `npx @modelcontextprotocol/inspector` runs. */
export const INSPECTOR = fileURLToPath(
  new URL(`../node_modules/${manifest.name}/${manifest.bin.inspector}`, import.meta.url),
)
