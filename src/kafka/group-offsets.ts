import type { Coordinator } from './coordinator.ts'
import { check, Code, partitionName } from './errors.ts'
import { OffsetCommit, OffsetFetch } from './messages.ts'
import { groupBy } from './group-by.ts'
import type { PartitionOffset, TopicPartition } from './types.ts'

/** What a group has committed, for the given partitions or for all. One attempt. */
export async function fetchOffsets(
  coordinator: Coordinator,
  group: string,
  partitions?: readonly TopicPartition[],
): Promise<PartitionOffset[]> {
  const topics = partitions
    ? Array.from(
        groupBy(partitions, ({ topic }) => topic),
        ([topic, items]) => ({ topic, partitions: items.map(({ partition }) => partition) }),
      )
    : null
  const answer = await coordinator.send(OffsetFetch, { group, topics })
  check(answer.error, coordinator.subject)
  for (const item of answer.partitions) check(item.error, `${partitionName(item)} in ${coordinator.subject}`)
  return answer.partitions
    .filter(({ offset }) => offset >= 0)
    .map(({ topic, partition, offset, metadata }) => ({ topic, partition, offset, ...(metadata && { metadata }) }))
}

/** One attempt. Returns the partitions that do not exist, for which nothing is stored. */
export async function commitOffsets(
  coordinator: Coordinator,
  member: { group: string; generation: number; memberId: string },
  offsets: readonly PartitionOffset[],
): Promise<TopicPartition[]> {
  if (offsets.length === 0) return []
  const partitions = offsets.map((offset) => ({ ...offset, metadata: offset.metadata ?? '' }))
  const answer = await coordinator.send(OffsetCommit, { ...member, partitions })
  // A broker may allow less than its default. The metadata only spares repeats, so the offsets can do without it.
  if (answer.partitions.some(({ error }) => error === Code.metadataTooLarge) && offsets.some((each) => each.metadata)) {
    const bare = offsets.map((offset) => ({ ...offset, metadata: '' }))
    return commitOffsets(coordinator, member, bare)
  }
  for (const item of answer.partitions) {
    if (item.error !== 0 && item.error !== Code.unknownTopic)
      check(item.error, `${partitionName(item)} in ${coordinator.subject}`)
  }
  return answer.partitions.filter(({ error }) => error !== 0)
}
