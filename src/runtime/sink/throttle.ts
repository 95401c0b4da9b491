import { setImmediate } from 'node:timers/promises'
import { backoffMs, pause } from '../../api/index.ts'
import type { Lease } from '../../kafka/index.ts'
import type { RateLimit } from '../rate-limit.ts'
import type { Stalls } from '../stalls.ts'
import { Fifo } from '../fifo.ts'

/** Hundreds of writes begun at once would hold up the event loop, and all wait for the last before any is sent. */
const STARTS_PER_TURN = 64

export interface ThrottleOptions {
  readonly lease: Lease
  readonly rate: RateLimit
  readonly stalls: Stalls
  readonly longestWaitMs: number
}

/**
 * Lets writes through to the target. When it pushes back, all writes share one growing wait and fewer go at once;
 * each success lets one more through. Also holds writes back for the rate limit, and while the lease has lapsed.
 */
export class Throttle {
  private limit: number
  private active = 0
  /** Writes that began before the last push-back say nothing new when they fail too. */
  private round = 0
  private failedRounds = 0
  private opensAt = 0
  private readonly waiting = new Fifo<{ count: number; resolve(this: void, round: number | undefined): void }>()
  private sleeping = false
  private started = 0

  constructor(
    private readonly most: number,
    private readonly options: ThrottleOptions,
    private readonly givenUp: AbortSignal,
  ) {
    this.limit = most
    givenUp.addEventListener('abort', () => this.admit())
  }

  /** Waits for a turn to write `count` entries. Gives what `leave` needs, or undefined once writing is given up. */
  enter(count: number): Promise<number | undefined> {
    return new Promise((resolve) => {
      this.waiting.push({ count, resolve })
      this.admit()
    })
  }

  leave(round: number, pushedBack: boolean): void {
    this.active--
    if (round === this.round && pushedBack) {
      this.round++
      this.limit = ++this.failedRounds === 1 ? Math.ceil(this.limit / 2) : 1
      this.opensAt = performance.now() + backoffMs(this.failedRounds, 50, Math.max(50, this.options.longestWaitMs))
    } else if (!pushedBack) {
      this.failedRounds = 0
      this.limit = Math.min(this.most, this.limit + 1)
    }
    this.admit()
  }

  private admit(): void {
    const { rate, lease, stalls } = this.options
    while (this.givenUp.aborted && this.waiting.size > 0) this.waiting.shift()!.resolve(undefined)
    while (this.waiting.size > 0 && this.active < this.limit && !this.sleeping) {
      const waitMs = Math.max(this.opensAt - performance.now(), rate.waitMs)
      if (waitMs > 0) return void this.sleep(pause(waitMs, this.givenUp))
      if (!lease.held) return void this.sleep(stalls.untilHeld(lease, this.givenUp))
      const { count, resolve } = this.waiting.shift()!
      rate.take(count)
      this.active++
      resolve(this.round)
      if (++this.started % STARTS_PER_TURN === 0) void this.sleep(setImmediate())
    }
  }

  private async sleep(until: Promise<void>): Promise<void> {
    this.sleeping = true
    await until
    this.sleeping = false
    this.admit()
  }
}
