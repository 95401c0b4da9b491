import {
  type Awaitable,
  RecordError,
  type SourceRecord,
  errorKind,
  errorMessage,
  pause,
  stringifyJson,
} from '../../api/index.ts'
import type { OutgoingRecord, Producer } from '../../kafka/index.ts'
import { Fifo } from '../fifo.ts'
import type { RateLimit } from '../rate-limit.ts'
import { retrying } from '../retry.ts'
import { SOURCE_REFUSAL } from '../refusal.ts'
import type { Stages } from '../stages.ts'
import type { TaskScope } from '../task.ts'
import type { Tolerance } from '../tolerance.ts'
import { Changes, TimeSlice } from '../waiting.ts'
import { encode } from './encode.ts'
import type { OffsetTracker, Sent } from './offset-tracker.ts'
import type { TopicCreator } from './topic-creator.ts'

/** A source is not `ready` beyond these (promise 8). */
const MOST_RECORDS_IN_FLIGHT = 4000
const MOST_BYTES_IN_FLIGHT = 16 << 20

export interface OutboxParts {
  readonly scope: TaskScope
  readonly stages: Stages
  readonly producer: Producer
  readonly rate: RateLimit
  readonly tolerance: Tolerance
  readonly topics?: TopicCreator
}

/** A record on its way, with the promise that its source holds. */
interface Letter {
  readonly record: SourceRecord
  readonly sent: Sent | undefined
  resolve(): void
  reject(error: unknown): void
}

/** Takes a source's records to Kafka in the order in which they were sent. */
export class Outbox {
  private readonly changes = new Changes()
  private readonly slice = new TimeSlice()
  private records = 0
  private bytes = 0
  /** Records that wait for their turn to be converted and handed to the producer. */
  private readonly queue = new Fifo<Letter>()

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
      this.records < MOST_RECORDS_IN_FLIGHT && this.bytes < MOST_BYTES_IN_FLIGHT && this.queue.size < rate.burst
    if (this.slice.over) await this.slice.renew()
    await this.changes.until(hasRoom, this.ending)
    if (!scope.host.lease.held) await scope.stalls.untilHeld(scope.host.lease, this.ending)
  }

  send(record: SourceRecord): Promise<void> {
    return new Promise((resolve, reject) => {
      const { stats } = this.parts.scope
      const { sourcePartition, sourceOffset } = record
      const sent = sourcePartition && sourceOffset && this.offsets.track(sourcePartition, sourceOffset)
      stats.read++
      stats.active = ++this.records
      this.queue.push({ record, sent, resolve, reject })
      if (this.queue.size === 1) queueMicrotask(() => void this.handOver())
    })
  }

  async settled(): Promise<void> {
    await this.changes.until(() => this.records === 0)
  }

  /** Converts the queued records in turn and gives them to the producer. It awaits only what it must. */
  private async handOver(): Promise<void> {
    const { scope, rate, topics } = this.parts
    for (let letter; (letter = this.queue.at(0)); this.queue.shift(), this.changes.notify()) {
      try {
        if (this.slice.over) await this.slice.renew()
        const converted = this.convert(letter.record)
        const outgoing = converted instanceof Promise ? await converted : converted
        if (outgoing === null) {
          scope.stats.filtered++
          this.succeed(letter)
          continue
        }
        if (outgoing && topics) await topics.ensure(outgoing.topic)
        if (rate.waitMs > 0) await pause(rate.waitMs, this.ending)
        rate.take(1)
        if (!scope.host.lease.held) await scope.stalls.untilHeld(scope.host.lease, scope.closed)
        if (!outgoing || scope.closed.aborted) throw new Error('The task has stopped')
        this.store(letter, outgoing)
      } catch (error) {
        this.fail(letter, error)
      }
    }
  }

  /** Undefined if the task closed during a passing fault. */
  private convert(record: SourceRecord): Awaitable<OutgoingRecord | null | undefined> {
    const { scope, stages } = this.parts
    const recover = (error: unknown): Promise<OutgoingRecord | null | undefined> => {
      if (errorKind(error) !== 'retriable') throw error
      return retrying('mapping', () => encode(stages, record), scope, scope.closed)
    }
    try {
      const outgoing = encode(stages, record)
      return outgoing instanceof Promise ? outgoing.catch(recover) : outgoing
    } catch (error) {
      return recover(error)
    }
  }

  private store(letter: Letter, outgoing: OutgoingRecord): void {
    const { scope, producer } = this.parts
    const { topic } = outgoing
    const bytes = (outgoing.key?.length ?? 0) + (outgoing.value?.length ?? 0)
    this.bytes += bytes
    producer.send(outgoing).then(
      () => {
        this.bytes -= bytes
        scope.stats.delivered++
        scope.stats.pulse.beat(Date.now())
        scope.host.useTopic(scope.id, topic)
        this.succeed(letter)
      },
      (error: unknown) => {
        this.bytes -= bytes
        this.fail(letter, error)
      },
    )
  }

  private succeed(letter: Letter): void {
    this.parts.tolerance.passed('writing')
    letter.resolve()
    this.conclude(letter, 'settled')
  }

  private fail(letter: Letter, error: unknown): void {
    if (errorKind(error) !== 'record') {
      this.onFailure(error)
      letter.reject(error)
      return this.conclude(letter, 'lost')
    }
    const { topic, key = null, value } = letter.record
    const message = `${SOURCE_REFUSAL} ${topic}: ${errorMessage(error)}`
    const fatal = this.parts.tolerance.judge('writing', message, () => stringifyJson({ key, value }))
    letter.reject(fatal ?? new ToleratedError(message))
    this.conclude(letter, fatal ? 'lost' : 'settled')
  }

  private conclude({ sent }: Letter, outcome: 'settled' | 'lost'): void {
    if (sent) this.offsets.conclude(sent, outcome)
    this.parts.scope.stats.active = --this.records
    this.changes.notify()
  }
}

/** A refusal that `errors.tolerance` passes over, so that it does not fail the task if the source lets it through. */
export class ToleratedError extends RecordError {}
