import { randomBytes } from 'node:crypto'
import kafkajs, { type Admin, type KafkaConfig, type KafkaMessage, type Message } from 'kafkajs'
import { onCleanUp } from './cleanup.ts'
import { eventually } from './wait.ts'

interface ReadRecord extends Pick<KafkaMessage, 'key' | 'value'> {
  partition: number
  offset: number
  timestamp: number
  /** As text. Of a repeated header, the values joined by commas. */
  headers: Record<string, string | undefined>
}

/** The address of the broker that all test files share. */
export function brokerAddress(): string {
  const address = process.env.MILLRACE_TEST_KAFKA
  if (!address) throw new Error('MILLRACE_TEST_KAFKA is not set: only integration and interop tests have a broker')
  return address
}

export function uniqueName(prefix = 'test'): string {
  return `${prefix}-${randomBytes(5).toString('hex')}`
}

/** Plain kafkajs, as a client that is independent of ours. It disconnects when the test file ends. */
export class TestKafka {
  readonly client: kafkajs.Kafka
  #admin?: Promise<Admin>
  #producer?: Promise<kafkajs.Producer>

  constructor(address = brokerAddress(), config: Partial<KafkaConfig> = {}) {
    this.client = new kafkajs.Kafka({
      brokers: address.split(','),
      logLevel: kafkajs.logLevel.NOTHING,
      connectionTimeout: 10_000,
      retry: { initialRetryTime: 50, maxRetryTime: 1000, retries: 15 },
      ...config,
    })
  }

  admin(): Promise<Admin> {
    return (this.#admin ??= connected(this.client.admin()))
  }

  /** Resolves with the topic's name once every partition answers. */
  async createTopic(topic = uniqueName('topic'), partitions = 1, config: Record<string, string> = {}): Promise<string> {
    const admin = await this.admin()
    const configEntries = Object.entries(config).map(([name, value]) => ({ name, value }))
    await admin.createTopics({ topics: [{ topic, numPartitions: partitions, configEntries }], waitForLeaders: false })
    await eventually(() => admin.fetchTopicOffsets(topic))
    return topic
  }

  /** A string or a buffer stands for a record with that value and no key. */
  async produce(topic: string, records: readonly (Message | string | Buffer)[]): Promise<void> {
    this.#producer ??= connected(this.client.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner }))
    const messages = records.map((value) => (typeof value === 'string' || Buffer.isBuffer(value) ? { value } : value))
    await (await this.#producer).send({ topic, messages })
  }

  /** Every committed record that the topic holds now, by partition and offset. Of the codecs, kafkajs has only gzip. */
  async readTopic(topic: string): Promise<ReadRecord[]> {
    const ranges = await (await this.admin()).fetchTopicOffsets(topic)
    const unread = new Map(ranges.filter(({ low, high }) => low !== high).map((r) => [r.partition, Number(r.high) - 1]))
    const records: ReadRecord[] = []
    if (unread.size === 0) return records

    const consumer = this.client.consumer({ groupId: uniqueName('reader'), maxWaitTimeInMs: 20 })
    const done = new Promise<void>((resolve, reject) => {
      consumer.on('consumer.crash', ({ payload }) => payload.restart || reject(payload.error))
      // This event comes for a batch of only transaction markers too, which eachMessage never sees.
      consumer.on('consumer.end_batch_process', ({ payload: { partition, lastOffset } }) => {
        if (Number(lastOffset) >= (unread.get(partition) ?? 0)) unread.delete(partition)
        if (unread.size === 0) resolve()
      })
    })
    try {
      await consumer.subscribe({ topic, fromBeginning: true })
      const eachMessage = async ({ partition, message }: kafkajs.EachMessagePayload): Promise<void> => {
        records.push(toRecord(partition, message))
      }
      await Promise.all([consumer.run({ autoCommit: false, eachMessage }), done])
    } finally {
      await consumer.disconnect()
    }
    return records.sort((a, b) => a.partition - b.partition || a.offset - b.offset)
  }

  /** A group's committed offsets for one topic, by partition. Partitions without one are left out. */
  async committedOffsets(groupId: string, topic: string): Promise<Record<number, number>> {
    const [found] = await (await this.admin()).fetchOffsets({ groupId, topics: [topic] })
    const committed = found!.partitions.filter(({ offset }) => offset !== '-1')
    return Object.fromEntries(committed.map(({ partition, offset }) => [partition, Number(offset)]))
  }
}

async function connected<T extends Pick<Admin, 'connect' | 'disconnect'>>(client: T): Promise<T> {
  onCleanUp(() => client.disconnect())
  await client.connect()
  return client
}

function toRecord(partition: number, { key, value, offset, timestamp, headers = {} }: KafkaMessage): ReadRecord {
  const text = Object.fromEntries(Object.entries(headers).map(([name, header]) => [name, header?.toString()]))
  return { partition, offset: Number(offset), timestamp: Number(timestamp), key, value, headers: text }
}
