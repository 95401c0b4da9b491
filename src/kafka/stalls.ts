import type { ClientOptions } from './types.ts'

const GRACE_MS = 1000
const WARN_EVERY_MS = 30_000

/** Tells a client's owner why it is not getting through. Each of the client's loops reports under its own key. */
export class Stalls {
  readonly #options: ClientOptions
  readonly #since = new Map<unknown, number>()
  readonly #reasons = new Map<unknown, string>()
  #told: string | undefined
  #warnedAt = -Infinity

  constructor(options: ClientOptions) {
    this.#options = options
  }

  get reason(): string | undefined {
    return this.#told
  }

  /** Reports only failures that last, since a moved leader or a loading coordinator is routine. */
  failed(key: unknown, reason: string, triedAt = performance.now()): void {
    const since = this.#since.get(key) ?? triedAt
    this.#since.set(key, since)
    if (performance.now() - since >= GRACE_MS) this.report(key, reason)
  }

  report(key: unknown, reason: string): void {
    this.#reasons.set(key, reason)
    this.#tell()
    if (performance.now() - this.#warnedAt < WARN_EVERY_MS) return
    this.#warnedAt = performance.now()
    this.#options.log.warn(reason)
  }

  clear(key: unknown): void {
    this.#since.delete(key)
    if (this.#reasons.delete(key)) this.#tell()
  }

  #tell(): void {
    const reason = [...this.#reasons.values()].at(-1)
    if (reason === this.#told) return
    this.#told = reason
    this.#options.onStall?.(reason)
  }
}
