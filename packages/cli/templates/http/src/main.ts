import { serve } from "./server.ts"

try {
  console.log(`Serving ${(await serve(process.env)).url}`)
} catch (error) {
  console.error((error as Error).message)
  process.exit(2)
}
