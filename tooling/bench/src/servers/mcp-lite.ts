import { getRequestListener } from "@hono/node-server"
import { StreamableHttpTransport } from "mcp-lite"
import { listen } from "../kit/listen.ts"
import { createServer } from "./mcp-lite-tools.ts"

const handler = new StreamableHttpTransport().bind(createServer(Number(process.argv[2] ?? 20)))
listen(getRequestListener((request) => handler(request)))
