import { randomBytes } from "node:crypto"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import {
  type NodeChild,
  type Postgres,
  type PostgresOptions,
  startNginx,
  startNode,
  startPostgres,
} from "@bulkhead-mcp/services"
import { openStore, type Store } from "@bulkhead-mcp/store"
import { type Issuer, startIssuer } from "@bulkhead-mcp/testing/issuer"
import { type Client, createClient } from "./client.ts"
import { AUDIENCE, SCOPES, type ServiceSettings } from "./service.ts"

export interface StackOptions extends Pick<ServiceSettings, "retainMs" | "leaseMs"> {
  /** Default: 3. */
  readonly replicas?: number
  readonly postgres?: PostgresOptions
  /** Starts one replica, whose first line is its address. Default: `startReplica`. */
  readonly start?: (ground: Ground, index: number) => Promise<NodeChild>
}

/** What replicas depend on. */
export interface Ground {
  readonly settings: ServiceSettings
  readonly postgres: Postgres
  readonly issuer: Issuer
  /** The replicas' database. */
  readonly store: Store
  /** A token with which `user` may place orders. */
  token(user: string): Promise<string>
  /** Adds to what `close` ends, last first. */
  onClose(close: () => unknown): void
  close(): Promise<void>
}

export interface Stack extends Ground {
  /** Goes through nginx. */
  readonly client: Client
  /** Each one's `line` is its own address. */
  readonly replicas: readonly NodeChild[]
}

const nginxConfig = (port: number, replicas: readonly NodeChild[]) => `
worker_rlimit_nofile 19000;
events { worker_connections 18000; }
http {
  access_log off;
  upstream replicas {
    ${replicas.map(({ line }) => `server ${new URL(line).host} max_fails=0;`).join("\n")}
    keepalive 256;
  }
  server {
    listen 127.0.0.1:${port} backlog=4096;
    location / {
      proxy_pass http://replicas;
      proxy_http_version 1.1;
      proxy_set_header Connection "";
      proxy_set_header Host $http_host;
      proxy_set_header X-Forwarded-For $remote_addr;
      proxy_buffering off;
      proxy_read_timeout 1h;
    }
  }
}`

/** Runs `start`, and ends what it had started if it fails. */
async function orClose<T>(close: () => Promise<void>, start: () => Promise<T>): Promise<T> {
  try {
    return await start()
  } catch (error) {
    await close()
    throw error
  }
}

export function startGround({ retainMs, leaseMs, postgres: durability }: StackOptions = {}): Promise<Ground> {
  const closers: (() => unknown)[] = []
  const onClose = (closer: () => unknown) => void closers.unshift(closer)
  async function close() {
    for (const closer of closers.splice(0)) await closer()
  }
  return orClose(close, async () => {
    const folder = mkdtempSync(join(tmpdir(), "bulkhead-endurance-"))
    onClose(() => rmSync(folder, { recursive: true }))
    const ledger = join(folder, "ledger.jsonl")
    writeFileSync(ledger, "")
    const postgres = await startPostgres(durability)
    onClose(postgres.close)
    const issuer = await startIssuer()
    onClose(issuer.close)
    const store = await openStore(postgres.url)
    onClose(() => store.close())
    // The transactional tool's ledger. It has no unique key, which would hide a double.
    await store.query`CREATE TABLE effects (name TEXT, receipt TEXT)`
    const key = randomBytes(32).toString("hex")
    const settings = { issuer: issuer.url, store: postgres.url, key, ledger, retainMs, leaseMs }
    const token = (user: string) => issuer.token({ audience: AUDIENCE, user, scopes: SCOPES })
    return { settings, postgres, issuer, store, token, onClose, close }
  })
}

/** `changes` replace the ground's settings, and may add those that `script` reads. */
export async function startReplica(
  ground: Ground,
  changes: object = {},
  script = new URL("replica.ts", import.meta.url),
): Promise<NodeChild> {
  const replica = await startNode(script, { args: [JSON.stringify({ ...ground.settings, ...changes })] })
  ground.onClose(() => replica.stop("SIGKILL"))
  return replica
}

/** Replicas on PostgreSQL behind nginx, with an issuer. */
export async function startStack(options: StackOptions = {}): Promise<Stack> {
  const ground = await startGround(options)
  return orClose(ground.close, async () => {
    const { replicas: length = 3, start = () => startReplica(ground) } = options
    const starting = Array.from({ length }, (_, index) => start(ground, index))
    await Promise.allSettled(starting)
    const replicas = await Promise.all(starting)
    const nginx = await startNginx(({ port }) => nginxConfig(port, replicas))
    ground.onClose(nginx.close)
    const client = createClient(`http://127.0.0.1:${nginx.port}/mcp`)
    ground.onClose(client.close)
    return { ...ground, client, replicas }
  })
}
