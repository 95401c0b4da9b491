import { Wakeup } from './async.ts'
import type { Lease } from './types.ts'

/** The part of a timeout that we count on. The rest is for a write that starts just before the lease lapses. */
const SHARE = 0.9

export class GroupLease implements Lease {
  #until = -Infinity
  readonly #renewed = new Wakeup()

  get held(): boolean {
    return performance.now() < this.#until
  }

  async whenHeld(signal: AbortSignal): Promise<void> {
    while (!this.held && !signal.aborted) await this.#renewed.wait(signal)
  }

  /** The group will keep this member for `timeoutMs` from a request that was sent at `sentAt`. */
  renew(sentAt: number, timeoutMs: number): void {
    this.#until = Math.max(this.#until, sentAt + timeoutMs * SHARE)
    this.#renewed.wake()
  }

  revoke(): void {
    this.#until = -Infinity
  }
}
