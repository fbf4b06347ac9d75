import { FAULTS } from "../faults/index.ts"
import type { Run } from "../harness/report.ts"
import { overload } from "./overload.ts"
import { slow } from "./slow/run.ts"
import { soak } from "./soak.ts"

export const RUNS: Readonly<Record<string, Run>> = { soak, overload, slow, ...FAULTS }
