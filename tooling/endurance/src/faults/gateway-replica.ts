// One replica of a gateway. Its argument is its settings as JSON, and its first line is its address.
import { gateway } from "@bulkhead-mcp/gateway"
import { AUDIENCE, SCOPES } from "../harness/service.ts"

const { issuer, store, key, orders, search } = JSON.parse(process.argv[2] as string)
const { url } = await gateway({
  port: 0,
  env: {},
  config: {
    auth: { issuer, audience: AUDIENCE },
    listen: { trustedProxies: ["127.0.0.1"] },
    store,
    keys: [key],
    pins: "run-without-pins",
    servers: {
      search: { url: search, prefix: "", tools: { find: { risk: "read" } } },
      orders: {
        url: orders,
        prefix: "",
        scopes: SCOPES,
        deadlineMs: 3000,
        tools: {
          plain: { risk: "write" },
          approved: { risk: "destructive" },
          purge: { risk: "write", scopes: ["orders:purge"] },
        },
      },
    },
  },
})
console.log(url)
