import { ConfigError, RetriableError } from '../api/index.ts'
import { Cluster } from './cluster.ts'
import { Coordinator } from './coordinator.ts'
import { check, Code, hasCode, partitionName } from './errors.ts'
import { commitOffsets, fetchOffsets } from './group-offsets.ts'
import { CreateTopics, DeleteGroups, DescribeGroups, DescribeTopicConfigs, OffsetDelete } from './messages.ts'
import { unstamped } from './offset-stamp.ts'
import { Topics } from './topics.ts'
import type { Admin, ClientOptions, PartitionOffset, TopicPartition, TopicSpec } from './types.ts'

const PATIENCE_MS = 5000
const CREATION_PATIENCE_MS = 15_000

export class KafkaAdmin implements Admin {
  readonly #cluster: Cluster

  constructor(options: ClientOptions) {
    this.#cluster = new Cluster(options)
  }

  clusterId(): Promise<string> {
    return this.#try(async () => (await this.#cluster.describe([])).clusterId)
  }

  partitionCount(topic: string): Promise<number | undefined> {
    return this.#try(async () => {
      const info = (await this.#cluster.describe([topic])).topics.get(topic)
      if (!info || info.error === Code.unknownTopic) return undefined
      check(info.error, `topic "${topic}"`)
      return info.leaders.length
    })
  }

  topicConfig(topic: string): Promise<Record<string, string> | undefined> {
    return this.#try(async () => {
      const { error, message, config } = (await this.#cluster.ask(DescribeTopicConfigs, { topics: [{ name: topic }] }))
        .topics[0]!
      if (error === Code.topicForbidden) return undefined
      check(error, `topic "${topic}"`, message)
      return Object.fromEntries(config.map(({ name, value }) => [name, value]))
    })
  }

  async createTopic(spec: TopicSpec): Promise<boolean> {
    // Looking first spares the right to create topics where they exist.
    if ((await this.partitionCount(spec.name)) !== undefined) return false
    const created = await this.#cluster.retryFor(CREATION_PATIENCE_MS, () => this.#create(spec))
    const topics = new Topics(this.#cluster, { names: () => [spec.name] })
    await this.#cluster.retryFor(CREATION_PATIENCE_MS, async () => {
      await topics.find(spec.name)
      await topics.offsets(topics.partitionsOf(spec.name), 'end')
    })
    return created
  }

  async #create(spec: TopicSpec): Promise<boolean> {
    const { controller } = await this.#cluster.describe([])
    if (!controller) throw new RetriableError('Kafka has no controller')
    const config = Object.entries(spec.config ?? {}).map(([name, value]) => ({ name, value }))
    const request = { topics: [{ ...spec, config }], timeoutMs: CREATION_PATIENCE_MS }
    const { error, message } = (await this.#cluster.send(controller, CreateTopics, request, { lane: 'data' }))
      .topics[0]!
    if (error !== Code.topicExists) check(error, `creating topic "${spec.name}"`, message)
    return error === 0
  }

  describeGroup(group: string): Promise<{ protocolType: string; members: number } | undefined> {
    return this.#inGroup(group, async (coordinator) => {
      const { error, protocolType, members } = (await coordinator.send(DescribeGroups, { groups: [group] })).groups[0]!
      if (error !== Code.groupNotFound) check(error, coordinator.subject)
      return members.length > 0 ? { protocolType, members: members.length } : undefined
    })
  }

  groupOffsets(group: string): Promise<PartitionOffset[]> {
    return this.#inGroup(group, async (coordinator) => (await fetchOffsets(coordinator, group)).map(unstamped))
  }

  setGroupOffsets(group: string, offsets: readonly PartitionOffset[]): Promise<void> {
    return this.#inGroup(group, async (coordinator) => {
      const [missing] = await commitOffsets(coordinator, { group, generation: -1, memberId: '' }, offsets)
      if (missing) throw new ConfigError(`Kafka has no ${partitionName(missing)}`)
    })
  }

  deleteGroupOffsets(group: string, partitions: readonly TopicPartition[]): Promise<void> {
    return this.#inGroup(group, async (coordinator) => {
      const answer = await coordinator.send(OffsetDelete, { group, partitions })
      if (answer.error !== Code.groupNotFound) check(answer.error, coordinator.subject)
      for (const item of answer.partitions) if (item.error !== Code.unknownTopic) check(item.error, partitionName(item))
    })
  }

  deleteGroup(group: string): Promise<void> {
    return this.#inGroup(group, async (coordinator) => {
      const { error } = (await coordinator.send(DeleteGroups, { groups: [group] })).groups[0]!
      if (error !== Code.groupNotFound) check(error, coordinator.subject)
    })
  }

  async close(): Promise<void> {
    this.#cluster.close()
  }

  #try<T>(attempt: () => Promise<T>): Promise<T> {
    return this.#cluster.retryFor(PATIENCE_MS, attempt)
  }

  #inGroup<T>(group: string, attempt: (coordinator: Coordinator) => Promise<T>): Promise<T> {
    const coordinator = new Coordinator(this.#cluster, 'group', group)
    return this.#try(() =>
      attempt(coordinator).catch((error: unknown) => {
        const occupied = hasCode(error, Code.unknownMember, Code.rebalancing, Code.groupNotEmpty, Code.groupSubscribed)
        throw occupied ? new RetriableError(`Kafka group "${group}" still has members`) : error
      }),
    )
  }
}
