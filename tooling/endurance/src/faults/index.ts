import { database } from "./database.ts"
import { disk } from "./disk.ts"
import { issuer } from "./issuer.ts"
import { kill } from "./kill/index.ts"
import { upstream } from "./upstream.ts"

export const FAULTS = { kill, database, issuer, disk, upstream }
