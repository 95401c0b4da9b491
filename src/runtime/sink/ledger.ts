import type { KafkaRecord, PartitionOffset } from '../../kafka/index.ts'
import type { Refusal } from '../refusal.ts'
import { type PartlyStored, type Range, decodeAhead, encodeAhead } from './done-ranges.ts'
import type { Pin } from './pins.ts'
import { recordBytes } from './record-size.ts'

/** A record that has been read and is not yet settled. */
export class Ticket {
  previous?: Ticket
  next?: Ticket
  /** How many entries it was mapped to, and how many of those are still to be written. */
  parts = 0
  open = 0
  /** For a record of several entries: those that are stored. */
  stored?: number[]
  refusals?: Refusal[]
  pin?: Pin
  /** Of the record, or of its entries if they are larger. */
  bytes: number

  constructor(
    readonly ledger: Ledger,
    readonly record: KafkaRecord,
  ) {
    this.bytes = recordBytes(record)
  }
}

/** Knows what may be committed for one partition (promise 2). It holds only the unsettled records. */
export class Ledger {
  private first?: Ticket
  private last?: Ticket
  /** The offset after the last one read. */
  private position: number
  /** Stored by an earlier owner, and not yet reached. */
  private ahead: Range[]
  private partial: PartlyStored[]

  constructor(readonly start: PartitionOffset) {
    this.position = start.offset
    const { ranges, partial } = decodeAhead(start.offset, start.metadata)
    this.ahead = ranges
    this.partial = partial
  }

  /** The first offset that is not settled. */
  get offset(): number {
    return this.first?.record.offset ?? this.position
  }

  get settled(): boolean {
    return this.first === undefined
  }

  /** Undefined if an earlier owner stored the record already. */
  open(record: KafkaRecord): Ticket | undefined {
    this.position = record.offset + 1
    if (this.ahead.length > 0 && this.wasStored(record.offset)) return undefined
    const ticket = new Ticket(this, record)
    if (this.partial.length > 0) this.inherit(ticket)
    ticket.previous = this.last
    if (this.last) this.last.next = ticket
    else this.first = ticket
    this.last = ticket
    return ticket
  }

  settle(ticket: Ticket): void {
    const { previous, next } = ticket
    if (previous) previous.next = next
    else this.first = next
    if (next) next.previous = previous
    else this.last = previous
    ticket.previous = ticket.next = undefined
  }

  /** Moves past offsets that hold no record for us. */
  advance(offset: number): void {
    this.position = offset
  }

  /** For when the log is no longer the one that the stored ranges describe. */
  forgetRanges(): void {
    this.ahead = []
    this.partial = []
  }

  commit(): PartitionOffset {
    const done: Range[] = []
    const partial: PartlyStored[] = []
    for (let ticket = this.first; ticket; ticket = ticket.next) {
      const [from, to] = [ticket.record.offset + 1, ticket.next?.record.offset ?? this.position]
      if (to > from) done.push([from, to])
      if (ticket.stored) partial.push({ offset: ticket.record.offset, parts: ticket.parts, stored: ticket.stored })
    }
    for (const [from, to] of this.ahead) if (to > this.position) done.push([Math.max(from, this.position), to])
    partial.push(...this.partial.filter(({ offset }) => offset >= this.position))
    const { topic, partition } = this.start
    return { topic, partition, offset: this.offset, metadata: encodeAhead(this.offset, { ranges: done, partial }) }
  }

  private inherit(ticket: Ticket): void {
    const known = this.partial.find(({ offset }) => offset === ticket.record.offset)
    if (known) Object.assign(ticket, { parts: known.parts, stored: [...known.stored] })
    this.partial = this.partial.filter(({ offset }) => offset > ticket.record.offset)
  }

  private wasStored(offset: number): boolean {
    while (this.ahead.length > 0 && this.ahead[0]![1] <= offset) this.ahead.shift()
    return this.ahead.length > 0 && this.ahead[0]![0] <= offset
  }
}

/** The entries of a record that are not stored, if others are. */
export function unstored({ parts, stored }: Ticket): number[] | undefined {
  const done = stored && new Set(stored)
  return done && Array.from({ length: parts }, (_, index) => index).filter((index) => !done.has(index))
}
