import { RetriableError } from '../api/index.ts'
import { Cluster } from './cluster.ts'
import { Fetcher } from './fetcher.ts'
import { Subscription } from './subscription.ts'
import { partitionKey } from './topics.ts'
import type { Browser, BrowserOptions, Extent, KafkaRecord, PartitionOffset } from './types.ts'

const PATIENCE_MS = 5000

export class KafkaBrowser implements Browser {
  readonly #cluster: Cluster
  readonly #subscription: Subscription
  readonly #readCommitted: boolean

  constructor(options: BrowserOptions) {
    this.#cluster = new Cluster(options)
    this.#subscription = new Subscription(this.#cluster, options.topics, () => {})
    this.#readCommitted = options.readCommitted
  }

  extents(): Promise<Extent[]> {
    const subscription = this.#subscription
    const { topics } = subscription
    return this.#cluster.retryFor(PATIENCE_MS, async () => {
      await topics.refresh()
      const partitions = subscription.names.flatMap((name) => topics.partitionsOf(name))
      const starts = byPartition(await topics.offsets(partitions, 'start'))
      const ends = byPartition(await topics.offsets(partitions, this.#readCommitted ? 'stableEnd' : 'end'))
      return partitions.map((at) => ({
        ...at,
        topicId: subscription.idOf(at.topic)!,
        start: starts.get(partitionKey(at))!,
        end: ends.get(partitionKey(at))!,
      }))
    })
  }

  async offsetsAt(extents: readonly Extent[], time: number): Promise<PartitionOffset[]> {
    const found = byPartition(
      await this.#cluster.retryFor(PATIENCE_MS, () => this.#subscription.topics.offsets(extents, time)),
    )
    return extents.map(({ topic, partition, end }) => {
      const offset = found.get(partitionKey({ topic, partition }))!
      return { topic, partition, offset: offset < 0 ? end : offset }
    })
  }

  async *read({ topic, partition, start, end }: Extent): AsyncGenerator<KafkaRecord> {
    if (start >= end) return
    const options = { offsetReset: 'earliest', readCommitted: this.#readCommitted } as const
    const fetcher = new Fetcher(
      this.#cluster,
      this.#subscription.topics,
      [{ topic, partition, offset: start }],
      options,
    )
    try {
      for (let position = start; position < end;) {
        const late = setTimeout(() => fetcher.stop(), PATIENCE_MS)
        const chunk = await fetcher.next().finally(() => clearTimeout(late))
        if (!chunk) throw new RetriableError(`Kafka did not answer a read of topic "${topic}"`)
        yield* chunk.records.filter(({ offset }) => offset < end)
        position = chunk.nextOffset
      }
    } finally {
      fetcher.stop()
    }
  }

  async close(): Promise<void> {
    this.#cluster.close()
  }
}

function byPartition(offsets: readonly PartitionOffset[]): Map<string, number> {
  return new Map(offsets.map((at) => [partitionKey(at), at.offset]))
}
