/** However fast jobs finish, a task holds no more than this many requests' worth of one type. */
const MAX_BATCHES = 8
const MAX_PERIOD_MS = 1000

/**
 * Decides whether more jobs of a type may be activated. Beyond one request's worth, a task holds only as many as it has
 * just shown that it can finish in a quarter of their timeout.
 */
export class Capacity {
  readonly #periodMs: number
  #held = 0
  #period = 0
  #finishedNow = 0
  #finishedBefore = 0

  constructor(
    private readonly batch: number,
    timeoutMs: number,
    private readonly now = (): number => performance.now(),
  ) {
    this.#periodMs = Math.min(timeoutMs / 4, MAX_PERIOD_MS)
  }

  /** Each poll that is under way may yet bring a full batch. */
  allowsAnother(polls: number): boolean {
    this.#roll()
    const proven = Math.max(this.#finishedNow, this.#finishedBefore)
    return this.#held + polls * this.batch < Math.min(this.batch + proven, this.batch * MAX_BATCHES)
  }

  hold(): void {
    this.#held++
  }

  finish(): void {
    this.#roll()
    this.#held--
    this.#finishedNow++
  }

  #roll(): void {
    const period = Math.floor(this.now() / this.#periodMs)
    if (period === this.#period) return
    this.#finishedBefore = period === this.#period + 1 ? this.#finishedNow : 0
    this.#finishedNow = 0
    this.#period = period
  }
}
