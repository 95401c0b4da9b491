import type { Logger } from '../api/index.ts'
import type { Lease } from '../kafka/index.ts'

/** A shorter hiccup is not worth a status record. */
const SHOW_AFTER_MS = 500
const REFRESH_MS = 10_000

/** What a running task is waiting on (promise 9). Reported when it lasts, and again every few seconds. */
export class Stalls {
  private readonly open = new Map<string, { since: number; reason: string }>()
  private timer?: NodeJS.Timeout
  private shown = false

  constructor(
    private readonly log: Logger,
    private readonly report: (trace: string | undefined) => void,
  ) {}

  /** When the oldest stall began. */
  get since(): number | undefined {
    return this.open.values().next().value?.since
  }

  get trace(): string | undefined {
    const lines = [...this.open.values()].map(
      ({ since, reason }) => `Retrying since ${new Date(since).toISOString()}: ${reason}`,
    )
    return lines.join('\n') || undefined
  }

  /** Without a reason, says that `what` gets through again. */
  set(what: string, reason?: string): void {
    if (reason !== undefined) {
      const known = this.open.get(what)
      this.open.set(what, { since: known?.since ?? Date.now(), reason })
      if (!known) this.showIn(SHOW_AFTER_MS)
    } else if (this.open.delete(what) && this.shown) {
      this.showIn(0)
    }
  }

  /** Counts as a stall only if the promise takes longer than `afterMs`. */
  async during<T>(what: string, reason: string, afterMs: number, promise: Promise<T>): Promise<T> {
    let late = false
    const timer = setTimeout(() => {
      late = true
      this.set(what, reason)
    }, afterMs).unref()
    try {
      return await promise
    } finally {
      clearTimeout(timer)
      if (late) this.set(what)
    }
  }

  /** Waits until the lease is held again, or the signal aborts. */
  untilHeld(lease: Lease, signal: AbortSignal): Promise<void> {
    const reason = "Kafka is not answering this task's heartbeats, so it starts no writes"
    return this.during('lease', reason, 0, lease.whenHeld(signal))
  }

  clear(): void {
    clearTimeout(this.timer)
    this.open.clear()
  }

  private showIn(ms: number): void {
    clearTimeout(this.timer)
    this.timer = setTimeout(() => this.show(), ms).unref()
  }

  private show(): void {
    const { trace } = this
    if (trace) {
      this.log.warn(trace)
      this.showIn(REFRESH_MS)
    } else if (this.shown) {
      this.log.info('No longer stalled')
    }
    this.shown = trace !== undefined
    this.report(trace)
  }
}
