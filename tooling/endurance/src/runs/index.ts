import type { Run } from "../harness/report.ts"
import { soak } from "./soak.ts"

export const RUNS: Readonly<Record<string, Run>> = { soak }
