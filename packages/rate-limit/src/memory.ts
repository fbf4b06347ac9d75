// What a replica counts for itself: rates that are not shared, and calls in flight.
import { type Charge, type Count, type Denial, type Meter, settle, spend } from "./rate.ts"

const FIRST_SWEEP = 1024
const SWEEP_PAUSE_MS = 1000

/** Keeps idle counts until it has doubled, because adding and deleting one on every call costs more than all the rest. */
export class Table {
  readonly #most: number
  readonly #counts = new Map<string, Count>()
  /** Newcomers share this while the table is full. Evicting a count would hand its owner a fresh allowance. */
  readonly #overflow: Count = { used: 0, at: 0 }
  #sweepAt: number
  #swept = 0

  constructor(most: number) {
    this.#most = most
    this.#sweepAt = Math.min(FIRST_SWEEP, most)
  }

  /** Without a meter, a count falls only when its user lowers it. */
  of(key: string, meter?: Meter): Count {
    return this.#counts.get(key) ?? this.#add(key, meter)
  }

  #add(key: string, meter: Meter | undefined): Count {
    const now = Date.now()
    if (this.#counts.size >= this.#sweepAt && Math.abs(now - this.#swept) >= SWEEP_PAUSE_MS) this.#sweep(now, meter)
    if (this.#counts.size >= this.#most) return this.#overflow
    const count = { used: 0, at: now }
    this.#counts.set(key, count)
    return count
  }

  #sweep(now: number, meter: Meter | undefined) {
    for (const [key, count] of this.#counts) {
      if (meter) settle(meter, count, now)
      if (count.used === 0) this.#counts.delete(key)
    }
    this.#swept = now
    this.#sweepAt = Math.min(Math.max(FIRST_SWEEP, this.#counts.size * 2), this.#most)
  }
}

/** Counts that can outlive a server, so that one which replaces it hands out no fresh allowances. */
export class RateMemory {
  readonly #tables = new Map<string, Table>()
  readonly #mostKeys: number

  constructor(mostKeys = 500_000) {
    this.#mostKeys = mostKeys
  }

  tableOf(id: string): Table {
    let table = this.#tables.get(id)
    if (!table) {
      table = new Table(this.#mostKeys)
      this.#tables.set(id, table)
    }
    return table
  }

  count(charges: readonly Charge[]): Denial | undefined {
    const counts = charges.map(({ meter, key }) => this.tableOf(meter.id).of(key, meter))
    return spend(charges, counts, Date.now())
  }
}

export const createRateMemory = (): RateMemory => new RateMemory()
