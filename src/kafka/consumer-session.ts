import type { Cluster } from './cluster.ts'
import { isStaleGeneration } from './errors.ts'
import { Fetcher } from './fetcher.ts'
import type { KafkaGroupMember } from './group-member.ts'
import { commitOffsets } from './group-offsets.ts'
import { stamped } from './offset-stamp.ts'
import type { Subscription } from './subscription.ts'
import type { Chunk, ConsumerOptions, ConsumerSession, Generation, PartitionOffset, TopicPartition } from './types.ts'

interface Parts {
  cluster: Cluster
  member: KafkaGroupMember
  subscription: Subscription
}

export class Session implements ConsumerSession {
  readonly partitions: readonly PartitionOffset[]
  readonly ended: AbortSignal
  readonly fetcher: Fetcher
  readonly #parts: Parts
  readonly #identity: { group: string; generation: number; memberId: string }
  readonly #topicIds: Map<string, string | undefined>
  readonly #stamps: Map<string, string>
  #lastCommit: Promise<unknown> = Promise.resolve()
  #retired = false

  constructor(parts: Parts, options: ConsumerOptions, generation: Generation, starts: readonly PartitionOffset[]) {
    this.partitions = starts
    this.ended = generation.ended
    this.#parts = parts
    this.#identity = { group: options.group, generation: generation.id, memberId: generation.memberId }
    this.#topicIds = new Map(starts.map(({ topic }) => [topic, parts.subscription.idOf(topic)]))
    this.#stamps = parts.subscription.stamps()
    this.fetcher = new Fetcher(parts.cluster, parts.subscription.topics, starts, options)
    this.ended.addEventListener('abort', () => this.fetcher.stop())
  }

  next(): Promise<Chunk | undefined> {
    return this.fetcher.next()
  }

  endOffset(partition: TopicPartition): number | undefined {
    return this.fetcher.endOffset(partition)
  }

  /** One at a time, so that a retried commit cannot undo a later one. */
  commit(offsets: readonly PartitionOffset[]): Promise<boolean> {
    const commit = this.#lastCommit.then(() => this.#parts.cluster.retry(() => this.#commit(offsets)))
    this.#lastCommit = commit.catch(() => {})
    return commit
  }

  end(): void {
    if (!this.ended.aborted) this.#parts.member.rejoin()
  }

  /** Ends the session and its right to commit. */
  retire(): void {
    this.end()
    this.#retired = true
  }

  async #commit(offsets: readonly PartitionOffset[]): Promise<boolean> {
    if (this.#retired) return false
    const { member, subscription } = this.#parts
    // An offset in a deleted topic would skip records in a new one of that name.
    const current = offsets
      .filter(({ topic }) => subscription.idOf(topic) === this.#topicIds.get(topic))
      .map((offset) => stamped(offset, this.#stamps.get(offset.topic)))
    try {
      await commitOffsets(member.coordinator, this.#identity, current)
      return true
    } catch (error) {
      if (!isStaleGeneration(error)) throw error
      this.end()
      return false
    }
  }
}
