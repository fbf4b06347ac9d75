// What a sandbox shows, and what passes between its owner and its helper process.

/** Every sandbox on Linux may read these. */
export const SYSTEM_FOLDERS: readonly string[] =
  "/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /snap /nix /run/current-system /home/linuxbrew/.linuxbrew".split(" ")

export interface Refusal {
  readonly kind: "write" | "read" | "host"
  /** A path, or a host and port. The sandboxed server chose this text. */
  readonly target: string
  /** The grant that would allow it, as `bulkhead run` takes it. */
  readonly grant: string
}

/** Everything is hidden but `read` and `write`, and `hide` is hidden inside those too. */
export interface Reach {
  readonly read: readonly string[]
  readonly write: readonly string[]
  readonly hide: readonly string[]
  readonly hosts: readonly string[]
}

export interface Profile extends Reach {
  /** The helper's own folder, which holds the proxy's socket. */
  readonly scratch: string
  readonly program: string
  readonly args: readonly string[]
  readonly env: Readonly<Record<string, string>>
  readonly cwd: string
}

/** The helper prepares for a profile at once, and starts its program on "start". */
export type Order = { readonly prepare: Profile } | "start"

export type Report = "started" | { readonly failed: string } | { readonly refusal: Refusal }
