import { ConfigError } from '../api/index.ts'
import { Cluster } from './cluster.ts'
import { Session } from './consumer-session.ts'
import { isStaleGeneration, partitionName } from './errors.ts'
import { KafkaGroupMember } from './group-member.ts'
import { commitOffsets, fetchOffsets } from './group-offsets.ts'
import { isOfDeletedTopic, stamped, unstamped } from './offset-stamp.ts'
import {
  assignRanges,
  decodeAssignment,
  decodeSubscription,
  encodeAssignment,
  encodeSubscription,
} from './range-assignor.ts'
import { Subscription } from './subscription.ts'
import { partitionKey } from './topics.ts'
import type {
  Consumer,
  ConsumerOptions,
  ConsumerSession,
  Generation,
  Lease,
  PartitionOffset,
  TopicPartition,
} from './types.ts'
import { compareText } from './wire.ts'

export class KafkaConsumer implements Consumer {
  readonly lease: Lease
  readonly #options: ConsumerOptions
  readonly #cluster: Cluster
  readonly #member: KafkaGroupMember
  readonly #subscription: Subscription
  /** The stamp that each topic had when a session last began. */
  readonly #stamps = new Map<string, string>()
  /** The fingerprint of the subscription that the group was told. */
  #announced: string | undefined
  #session: Session | undefined
  #watching = false

  constructor(options: ConsumerOptions) {
    this.#options = options
    this.#cluster = new Cluster(options)
    this.#subscription = new Subscription(this.#cluster, options.topics, () => this.#onRefresh())
    this.#member = new KafkaGroupMember(this.#cluster, {
      ...options,
      protocolType: 'consumer',
      protocolName: 'range',
      metadata: () => this.#announce(),
      assign: (members) => this.#assign(members),
    })
    this.lease = this.#member.lease
  }

  async join(): Promise<ConsumerSession> {
    this.#session?.retire()
    this.#session = undefined
    for (;;) {
      const generation = await this.#member.join()
      try {
        const starts = await this.#cluster.retry(() => this.#starts(generation), generation.ended)
        generation.ended.throwIfAborted()
        const parts = { cluster: this.#cluster, member: this.#member, subscription: this.#subscription }
        return (this.#session = new Session(parts, this.#options, generation, starts))
      } catch (error) {
        if (!generation.ended.aborted && !isStaleGeneration(error)) throw error
      }
    }
  }

  close(): Promise<void> {
    return this.#member.close()
  }

  #onRefresh(): void {
    if (this.#announced && this.#announced !== this.#subscription.fingerprint) this.#member.rejoin()
    else this.#session?.fetcher.onRefresh()
  }

  /** The fingerprint goes along, because a follower's join starts a rebalance only if its metadata has changed. */
  async #announce(): Promise<Buffer> {
    const subscription = this.#subscription
    this.#announced = undefined
    await subscription.topics.refresh()
    this.#announced = subscription.fingerprint
    if (!this.#watching)
      void subscription.topics.watch(
        () => subscription.waiting,
        (error) => this.#session?.fetcher.fail(error),
      )
    this.#watching = true
    return encodeSubscription(subscription.names, Buffer.from(subscription.fingerprint))
  }

  async #assign(members: readonly { id: string; metadata: Buffer }[]): Promise<Map<string, Buffer>> {
    const subscribers = members.map(({ id, metadata }) => ({ id, topics: decodeSubscription(metadata) }))
    const { topics } = await this.#cluster.describe([...new Set(subscribers.flatMap((member) => member.topics))])
    const plan = assignRanges(subscribers, (topic) => topics.get(topic)?.leaders.length ?? 0)
    return new Map(Array.from(plan, ([id, partitions]) => [id, encodeAssignment(partitions)]))
  }

  async #starts({ id, memberId, assignment }: Generation): Promise<PartitionOffset[]> {
    const { group, log } = this.#options
    const subscription = this.#subscription
    const { coordinator } = this.#member
    const assigned = decodeAssignment(assignment)
    const stamps = subscription.stamps()
    const stored = await fetchOffsets(coordinator, group, assigned)
    const recreated = new Set(
      Array.from(stamps.keys()).filter((topic) => (this.#stamps.get(topic) ?? stamps.get(topic)) !== stamps.get(topic)),
    )
    // An offset that was committed late, by this consumer or another, may still count in the deleted topic.
    const outdated = stored.filter((at) =>
      at.metadata ? isOfDeletedTopic(at, stamps.get(at.topic)) : recreated.has(at.topic),
    )
    const committed = stored.filter((at) => !outdated.includes(at)).map(unstamped)
    const keys = new Set(stored.map(partitionKey))
    const fresh = [
      ...(await this.#reset(assigned.filter((partition) => !keys.has(partitionKey(partition))))),
      ...(await subscription.topics.offsets(outdated, 'start')),
    ]
    for (const { topic } of outdated) recreated.add(topic)
    // Stored at once, or the partition's next owner would start somewhere else and miss records.
    const chosen = fresh.filter(({ topic }) => this.#options.offsetReset === 'latest' || recreated.has(topic))
    const marked = chosen.map((at) => stamped(at, stamps.get(at.topic)))
    await commitOffsets(coordinator, { group, generation: id, memberId }, marked)
    for (const topic of recreated) {
      log.warn(
        `Topic "${topic}" was deleted and created again. What was unread in the old one is lost, and the new one is read from its beginning.`,
      )
    }
    for (const [topic, stamp] of stamps) this.#stamps.set(topic, stamp)
    return [...committed, ...fresh].sort((a, b) => compareText(a.topic, b.topic) || a.partition - b.partition)
  }

  /** Where partitions without a committed offset start. */
  async #reset(partitions: TopicPartition[]): Promise<PartitionOffset[]> {
    const { offsetReset, readCommitted, group } = this.#options
    if (offsetReset === 'none' && partitions[0]) {
      throw new ConfigError(
        `Group "${group}" has no offset for ${partitionName(partitions[0])}, and auto.offset.reset is none`,
      )
    }
    const { topics } = this.#subscription
    const skipsOld = (partition: TopicPartition): boolean =>
      offsetReset === 'latest' && !this.#subscription.isNew(partition)
    const offsets = await Promise.all([
      topics.offsets(
        partitions.filter((partition) => !skipsOld(partition)),
        'start',
      ),
      topics.offsets(partitions.filter(skipsOld), readCommitted ? 'stableEnd' : 'end'),
    ])
    return offsets.flat()
  }
}
