import { ConfigError, type RawHeader, errorKind, errorMessage } from '../../api/index.ts'
import { type KafkaRecord, type Producer, createAdmin, createProducer } from '../../kafka/index.ts'
import { taskClient } from '../clients.ts'
import type { SinkPlan } from '../plan/plan.ts'
import { type Refusal, describePosition, stoppedBy } from '../refusal.ts'
import { retrying } from '../retry.ts'
import type { TaskScope } from '../task.ts'
import { type Fate, letterHeaders } from './letter-headers.ts'

const REASON_CHARACTERS = 8000

/** Writes refused records, as they were read, to a sink's dead-letter topic. */
export class DeadLetters {
  private producer?: Producer

  constructor(
    private readonly topic: string,
    private readonly plan: SinkPlan,
    private readonly scope: TaskScope,
  ) {}

  /** Creates the topic if it is missing, so that a bad setting shows before the first bad record. */
  async prepare(signal: AbortSignal): Promise<void> {
    if (this.producer) return
    const { topic: name, plan, scope } = this
    const admin = scope.own(createAdmin({ ...taskClient('adminclient', scope, plan), ...plan.admin }))
    const replicationFactor = plan.sink['errors.deadletterqueue.topic.replication.factor']
    const ensure = async (): Promise<void> => {
      if (!(await admin.partitionCount(name))) await admin.createTopic({ name, partitions: 1, replicationFactor })
      this.producer = scope.own(createProducer({ ...taskClient('dlq-producer', scope, plan), ...plan.producer }))
    }
    try {
      await retrying('dead letters', ensure, scope, signal)
    } catch (error) {
      throw new ConfigError(`Cannot create the dead-letter topic ${name}: ${errorMessage(error)}`)
    } finally {
      await admin.close()
    }
  }

  /** Resolves once Kafka has acknowledged it. */
  async write(record: KafkaRecord, refusals: readonly Refusal[], fate: Fate): Promise<void> {
    const { key, value, timestamp } = record
    const explained = this.plan.sink['errors.deadletterqueue.context.headers.enable']
    const headers = explained ? [...record.headers, ...this.explain(record, refusals, fate)] : record.headers
    this.scope.stats.deadLetters++
    try {
      await this.producer!.send({
        topic: this.topic,
        key,
        value,
        headers,
        timestamp: timestamp < 0 ? undefined : timestamp,
      })
    } catch (error) {
      this.scope.stats.deadLetterFailures++
      const Failure = errorKind(error) === 'config' || errorKind(error) === 'record' ? ConfigError : Error
      const failure = new Failure(
        `The record at ${describePosition(record)} could not be written to the dead-letter topic ${this.topic}: ` +
          `${errorMessage(error)}. It was refused because ${refusals[0]!.message}`,
      )
      throw stoppedBy(record, failure)
    }
  }

  private explain(record: KafkaRecord, refusals: readonly Refusal[], fate: Fate): RawHeader[] {
    const { stage, plugin, cause } = refusals[0]!
    const { name = 'Error', stack = '' } = (cause ?? {}) as Partial<Error>
    const reason = (text: string): string => this.plan.scrub(text).slice(0, REASON_CHARACTERS)
    const message = reason(refusalMessage(record, refusals))
    return letterHeaders({
      ...fate,
      origin: record,
      id: this.scope.id,
      stage,
      plugin,
      errorName: name,
      message,
      stack: reason(stack),
    })
  }
}

export function refusalMessage(record: KafkaRecord, refusals: readonly Refusal[]): string {
  return `Refused the record at ${describePosition(record)}: ${refusals.map(({ message }) => message).join('; ')}`
}
