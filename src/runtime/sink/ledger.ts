import type { KafkaRecord, PartitionOffset } from '../../kafka/index.ts'
import type { Refusal } from '../refusal.ts'
import { type Range, decodeRanges, encodeRanges } from './done-ranges.ts'

/** A record that has been read and is not yet settled. */
export class Ticket {
  previous?: Ticket
  next?: Ticket
  /** How many entries it was mapped to, and how many of those are still to be written. */
  parts = 0
  open = 0
  refusals?: Refusal[]
  readonly bytes: number

  constructor(
    readonly ledger: Ledger,
    readonly record: KafkaRecord,
  ) {
    this.bytes = (record.key?.length ?? 0) + (record.value?.length ?? 0)
    for (const header of record.headers) this.bytes += header.value?.length ?? 0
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

  constructor(readonly start: PartitionOffset) {
    this.position = start.offset
    this.ahead = decodeRanges(start.offset, start.metadata)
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
  }

  commit(): PartitionOffset {
    const done: Range[] = []
    for (let ticket = this.first; ticket; ticket = ticket.next) {
      const [from, to] = [ticket.record.offset + 1, ticket.next?.record.offset ?? this.position]
      if (to > from) done.push([from, to])
    }
    for (const [from, to] of this.ahead) if (to > this.position) done.push([Math.max(from, this.position), to])
    const { topic, partition } = this.start
    return { topic, partition, offset: this.offset, metadata: encodeRanges(this.offset, done) }
  }

  private wasStored(offset: number): boolean {
    while (this.ahead.length > 0 && this.ahead[0]![1] <= offset) this.ahead.shift()
    return this.ahead.length > 0 && this.ahead[0]![0] <= offset
  }
}
