import { pause } from '../api/index.ts'
import { coalesce } from './async.ts'
import { retryDelayMs } from './cluster.ts'
import type { Cluster, TopicInfo } from './cluster.ts'
import { brokerError, check, Code, partitionName } from './errors.ts'
import { groupBy } from './group-by.ts'
import { ListOffsets } from './messages.ts'
import type { PartitionOffset, TopicPartition } from './types.ts'

export const DEFAULT_METADATA_MAX_AGE_MS = 5000
const TIMESTAMPS = { start: -2, end: -1, stableEnd: -1 }

export function isTopicName(name: string): boolean {
  return /^(?!\.\.?$)[\w.-]{1,249}$/.test(name)
}

export function partitionKey({ topic, partition }: TopicPartition): string {
  return `${topic}:${partition}`
}

interface TopicsOptions {
  /** Null stands for all. */
  names(): readonly string[] | null

  onRefresh?(): void
}

/** A client's view of the topics that it uses. */
export class Topics {
  known = new Map<string, TopicInfo>()
  clusterId = ''
  readonly refresh: () => Promise<void>
  readonly #cluster: Cluster
  #stale = false

  constructor(cluster: Cluster, options: TopicsOptions) {
    this.#cluster = cluster
    this.refresh = coalesce(async () => {
      const { topics, clusterId } = await cluster.describe(options.names())
      this.known = topics
      this.clusterId = clusterId
      options.onRefresh?.()
    })
  }

  /** Refreshes until the client closes, and more often while `isWaiting` for a topic. */
  async watch(isWaiting: () => boolean, onError: (error: unknown) => void): Promise<void> {
    const { closed, options } = this.#cluster
    const maxAgeMs = options.metadataMaxAgeMs ?? DEFAULT_METADATA_MAX_AGE_MS
    for (let waits = 0; !closed.aborted;) {
      waits = isWaiting() ? waits + 1 : 0
      await pause(waits > 0 ? Math.min(maxAgeMs, retryDelayMs(waits + 3)) : maxAgeMs, closed)
      await this.#cluster.retry(() => this.refresh()).catch((error: unknown) => closed.aborted || onError(error))
    }
  }

  /** Refreshes, and throws if the topic is missing or forbidden. */
  async find(topic: string): Promise<TopicInfo> {
    await this.refresh()
    const info = this.known.get(topic)
    if (!info?.leaders.length) throw brokerError(info?.error || Code.unknownTopic, `topic "${topic}"`)
    return info
  }

  partitionsOf(topic: string): TopicPartition[] {
    return Array.from(this.known.get(topic)?.leaders ?? [], (_, partition) => ({ topic, partition }))
  }

  leaderOf({ topic, partition }: TopicPartition): TopicInfo['leaders'][number] | undefined {
    return this.known.get(topic)?.leaders[partition]
  }

  /** Why a partition has no leader. */
  absence(partition: TopicPartition): Error {
    const code = this.leaderOf(partition) ? Code.leaderNotAvailable : this.known.get(partition.topic)?.error
    return brokerError(code || Code.unknownTopic, partitionName(partition))
  }

  /** Sends something to a partition's leader, and looks for the leader again if that fails. */
  async atLeaders<T extends TopicPartition, R>(
    partitions: readonly T[],
    send: (address: string, led: T[]) => Promise<R>,
  ): Promise<R[]> {
    if (this.#stale || partitions.some((partition) => !this.leaderOf(partition)?.address)) await this.refresh()
    this.#stale = false
    try {
      const groups = [...groupBy(partitions, (partition) => this.leaderOf(partition)?.address)]
      return await Promise.all(
        groups.map(([address, led]) => (address ? send(address, led) : Promise.reject(this.absence(led[0]!)))),
      )
    } catch (error) {
      this.#stale = true
      throw error
    }
  }

  /** One attempt, for a named place or a time. The stable end is where the first open transaction begins. */
  async offsets(
    partitions: readonly TopicPartition[],
    which: keyof typeof TIMESTAMPS | number,
  ): Promise<PartitionOffset[]> {
    const offsets = await this.atLeaders(partitions, async (address, led) => {
      const answer = await this.#cluster.send(address, ListOffsets, {
        readCommitted: which === 'stableEnd',
        partitions: led.map(({ topic, partition }) => ({
          topic,
          partition,
          leaderEpoch: this.leaderOf({ topic, partition })!.epoch,
          timestamp: typeof which === 'number' ? which : TIMESTAMPS[which],
        })),
      })
      return answer.partitions.map(({ topic, partition, offset, error }) => {
        check(error, partitionName({ topic, partition }))
        return { topic, partition, offset }
      })
    })
    return offsets.flat()
  }
}
