export { type Order, type Outcome, place, type World, WRITES } from "./client.ts"
export { type Entry, readLedger, record } from "./ledger.ts"
export { type Tally, tally } from "./tally.ts"
export { orderTools } from "./tools.ts"
