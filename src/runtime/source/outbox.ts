import { RecordError, type SourceRecord, errorKind, errorMessage, pause, stringifyJson } from '../../api/index.ts'
import type { OutgoingRecord, Producer } from '../../kafka/index.ts'
import type { RateLimit } from '../rate-limit.ts'
import { retrying } from '../retry.ts'
import type { Stages } from '../stages.ts'
import type { TaskScope } from '../task.ts'
import type { Tolerance } from '../tolerance.ts'
import { Changes, TimeSlice } from '../waiting.ts'
import { encode } from './encode.ts'
import type { OffsetTracker } from './offset-tracker.ts'
import type { TopicCreator } from './topic-creator.ts'

/** A source is not `ready` beyond these (promise 8). */
const MOST_RECORDS_IN_FLIGHT = 10_000
const MOST_BYTES_IN_FLIGHT = 16 << 20

export interface OutboxParts {
  readonly scope: TaskScope
  readonly stages: Stages
  readonly producer: Producer
  readonly rate: RateLimit
  readonly tolerance: Tolerance
  readonly topics?: TopicCreator
}

/** Takes a source's records to Kafka in the order in which they were sent. */
export class Outbox {
  private readonly changes = new Changes()
  private readonly slice = new TimeSlice()
  private records = 0
  private bytes = 0
  /** Records that wait for their turn to be converted and handed to the producer. */
  private queued = 0
  private turn: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly parts: OutboxParts,
    private readonly offsets: OffsetTracker,
    private readonly ending: AbortSignal,
    /** Told of an error that must fail the task, whatever the source makes of it. */
    private readonly onFailure: (error: unknown) => void,
  ) {}

  async ready(): Promise<void> {
    const { rate, scope } = this.parts
    const hasRoom = (): boolean =>
      this.records < MOST_RECORDS_IN_FLIGHT && this.bytes < MOST_BYTES_IN_FLIGHT && this.queued < rate.burst
    if (this.slice.over) await this.slice.renew()
    await this.changes.until(hasRoom, this.ending)
    if (!scope.host.lease.held) await scope.stalls.untilHeld(scope.host.lease, this.ending)
  }

  async send(record: SourceRecord): Promise<void> {
    const { scope, tolerance } = this.parts
    const { sourcePartition, sourceOffset } = record
    const sent = sourcePartition && sourceOffset && this.offsets.track(sourcePartition, sourceOffset)
    let outcome: 'settled' | 'lost' = 'lost'
    scope.stats.read++
    scope.stats.active = ++this.records
    this.queued++
    const handedOver = this.turn.then(() => this.handOver(record))
    this.turn = handedOver.catch(() => {})
    try {
      await (
        await handedOver
      )?.stored
      outcome = 'settled'
      tolerance.passed('writing')
    } catch (error) {
      if (errorKind(error) !== 'record') {
        this.onFailure(error)
        throw error
      }
      const message = `Refused a record for topic ${record.topic}: ${errorMessage(error)}`
      const fatal = tolerance.judge('writing', message, () =>
        stringifyJson({ key: record.key ?? null, value: record.value }),
      )
      if (!fatal) outcome = 'settled'
      throw fatal ?? new ToleratedError(message)
    } finally {
      if (sent) this.offsets.conclude(sent, outcome)
      scope.stats.active = --this.records
      this.changes.notify()
    }
  }

  async settled(): Promise<void> {
    await this.changes.until(() => this.records === 0)
  }

  /** The acknowledgement is wrapped, so that the next record's turn does not wait for it. */
  private async handOver(record: SourceRecord): Promise<{ stored: Promise<void> } | undefined> {
    const { scope, stages, rate, topics } = this.parts
    try {
      if (this.slice.over) await this.slice.renew()
      const outgoing = await retrying('mapping', () => encode(stages, record), scope, scope.closed)
      if (outgoing === null) {
        scope.stats.filtered++
        return undefined
      }
      if (outgoing && topics) await topics.ensure(outgoing.topic)
      if (rate.waitMs > 0) await pause(rate.waitMs, this.ending)
      rate.take(1)
      if (!scope.host.lease.held) await scope.stalls.untilHeld(scope.host.lease, scope.closed)
      if (!outgoing || scope.closed.aborted) throw new Error('The task has stopped')
      return { stored: this.store(outgoing) }
    } finally {
      this.queued--
      this.changes.notify()
    }
  }

  private async store(record: OutgoingRecord): Promise<void> {
    const { scope, producer } = this.parts
    const bytes = (record.key?.length ?? 0) + (record.value?.length ?? 0)
    this.bytes += bytes
    try {
      await producer.send(record)
    } finally {
      this.bytes -= bytes
    }
    scope.stats.delivered++
    scope.stats.pulse.beat(Date.now())
    scope.host.useTopic(scope.id, record.topic)
  }
}

/** A refusal that `errors.tolerance` passes over, so that it does not fail the task if the source lets it through. */
export class ToleratedError extends RecordError {}
