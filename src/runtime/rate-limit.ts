import type { CommonSettings } from './plan/connector-settings.ts'

/** Unused allowance is kept for this long, which makes up for late timers but allows no real burst. */
const CREDIT_MS = 50

/** Spaces work out to one task's share of `rate.limit.per.second`. */
export class RateLimit {
  /** How many may go together. */
  readonly burst: number
  private readonly msEach: number
  private freeAt = 0

  constructor(common: Pick<CommonSettings, 'rate.limit.per.second' | 'tasks.max'>) {
    const perSecond = (common['rate.limit.per.second'] ?? Infinity) / common['tasks.max']
    this.msEach = 1000 / perSecond
    this.burst = Math.ceil(perSecond / 10)
  }

  /** How long until more may go. */
  get waitMs(): number {
    return this.msEach === 0 ? 0 : Math.max(0, this.freeAt - performance.now())
  }

  take(count: number): void {
    if (this.msEach > 0) this.freeAt = Math.max(this.freeAt, performance.now() - CREDIT_MS) + count * this.msEach
  }
}
