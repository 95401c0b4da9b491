import type { Logger } from '../../../api/index.ts'
import type { Gateway, GrpcError, Int64 } from '../gateway/gateway.ts'

interface Lease {
  readonly since: number
  /** Infinity while an extension is under way. */
  renewAt: number
}

/** A worker that is cut off from Kafka must not keep its jobs from the others for good. */
const MAX_HOLD_MS = 300_000
const MAX_REMEMBERED = 10_000

/** The jobs that a task holds. It extends their timeouts, and knows a job that Zeebe hands out again regardless. */
export class Leases {
  readonly #held = new Map<Int64, Lease>()
  /** Completed so late that another activation of them may be on its way here. */
  readonly #late = new Set<Int64>()
  #timer: NodeJS.Timeout | undefined
  #extensible = true

  constructor(
    private readonly gateway: Gateway,
    private readonly timeoutMs: number,
    private readonly log: Logger,
  ) {}

  /** True if the job is held already, or was completed. */
  knows(key: Int64): boolean {
    return this.#held.has(key) || this.#late.has(key)
  }

  take(key: Int64): void {
    const since = performance.now()
    this.#held.set(key, { since, renewAt: since + this.timeoutMs * 0.4 })
    this.#timer ??= setInterval(() => this.#renewDue(), Math.min(Math.max(this.timeoutMs / 10, 10), 1000))
  }

  /** The job may be taken again. */
  release(key: Int64): void {
    this.#held.delete(key)
  }

  completed(key: Int64): void {
    if (performance.now() - this.#held.get(key)!.since > this.timeoutMs / 2) this.#late.add(key)
    if (this.#late.size > MAX_REMEMBERED) this.#late.delete(this.#late.values().next().value!)
    this.release(key)
  }

  close(): void {
    this.#extensible = false
    clearInterval(this.#timer)
  }

  #renewDue(): void {
    if (this.#held.size === 0 || !this.#extensible) {
      clearInterval(this.#timer)
      this.#timer = undefined
      return
    }
    const now = performance.now()
    for (const [key, lease] of this.#held) {
      if (lease.renewAt <= now && now - lease.since < MAX_HOLD_MS) void this.#renew(key, lease, now)
    }
  }

  async #renew(key: Int64, lease: Lease, now: number): Promise<void> {
    lease.renewAt = Infinity
    try {
      await this.gateway.updateJobTimeout(key, this.timeoutMs)
      lease.renewAt = now + this.timeoutMs * 0.4
    } catch (error) {
      lease.renewAt = performance.now() + this.timeoutMs * 0.2
      if ((error as GrpcError).code === 'UNIMPLEMENTED' && this.#extensible) this.#giveUp()
    }
  }

  #giveUp(): void {
    this.#extensible = false
    this.log.warn(
      'Jobs are nearing their timeout, and only Zeebe 8.4 or later can extend it. ' +
        'Raise zeebe.client.job.timeout, or another task may send them again',
    )
  }
}
