import { type Compression, type OutgoingRecord, type Producer, createProducer } from '../src/kafka/index.ts'
import { onCleanUp } from '../test/support/cleanup.ts'
import { TestKafka, uniqueName } from '../test/support/kafka.ts'
import { silentLog } from '../test/support/plugin.ts'

export const PARTITIONS = 6
const BYTES_IN_FLIGHT = 1 << 20

/** A topic's content. Records are numbered from 1, and go round the partitions. */
export interface Data {
  readonly records: number
  readonly value: (number: number) => string | Buffer
  readonly headers?: (number: number) => Record<string, string>
  readonly partitions?: number
  readonly compression?: Compression
}

/** Makes the topics of one workload, and deletes them at its end. */
export class Topics {
  readonly #kafka: TestKafka

  constructor(readonly address: string) {
    this.#kafka = new TestKafka(address)
  }

  async create(partitions = PARTITIONS, config?: Record<string, string>): Promise<string> {
    const topic = await this.#kafka.createTopic(uniqueName('bench'), partitions, config)
    onCleanUp(async () => (await this.#kafka.admin()).deleteTopics({ topics: [topic] }))
    return topic
  }

  async fill({ records, value, headers, partitions = PARTITIONS, compression }: Data): Promise<string> {
    const topic = await this.create(partitions)
    const toRecord = (number: number): OutgoingRecord => ({
      topic,
      partition: number % partitions,
      key: Buffer.from(`key-${number % 100_000}`),
      value: Buffer.from(value(number)),
      headers: headers && Object.entries(headers(number)).map(([key, text]) => ({ key, value: Buffer.from(text) })),
    })
    await this.send(records, toRecord, compression)
    return topic
  }

  async send(count: number, toRecord: (number: number) => OutgoingRecord, compression?: Compression): Promise<void> {
    const producer = this.producer(compression)
    for (let number = 1; number <= count;) {
      const sent: Promise<number>[] = []
      for (let bytes = 0; bytes < BYTES_IN_FLIGHT && number <= count; number++) {
        const record = toRecord(number)
        bytes += record.value!.length + record.key!.length
        sent.push(producer.send(record))
      }
      await Promise.all(sent)
    }
  }

  producer(compression?: Compression): Producer {
    const producer = createProducer({ brokers: [this.address], clientId: 'bench', log: silentLog, compression })
    onCleanUp(() => producer.close())
    return producer
  }

  async size(topic: string): Promise<number> {
    const ends = await (await this.#kafka.admin()).fetchTopicOffsets(topic)
    return ends.reduce((sum, { high }) => sum + Number(high), 0)
  }

  async committed(connector: string, topic: string): Promise<number> {
    const offsets = await this.#kafka.committedOffsets(`connect-${connector}`, topic)
    return Object.values(offsets).reduce((sum, offset) => sum + offset, 0)
  }
}
