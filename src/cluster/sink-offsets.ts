import type { SourceMark } from '../api/index.ts'
import { type Admin, type PartitionOffset, type TopicPartition, isTopicName } from '../kafka/index.ts'
import { RequestError } from './errors.ts'
import type { StoredOffset } from './offset-log.ts'

/** A connector's offsets in the form that the REST API uses, wherever they are kept. */
export interface Offsets {
  read(): Promise<StoredOffset[]>
  /** A null offset deletes. */
  alter(offsets: readonly StoredOffset[]): Promise<void>
  reset(): Promise<void>
}

/** Told of each partition's new offset: null if it was deleted, and undefined if it is unchanged. */
export type Moved = (offsetOf: (at: TopicPartition) => number | null | undefined) => Promise<void>

export function sinkOffsets(admin: Admin, group: string, moved: Moved): Offsets {
  const requireEmpty = async (): Promise<void> => {
    if (await admin.describeGroup(group)) {
      throw new RequestError(
        409,
        `The consumer group ${group} still has members. Stop them, or wait for their sessions to end`,
      )
    }
  }
  return {
    read: async () =>
      (await admin.groupOffsets(group)).map(({ topic, partition, offset }) => ({
        partition: { kafka_partition: partition, kafka_topic: topic },
        offset: { kafka_offset: offset },
      })),
    async alter(offsets) {
      const set: PartitionOffset[] = []
      const deleted: TopicPartition[] = []
      for (const { partition, offset } of offsets) {
        const at = await partitionOf(admin, partition)
        if (offset) set.push({ ...at, offset: wholeNumber(offset, 'kafka_offset') })
        else deleted.push(at)
      }
      await requireEmpty()
      if (set.length > 0) await admin.setGroupOffsets(group, set)
      if (deleted.length > 0) await admin.deleteGroupOffsets(group, deleted)
      await moved(({ topic, partition }) => {
        const isSame = (at: TopicPartition): boolean => at.topic === topic && at.partition === partition
        return deleted.some(isSame) ? null : set.findLast(isSame)?.offset
      })
    },
    async reset() {
      await requireEmpty()
      await admin.deleteGroup(group)
      await moved(() => null)
    },
  }
}

async function partitionOf(admin: Admin, mark: SourceMark): Promise<TopicPartition> {
  const topic = mark.kafka_topic
  if (typeof topic !== 'string' || !isTopicName(topic))
    throw new RequestError(400, "A sink's partition needs a topic name in kafka_topic")
  const partition = wholeNumber(mark, 'kafka_partition')
  if (partition >= ((await admin.partitionCount(topic)) ?? 0))
    throw new RequestError(400, `Kafka has no partition ${partition} of ${topic}`)
  return { topic, partition }
}

function wholeNumber(mark: SourceMark, member: string): number {
  const text = String(mark[member]).trim()
  if (!/^\d{1,15}$/.test(text))
    throw new RequestError(400, `A sink's ${member} must be a whole number that is not negative`)
  return Number(text)
}
