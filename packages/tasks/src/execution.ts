// One run of a task on one worker: its steps and questions, and the reasons for which it stops short.
import { AsyncLocalStorage } from "node:async_hooks"
import { setTimeout as sleep } from "node:timers/promises"
import {
  type ClientCapabilities,
  checkOptions,
  createAsk,
  digest,
  Lifetime,
  type Question,
  Unfinished,
  unanswerable,
} from "@bulkhead-mcp/core"
import * as Effect from "effect/Effect"
import { type Checkpoint, failed, isCoded, replay, STARTED } from "./checkpoint.ts"
import type { Step, StepOptions, TaskContext } from "./define.ts"
import { type Asked, type Input, numberedKey } from "./input.ts"

export type Halt =
  | { readonly why: "input"; readonly input: Input }
  /** `step` was cut off, and is not safe to run again. */
  | { readonly why: "unknown"; readonly step: string | undefined }
  /** The worker is shutting down, and another can go on from here. */
  | { readonly why: "handover" }
  /** The task was cancelled, has expired or belongs to another worker. */
  | { readonly why: "lost" }
  | { readonly why: "broken"; readonly cause: unknown }

export interface Circumstances {
  readonly taskId: string
  readonly repeatable: boolean
  readonly capabilities: ClientCapabilities
  readonly checkpoints: ReadonlyMap<string, Checkpoint>
  readonly input: Input
  readonly maxSteps: number
  /** Throws if the value is too large to keep. */
  done(name: string, value: unknown): Checkpoint
  /** Resolves to false if the claim has been lost. */
  save(name: string, checkpoint: Checkpoint, signal: AbortSignal): Promise<boolean>
  status(message: string): void
}

const DEFAULT_RETRIES = 2
const FIRST_RETRY_MS = 250
const LONGEST_RETRY_MS = 30_000

const insideStep = new AsyncLocalStorage<Execution>()

/** How a run is left behind. Unlike a throw, it cannot be swallowed by a `catch` in the task. */
const never = () => new Promise<never>(() => {})

function checkStep(name: string, options: StepOptions) {
  if (typeof name !== "string" || name === "") throw new TypeError("A step needs a name.")
  checkOptions(options, ["repeatable", "retries"], `Step "${name}"`)
  const { repeatable, retries } = options
  if (repeatable !== undefined && typeof repeatable !== "boolean") {
    throw new TypeError(`Step "${name}": repeatable must be true or false.`)
  }
  if (retries !== undefined && !(Number.isInteger(retries) && retries >= 0)) {
    throw new TypeError(`Step "${name}": retries must be a whole number.`)
  }
}

const tooManySteps = (most: number) =>
  new Unfinished({
    code: "too_many_steps",
    message: `The task stopped at its limit of ${most} steps (limits.steps). Those steps have taken effect.`,
  })

export class Execution {
  readonly lifetime = new Lifetime()
  readonly #given: Circumstances
  readonly #halted = Promise.withResolvers<Halt>()
  readonly #names = new Set<string>()
  readonly #asked: Map<string, Asked>
  #hasSteps: boolean
  #running = 0
  #unrepeatable = 0
  #asking = false
  /** Set once no further step may begin. */
  #stopping: Halt | undefined
  #over = false
  #onIdle: (() => void) | undefined

  constructor(given: Circumstances) {
    this.#given = given
    this.#hasSteps = given.checkpoints.size > 0
    this.#asked = new Map(given.input.asked.map((asked) => [asked.key, asked]))
  }

  get halted(): Promise<Halt> {
    return this.#halted.promise
  }

  /** Until a task has steps, all of it is one step. */
  get hasSteps(): boolean {
    return this.#hasSteps
  }

  get context(): TaskContext {
    const step = this.#step.bind(this)
    return {
      taskId: this.#given.taskId,
      step,
      stepEffect: <T, E, R>(name: string, work: (step: Step) => Effect.Effect<T, E, R>, options?: StepOptions) =>
        Effect.flatMap(Effect.context<R>(), (services) =>
          Effect.tryPromise({
            try: () => step(name, (each) => Effect.runPromiseWith(services)(work(each), each), options),
            catch: (error) => error as E,
          }),
        ),
      ask: createAsk(this.#put.bind(this)),
      status: this.#given.status,
    }
  }

  halt(halt: Halt): void {
    if (this.#over) return
    this.#over = true
    this.#halted.resolve(halt)
    this.lifetime.abort(new DOMException("The task is no longer running here.", "AbortError"))
  }

  /** Stops at the first point from which another worker can go on. */
  handOver(): void {
    this.#stopping ??= { why: "handover" }
    this.#review()
  }

  /** For a task that has returned. It is not over while a step that it left behind still acts. */
  finish(): Promise<void> | undefined {
    if (this.#running === 0) {
      this.#over = true
      return undefined
    }
    return new Promise((resolve) => {
      this.#onIdle = resolve
    })
  }

  #review() {
    if (this.#onIdle) {
      if (this.#running === 0) this.#onIdle()
    } else if (this.#stopping?.why === "handover") {
      if (this.#unrepeatable === 0 && (this.#hasSteps || this.#given.repeatable)) this.halt(this.#stopping)
    } else if (this.#running === 0) {
      if (this.#stopping) this.halt(this.#stopping)
      else if (this.#asking) this.halt({ why: "input", input: { asked: [...this.#asked.values()] } })
    }
  }

  /** After a turn of the event loop, so that what the task does at once, such as a second question, comes first. */
  #reviewSoon() {
    setImmediate(() => this.#review())
  }

  async #save(name: string, checkpoint: Checkpoint): Promise<void> {
    this.#hasSteps = true
    try {
      if (!this.#over && !(await this.#given.save(name, checkpoint, this.lifetime.signal))) this.halt({ why: "lost" })
    } catch (cause) {
      this.halt({ why: "broken", cause })
    }
    if (this.#over) return never()
  }

  async #attempt(name: string, work: (step: Step) => unknown, retries: number): Promise<unknown> {
    const { signal } = this.lifetime
    for (let tries = 0; ; tries++) {
      try {
        return await insideStep.run(this, work, { key: `${this.#given.taskId}-${digest(name).slice(0, 12)}`, signal })
      } catch (error) {
        if (tries === retries || isCoded(error)) throw error
        await sleep(Math.min(FIRST_RETRY_MS * 2 ** tries, LONGEST_RETRY_MS), undefined, { signal })
      }
    }
  }

  async #step<T>(name: string, work: (step: Step) => T | PromiseLike<T>, options: StepOptions = {}): Promise<T> {
    checkStep(name, options)
    if (insideStep.getStore() === this) throw new TypeError(`The step "${name}" is inside another. Steps do not nest.`)
    const { repeatable = this.#given.repeatable, retries = repeatable ? DEFAULT_RETRIES : 0 } = options
    if (retries > 0 && !repeatable) throw new TypeError(`Step "${name}" has retries, so it must be repeatable.`)
    if (this.#names.has(name)) throw new TypeError(`Two steps are named "${name}". In a loop, add the item's id.`)
    if (this.#names.size >= this.#given.maxSteps) throw tooManySteps(this.#given.maxSteps)
    this.#names.add(name)

    const stored = this.#given.checkpoints.get(name)
    if (stored && stored.state !== "started") return replay(stored) as T
    if (stored && !repeatable) this.#stopping = { why: "unknown", step: name }
    if (this.#stopping && !this.#onIdle && this.#running === 0) this.halt(this.#stopping)
    if (this.#over || this.#stopping || this.#onIdle) return never()

    this.#running++
    if (!repeatable) this.#unrepeatable++
    // The first mark also shows a successor that this task keeps its effects in steps.
    if (!repeatable || !(this.#hasSteps || this.#given.repeatable)) await this.#save(name, STARTED)
    let checkpoint: Checkpoint
    let failure: { error: unknown } | undefined
    try {
      checkpoint = this.#given.done(name, await this.#attempt(name, work, retries))
    } catch (error) {
      failure = { error }
      checkpoint = failed(error)
    }
    await this.#save(name, checkpoint)
    this.#running--
    if (!repeatable) this.#unrepeatable--
    this.#reviewSoon()
    if (failure) throw failure.error
    return (checkpoint as { value: T }).value
  }

  async #put<T>({ key, request, read }: Question<T>): Promise<T> {
    if (insideStep.getStore() === this) throw new TypeError(`The question "${key}" is inside a step. Ask before it.`)
    const missing = unanswerable(this.#given.capabilities, { [key]: request })
    if (missing) throw missing
    for (let count = 1; ; count++) {
      const numbered = numberedKey(key, count)
      const asked = this.#asked.get(numbered)
      if (!asked) this.#asked.set(numbered, { key: numbered, request })
      // An answer counts only for the very question that was shown.
      else if (digest(asked.request) !== digest(request)) continue
      if (!asked?.response) break
      const value = await read(asked.response)
      if (value !== undefined) return value
    }
    this.#asking = true
    this.#reviewSoon()
    return never()
  }
}
