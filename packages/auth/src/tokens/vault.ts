// The only place from which a caller's token can be had again. The package does not export it.
import type { Principal } from "@bulkhead-mcp/core"
import type { TokenError } from "../errors.ts"
import type { Connection } from "./discovery.ts"

export interface Held {
  readonly token: string
  /** The issuer that vouched for the token, which is the only place where it may be sent. An API key has none. */
  readonly issuer: Connection | undefined
  /** Examines the token as when it was admitted. */
  check(token: string): Promise<{ readonly principal: Principal; readonly believedUntil: number }>
  believedUntil: number
  refusal?: TokenError
}

/** Makes a subclass add its fields to the given object. */
class Onto {
  constructor(target: object) {
    // biome-ignore lint/correctness/noConstructorReturn: that is its purpose
    return target
  }
}

/**
 * Keeps the token in a private field of the principal, which no other code can read, copy or print. A WeakMap would do
 * the same, but costs the garbage collector dearly when tokens come and go.
 */
export class Vault extends Onto {
  #held: Held | undefined

  static keep(principal: Principal, held: Held): Principal {
    new Vault(principal).#held = held
    return principal
  }

  static open(principal: Principal): Held | undefined {
    return #held in principal ? principal.#held : undefined
  }
}
