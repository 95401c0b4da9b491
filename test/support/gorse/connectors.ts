import type { Message } from 'kafkajs'
import { TestKafka, brokerAddress, uniqueName } from '../kafka.ts'
import { eventually } from '../wait.ts'
import { type TestWorker, startWorker } from '../worker.ts'

export const GORSE_SINK = 'io.gorse.gorse4j.connect.GorseSinkConnector'

export type Input = Message | string | Buffer

export interface DeadLetter {
  readonly value: string | undefined
  readonly reason: string
}

/** A worker process for a test file, and the means to run Gorse sinks on it through the REST API. */
export class GorseSinks {
  private constructor(
    readonly worker: TestWorker,
    readonly kafka: TestKafka,
  ) {}

  static async start(broker = brokerAddress()): Promise<GorseSinks> {
    return new GorseSinks(await startWorker({ 'bootstrap.servers': broker }), new TestKafka(broker))
  }

  /** A new topic whose name starts with the stem, holding these records. */
  async topic(stem: string, records: readonly Input[] = [], partitions = 1): Promise<string> {
    const topic = await this.kafka.createTopic(uniqueName(stem), partitions)
    if (records.length > 0) await this.kafka.produce(topic, records)
    return topic
  }

  async create(topics: readonly string[], config: Record<string, string>): Promise<RunningSink> {
    const sink = new RunningSink(this, topics)
    await this.worker.put(sink.name, { 'connector.class': GORSE_SINK, topics: topics.join(','), ...config })
    return sink
  }

  /** Creates a connector, waits until it has committed all that its topics hold, and deletes it. */
  async run(topics: readonly string[], config: Record<string, string>): Promise<void> {
    const sink = await this.create(topics, config)
    await sink.caughtUp()
    await sink.remove()
  }

  /** As `run`, with a dead-letter topic, whose records it gives. */
  async runTolerant(topics: readonly string[], config: Record<string, string>): Promise<DeadLetter[]> {
    const letters = await this.topic('dead')
    await this.run(topics, { ...tolerant(letters), ...config })
    return this.deadLetters(letters)
  }

  async deadLetters(topic: string): Promise<DeadLetter[]> {
    const records = await this.kafka.readTopic(topic)
    return records
      .sort((a, b) => Number(a.headers['__connect.errors.offset']) - Number(b.headers['__connect.errors.offset']))
      .map(({ value, headers }) => ({
        value: value?.toString(),
        reason: headers['__connect.errors.exception.message']!,
      }))
  }
}

class RunningSink {
  readonly name = uniqueName('gorse')

  constructor(
    private readonly sinks: GorseSinks,
    private readonly topics: readonly string[],
  ) {}

  /** How many records it has committed. */
  async committed(): Promise<number> {
    const offsets = await Promise.all(
      this.topics.map((t) => this.sinks.kafka.committedOffsets(`connect-${this.name}`, t)),
    )
    return sum(offsets.flatMap((byPartition) => Object.values(byPartition)))
  }

  async caughtUp(): Promise<void> {
    const admin = await this.sinks.kafka.admin()
    const ranges = await Promise.all(this.topics.map((topic) => admin.fetchTopicOffsets(topic)))
    const total = sum(ranges.flat().map(({ high }) => Number(high)))
    await eventually(async () => {
      const committed = await this.committed()
      if (committed < total) throw new Error(`${committed} of ${total}: ${JSON.stringify(await this.task())}`)
    })
  }

  async task(): Promise<{ state: string; trace?: string } | undefined> {
    return (await this.sinks.worker.status(this.name)).tasks[0]
  }

  /** Waits until its first task is in this state with a trace that matches, and gives the trace. */
  says(state: string, trace: RegExp): Promise<string> {
    return eventually(async () => {
      const task = await this.task()
      if (task?.state !== state || !trace.test(task.trace ?? '')) throw new Error(JSON.stringify(task))
      return task.trace!
    })
  }

  /** The sum of its series of a metric. */
  async metric(name: string): Promise<number> {
    const lines = (await this.sinks.worker.metrics()).split('\n')
    const own = lines.filter((line) => line.startsWith(`${name}{`) && line.includes(`"${this.name}"`))
    if (own.length === 0) throw new Error(`${this.name} has no metric ${name}`)
    return sum(own.map((line) => Number(line.split(' ').at(-1))))
  }

  async remove(): Promise<void> {
    await this.sinks.worker.api.delete(`/connectors/${this.name}`).expect(204)
  }
}

export function tolerant(deadLetterTopic: string): Record<string, string> {
  return {
    'errors.tolerance': 'all',
    'errors.deadletterqueue.topic.name': deadLetterTopic,
    'errors.deadletterqueue.context.headers.enable': 'true',
  }
}

export function json(...values: unknown[]): string[] {
  return values.map((value) => JSON.stringify(value))
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0)
}

const ROUTES = ['users', 'items', 'feedback']

/** Transforms that rename a record's topic to `users`, `items` or `feedback` if it has a header of that name. */
export const ROUTE_BY_HEADER: Record<string, string> = Object.assign(
  { transforms: ROUTES.join(','), predicates: ROUTES.join(',') },
  ...ROUTES.map((route) => ({
    [`predicates.${route}.type`]: 'org.apache.kafka.connect.transforms.predicates.HasHeaderKey',
    [`predicates.${route}.name`]: route,
    [`transforms.${route}.type`]: 'org.apache.kafka.connect.transforms.RegexRouter',
    [`transforms.${route}.regex`]: '.+',
    [`transforms.${route}.replacement`]: route,
    [`transforms.${route}.predicate`]: route,
  })),
)
