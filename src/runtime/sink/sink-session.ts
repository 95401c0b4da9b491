import { type Awaitable, type Entry, type SinkRecord, errorKind, errorMessage } from '../../api/index.ts'
import type { Chunk, ConsumerSession, KafkaRecord } from '../../kafka/index.ts'
import type { PartitionLag } from '../../metrics/task-stats.ts'
import { describePosition } from '../refusal.ts'
import { retrying } from '../retry.ts'
import type { Stages } from '../stages.ts'
import type { TaskScope } from '../task.ts'
import { TimeSlice, unlessAborted } from '../waiting.ts'
import { Committer } from './committer.ts'
import { decode } from './decode.ts'
import { Delivery, type DeliveryOptions } from './delivery.ts'
import { Ledger } from './ledger.ts'

type Parts = readonly (Entry | Error)[]

/** Between looks at the clock. */
const STRIDE_RECORDS = 64
const STRIDE_BYTES = 64 << 10

/** A sink's work in one generation of its consumer group: reads and maps records, then drains and commits. */
export class SinkSession {
  private readonly ledgers = new Map<string, Ledger>()
  private readonly delivery: Delivery
  private readonly committer: Committer
  private readonly slice = new TimeSlice()
  private failure?: { error: unknown }

  constructor(
    private readonly session: ConsumerSession,
    private readonly stages: Stages,
    private readonly options: DeliveryOptions,
    private readonly scope: TaskScope,
  ) {
    for (const start of session.partitions) this.ledgers.set(`${start.partition} ${start.topic}`, new Ledger(start))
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
    const ledger = this.ledgers.get(`${chunk.partition} ${chunk.topic}`)!
    if (chunk.reset) await this.startOver(ledger)
    if (chunk.records.length > 0) scope.host.useTopic(scope.id, chunk.topic)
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
      const mapped = this.map(record)
      const parts = mapped instanceof Promise ? await this.awaitMapping(mapped) : mapped
      if (!parts) return
      delivery.accept(ticket, parts)
    }
    ledger.advance(chunk.nextOffset)
    delivery.pump()
    this.committer.soon()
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

  /** Undefined if the session ended first. */
  private map(raw: KafkaRecord): Awaitable<Parts | undefined> {
    try {
      const record = decode(this.stages, raw)
      if (!(record instanceof Promise)) return this.prepare(record)
      return record.then((decoded) => this.prepare(decoded)).catch((error: unknown) => this.recover(raw, error))
    } catch (error) {
      return this.recover(raw, error)
    }
  }

  private prepare(record: SinkRecord | null): Parts {
    const { stats } = this.scope
    if (record === null) {
      stats.filtered++
      return []
    }
    const prepared = this.options.sink.prepare(record) ?? []
    if (!Array.isArray(prepared)) return [prepared as Entry]
    if (prepared.length === 0) stats.ignored++
    return prepared as Parts
  }

  private recover(raw: KafkaRecord, error: unknown): Awaitable<Parts | undefined> {
    const kind = errorKind(error)
    if (kind === 'record') return [error as Error]
    if (kind === 'config') throw error
    if (kind !== 'retriable') {
      const detail = (error as Error | undefined)?.stack ?? errorMessage(error)
      throw new Error(`Mapping the record at ${describePosition(raw)} failed: ${detail}`)
    }
    const again = async (): Promise<Parts> => this.prepare(await decode(this.stages, raw))
    return retrying('mapping', again, this.scope, this.session.ended).catch((last: unknown) => this.recover(raw, last))
  }
}
