import type { Sink } from '../../api/index.ts'
import { Changes, finishesWithin } from '../waiting.ts'
import { Courier, type CourierOptions } from './courier.ts'
import { EntryQueue, type Parcel } from './entry-queue.ts'

const DEFAULT_LIMITS = { entries: 1, bytes: 4 << 20, ageMs: 5, inFlight: 1 }
/** How long a drain goes on starting writes that the next owner could make just as well. */
const LINGER_MS = 400

interface Receipts<T> {
  stored(parcel: Parcel<T>): void
  /** False stops the dispatcher, and leaves the entry unfinished. */
  refused(parcel: Parcel<T>, error: unknown): boolean
  failed(error: unknown): void
}

/** Writes the entries of any sink: batches them, runs several writes at a time, and finds the entry behind a refusal. */
export class Dispatcher<T> {
  /** How many entries keep all writes busy. */
  readonly appetite: number
  private readonly limits: typeof DEFAULT_LIMITS
  private readonly queue: EntryQueue<T>
  private readonly courier: Courier
  private readonly changes = new Changes()
  private active = 0
  private halted = false
  private ageTimer?: NodeJS.Timeout
  private wanted = (): boolean => true

  constructor(
    sink: Sink,
    options: CourierOptions,
    private readonly receipts: Receipts<T>,
  ) {
    const { entries, bytes, ageMs, inFlight } = DEFAULT_LIMITS
    const { batch } = sink
    this.limits = {
      entries: Math.min(batch?.entries ?? entries, options.rate.burst),
      bytes: batch?.bytes ?? bytes,
      ageMs: batch?.ageMs ?? ageMs,
      inFlight: batch?.inFlight ?? inFlight,
    }
    this.appetite = Math.max(2000, this.limits.entries * (this.limits.inFlight + 2))
    this.queue = new EntryQueue(sink, this.limits)
    this.courier = new Courier(sink, this.limits.inFlight, options)
  }

  add(parcel: Parcel<T>): void {
    this.queue.add(parcel)
  }

  /** Starts the writes that are due. */
  pump(): void {
    if (!this.halted && !this.wanted()) this.halt()
    while (!this.halted && this.active < this.limits.inFlight) {
      const batch = this.queue.take()
      if (!batch) break
      void this.launch(batch)
    }
    if (this.ageTimer || this.halted || !this.queue.hasFresh) return
    this.ageTimer = setTimeout(() => this.flush(), this.limits.ageMs)
  }

  /** Starts no more writes. Those in flight finish. */
  halt(): void {
    this.halted = true
    clearTimeout(this.ageTimer)
    this.courier.giveUp()
  }

  /**
   * Writes what it can at once, and more only while `mustGoOn`. Then waits for the writes in flight.
   * After `graceMs` it cancels them.
   */
  async drain(graceMs: number, mustGoOn: () => boolean): Promise<void> {
    const linger = setTimeout(() => {
      this.wanted = mustGoOn
      this.pump()
    }, LINGER_MS)
    this.flush()
    await finishesWithin(
      this.changes.until(() => this.active === 0),
      graceMs,
    )
    clearTimeout(linger)
    this.halt()
    this.courier.cutOff()
  }

  private flush(): void {
    clearTimeout(this.ageTimer)
    this.ageTimer = undefined
    this.queue.flush()
    this.pump()
  }

  private async launch(batch: Parcel<T>[]): Promise<void> {
    this.active++
    try {
      await this.write(batch, (parcel) => this.queue.finish(parcel))
    } catch (error) {
      this.halt()
      this.receipts.failed(error)
    }
    this.active--
    this.pump()
    this.changes.notify()
  }

  /** Halves a refused batch until the culprit is alone. False if it stopped short. */
  private async write(batch: Parcel<T>[], finish?: (parcel: Parcel<T>) => void): Promise<boolean> {
    const result = await this.courier.deliver(batch.map((parcel) => parcel.entry))
    if (result === 'given up') return false
    if (result === 'stored') {
      for (const parcel of batch) {
        if (parcel.merged) for (const part of parcel.merged) this.receipts.stored(part)
        else this.receipts.stored(parcel)
        finish?.(parcel)
      }
      return true
    }
    if (batch.length > 1) {
      const half = Math.ceil(batch.length / 2)
      return (await this.write(batch.slice(0, half), finish)) && this.write(batch.slice(half), finish)
    }
    const settled = await this.isolate(batch[0]!, result.refused)
    if (settled) finish?.(batch[0]!)
    return settled
  }

  private async isolate(parcel: Parcel<T>, error: unknown): Promise<boolean> {
    if (parcel.merged) {
      for (const part of parcel.merged) if (!(await this.write([part]))) return false
      return true
    }
    if (this.receipts.refused(parcel, error)) return true
    this.halt()
    return false
  }
}
