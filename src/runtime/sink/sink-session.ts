import { type Chunk, type ConsumerSession, type KafkaRecord, partitionKey } from '../../kafka/index.ts'
import type { PartitionLag } from '../../metrics/task-stats.ts'
import { type RecordMark, describePosition, isSamePosition } from '../refusal.ts'
import type { Stages } from '../stages.ts'
import type { TaskScope } from '../task.ts'
import { TimeSlice, unlessAborted } from '../waiting.ts'
import { Committer } from './committer.ts'
import { Delivery, type DeliveryOptions } from './delivery.ts'
import { Ledger } from './ledger.ts'
import { Mapper, type Parts } from './mapper.ts'

/** Between looks at the clock. */
const STRIDE_RECORDS = 64
const STRIDE_BYTES = 64 << 10

/** A sink's work in one generation of its consumer group: reads and maps records, then drains and commits. */
export class SinkSession {
  private readonly ledgers = new Map<string, Ledger>()
  private readonly mapper: Mapper
  private readonly delivery: Delivery
  private readonly committer: Committer
  private readonly slice = new TimeSlice()
  private failure?: { error: unknown }

  constructor(
    private readonly session: ConsumerSession,
    stages: Stages,
    options: DeliveryOptions,
    private readonly scope: TaskScope,
  ) {
    for (const start of session.partitions) this.ledgers.set(partitionKey(start), new Ledger(start))
    this.mapper = new Mapper(stages, options.sink, scope, session.ended)
    const fail = (error: unknown): void => this.fail(error)
    this.committer = new Committer(session, [...this.ledgers.values()], scope.stats, fail)
    this.delivery = new Delivery(options, () => this.committer.soon(), fail)
  }

  lag(): PartitionLag[] {
    return [...this.ledgers.values()].flatMap(({ start, offset }) => {
      const end = this.session.endOffset(start)
      return end === undefined
        ? []
        : [{ topic: start.topic, partition: start.partition, lag: Math.max(0, end - offset) }]
    })
  }

  /** Returns when the session has ended, and all that was stored is committed. */
  async run(): Promise<void> {
    this.committer.soon()
    try {
      for (let chunk; (chunk = await this.session.next());) await this.feed(chunk)
    } catch (error) {
      this.fail(error)
    }
    await this.delivery.drain(this.scope.graceMs)
    await this.committer.finish()
    if (this.failure) throw this.failure.error
  }

  private fail(error: unknown): void {
    this.failure ??= { error }
    this.session.end()
  }

  private async feed(chunk: Chunk): Promise<void> {
    const { delivery, scope } = this
    const { ended } = this.session
    const ledger = this.ledgers.get(partitionKey(chunk))!
    if (chunk.reset) await this.startOver(ledger)
    if (chunk.records.length > 0) scope.host.useTopic(scope.id, chunk.topic)
    const skips = scope.host.skips(scope.id.connector)
    let stride = 0
    for (const record of chunk.records) {
      if (delivery.full || stride >= STRIDE_BYTES) {
        stride = 0
        delivery.pump()
        if (delivery.full) await delivery.changes.until(() => !delivery.full, ended)
        if (this.slice.over) await this.slice.renew()
      }
      if (ended.aborted) return
      const ticket = ledger.open(record)
      if (!ticket) continue
      scope.stats.read++
      stride += Math.max(ticket.bytes, STRIDE_BYTES / STRIDE_RECORDS)
      const mapped = skips.length > 0 && this.isSkipped(record, skips) ? [] : this.mapper.map(record)
      const parts = mapped instanceof Promise ? await this.awaitMapping(mapped) : mapped
      if (!parts) return
      delivery.accept(ticket, parts)
    }
    ledger.advance(chunk.nextOffset)
    delivery.pump()
    this.committer.soon()
  }

  private isSkipped(record: KafkaRecord, skips: readonly RecordMark[]): boolean {
    if (!skips.some((skip) => isSamePosition(skip, record) && skip.timestamp === record.timestamp)) return false
    this.scope.log.warn(`Skipped the record at ${describePosition(record)}, as an operator asked`)
    this.scope.stats.tolerated++
    return true
  }

  /** Offsets after a reset may be lower than those in flight, so the two must not meet in the ledger. */
  private async startOver(ledger: Ledger): Promise<void> {
    await this.delivery.changes.until(() => ledger.settled, this.session.ended)
    ledger.forgetRanges()
  }

  private awaitMapping(mapped: Promise<Parts | undefined>): Promise<Parts | undefined> {
    this.delivery.pump()
    const watched = this.scope.stalls.during('mapping', 'a converter has not answered', 5000, mapped)
    return unlessAborted(watched, this.session.ended)
  }
}
