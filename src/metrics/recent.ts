interface Totals {
  readonly count: number
  readonly sum: number
  /** The largest value since it was last set to 0. */
  max: number
}

const WINDOW_MS = 30_000

/**
 * Java's `_rate`, `_avg` and `_max` cover the last 30 to 60 seconds. These come from what the totals were at two
 * earlier scrapes, so they cost nothing in between, and a second scraper changes nothing for the first.
 */
export class Recent {
  private older: Totals & { at: number }
  private newer: Totals & { at: number }

  constructor(since: number) {
    this.older = this.newer = { at: since, count: 0, sum: 0, max: 0 }
  }

  /** As in Java, the average and the maximum of nothing are NaN. */
  read(totals: Totals, now = performance.now()): { rate: number; avg: number; max: number } {
    if (now - this.newer.at >= WINDOW_MS) {
      this.older = this.newer
      this.newer = { at: now, count: totals.count, sum: totals.sum, max: totals.max }
      totals.max = 0
    }
    const count = totals.count - this.older.count
    return {
      rate: count / (Math.max(now - this.older.at, WINDOW_MS) / 1000),
      avg: (totals.sum - this.older.sum) / count,
      max: count > 0 ? Math.max(totals.max, this.newer.max) : NaN,
    }
  }
}
