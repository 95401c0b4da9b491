import { type Sink, errorMessage } from '../../api/index.ts'
import { Refusal, stoppedBy } from '../refusal.ts'
import type { Tolerance } from '../tolerance.ts'
import { Changes, finishesWithin } from '../waiting.ts'
import type { CourierOptions } from './courier.ts'
import { type DeadLetters, refusalMessage } from './dead-letters.ts'
import { Dispatcher } from './dispatcher.ts'
import { Parcel } from './entry-queue.ts'
import { type Ticket, unstored } from './ledger.ts'
import type { Parts } from './mapper.ts'
import { Pins } from './pins.ts'

/** Bounds a task's memory, whatever the backlog (promise 8). */
const MOST_BYTES_IN_FLIGHT = 16 << 20
const MOST_BYTES_PINNED = 32 << 20
/** Roughly what a refusal takes, with its stack trace. */
const ERROR_BYTES = 1024

export interface DeliveryOptions extends CourierOptions {
  readonly sink: Sink
  readonly plugin: string
  readonly tolerance: Tolerance
  readonly deadLetters?: Pick<DeadLetters, 'write'>
}

/** Follows each record from its entries to its end: stored, dead-lettered or passed over. Only then is it settled. */
export class Delivery {
  readonly changes = new Changes()
  private readonly dispatcher: Dispatcher<Ticket>
  private readonly pins = new Pins()
  private entries = 0
  private bytes = 0
  private records = 0
  /** Records of several entries. Stopping in the middle of one would repeat its stored entries. */
  private divided = 0
  private lettersInFlight = 0
  /** Records that have failed the task. Their letters wait until it is known which of their entries got through. */
  private readonly held = new Set<Ticket>()
  private now = 0

  constructor(
    private readonly options: DeliveryOptions,
    private readonly onSettled: (ticket: Ticket) => void,
    private readonly onFailure: (error: unknown) => void,
  ) {
    this.dispatcher = new Dispatcher<Ticket>(options.sink, options, {
      stored: ({ owner, part }) => {
        if (owner.parts > 1) (owner.stored ??= []).push(part)
        options.tolerance.passed('writing')
        this.closePart(owner)
      },
      refused: ({ owner, part }, error) => {
        const tolerated = this.refuse(owner, 'writing', this.refusalOf(owner, part, error))
        if (tolerated) this.closePart(owner)
        return tolerated
      },
      failed: onFailure,
    })
  }

  get full(): boolean {
    return (
      this.entries + this.lettersInFlight >= this.dispatcher.appetite ||
      this.bytes >= MOST_BYTES_IN_FLIGHT ||
      this.pins.bytes >= MOST_BYTES_PINNED
    )
  }

  accept(ticket: Ticket, parts: Parts): void {
    const { stats, tolerance } = this.options
    stats.active = ++this.records
    ticket.bytes = Math.max(ticket.bytes, this.sizeOf(parts))
    this.bytes += ticket.bytes
    ticket.pin = this.pins.hold(ticket.record)
    // What an earlier owner stored counts only if the record still maps to as many entries.
    if (ticket.parts !== parts.length) ticket.stored = undefined
    const stored = ticket.stored && new Set(ticket.stored)
    ticket.parts = parts.length
    if (parts.length > 1) this.divided++
    for (let index = 0; index < parts.length; index++) {
      const part = parts[index]
      if (!(part instanceof Error) || stored?.has(index)) continue
      if (!this.refuse(ticket, 'mapping', this.refusalOf(ticket, index, part))) return
    }
    for (let index = 0; index < parts.length; index++) {
      const part = parts[index]!
      if (part instanceof Error || stored?.has(index)) continue
      ticket.open++
      this.entries++
      this.dispatcher.add(new Parcel(part, ticket, index, ticket.bytes / parts.length))
    }
    if (ticket.open > 0) tolerance.passed('mapping')
    else this.conclude(ticket)
  }

  /** Call it after some `accept`s. */
  pump(): void {
    this.dispatcher.pump()
  }

  /** Finishes what it can within the time. The rest stays unsettled. */
  async drain(graceMs: number): Promise<void> {
    const deadline = performance.now() + graceMs
    await this.dispatcher.drain(graceMs, () => this.divided > 0)
    for (const ticket of this.held) void this.sendLetter(ticket, true)
    await finishesWithin(
      this.changes.until(() => this.lettersInFlight === 0),
      Math.max(0, deadline - performance.now()),
    )
    this.options.stats.active = 0
  }

  private sizeOf(parts: Parts): number {
    let size = 0
    for (const part of parts) size += part instanceof Error ? ERROR_BYTES : (this.options.sink.sizeOf?.(part) ?? 0)
    return size
  }

  private refusalOf(ticket: Ticket, part: number, error: unknown): Refusal {
    if (error instanceof Refusal) return error
    const element = ticket.parts > 1 ? `element ${part}: ` : ''
    return new Refusal('TASK_PUT', this.options.plugin, element + errorMessage(error), error)
  }

  /** False if the task must fail. The record then stays unsettled, though as in Java it gets a dead letter. */
  private refuse(ticket: Ticket, step: 'mapping' | 'writing', refusal: Refusal): boolean {
    const { record } = ticket
    const content = (): string => `key ${record.key?.toString() ?? null}, value ${record.value?.toString() ?? null}`
    const fatal = this.options.tolerance.judge(step, refusalMessage(record, [refusal]), content)
    ;(ticket.refusals ??= []).push(refusal)
    if (!fatal) return true
    this.onFailure(stoppedBy(record, fatal))
    this.held.add(ticket)
    return false
  }

  private closePart(ticket: Ticket): void {
    this.entries--
    if (--ticket.open > 0) return
    const { stats } = this.options
    if (!ticket.refusals) {
      stats.delivered++
      stats.pulse.beat(this.clock())
    }
    if (ticket.record.timestamp >= 0)
      stats.ageSeconds.observe(Math.max(0, this.clock() - ticket.record.timestamp) / 1000)
    this.conclude(ticket)
  }

  private conclude(ticket: Ticket): void {
    if (ticket.refusals && this.options.deadLetters) void this.sendLetter(ticket, false)
    else this.settle(ticket)
  }

  private async sendLetter(ticket: Ticket, held: boolean): Promise<void> {
    this.lettersInFlight++
    try {
      await this.options.deadLetters?.write(ticket.record, ticket.refusals!, { held, elements: unstored(ticket) })
      if (!held) this.settle(ticket)
    } catch (error) {
      this.onFailure(error)
    }
    this.lettersInFlight--
    this.changes.notify()
  }

  private settle(ticket: Ticket): void {
    ticket.ledger.settle(ticket)
    this.options.stats.active = --this.records
    this.bytes -= ticket.bytes
    this.pins.release(ticket.pin!)
    if (ticket.parts > 1) this.divided--
    this.onSettled(ticket)
    this.changes.notify()
  }

  /** Read once for a whole batch of receipts. */
  private clock(): number {
    if (this.now === 0) {
      this.now = Date.now()
      queueMicrotask(() => (this.now = 0))
    }
    return this.now
  }
}
