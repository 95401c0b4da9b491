const WINDOW_SECONDS = 5

/** When a task last delivered, and how fast it is going. Needs no timer. */
export class Pulse {
  lastAt = 0
  private readonly counts = new Float64Array(WINDOW_SECONDS)
  private readonly seconds = new Float64Array(WINDOW_SECONDS)

  beat(now: number): void {
    const second = Math.floor(now / 1000)
    const slot = second % WINDOW_SECONDS
    this.counts[slot] = this.seconds[slot] === second ? this.counts[slot]! + 1 : 1
    this.seconds[slot] = second
    this.lastAt = now
  }

  perSecond(now = Date.now()): number {
    const first = Math.floor(now / 1000) - WINDOW_SECONDS + 1
    const count = this.counts.reduce((sum, each, slot) => (this.seconds[slot]! >= first ? sum + each : sum), 0)
    return count / (now / 1000 - first)
  }
}
