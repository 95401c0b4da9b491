import { groupBy } from './group-by.ts'
import type { TopicPartition } from './types.ts'
import { array, bytes, byTopic, compareText, decode, encode, fixed, int16, int32, string, struct } from './wire.ts'

// Version 0 of the consumer protocol. Later versions only add fields at the end, so these read them too.
const Subscription = struct({ version: fixed(int16, 0), topics: array(string), userData: bytes })
const Assignment = struct({
  version: fixed(int16, 0),
  partitions: byTopic(struct({ partition: int32 })),
  userData: fixed(int32, -1),
})

export function encodeSubscription(topics: readonly string[], userData: Buffer): Buffer {
  return encode(Subscription, { topics, userData }).buffer
}

export function decodeSubscription(metadata: Buffer): readonly string[] {
  return decode(Subscription, metadata).topics
}

export function encodeAssignment(partitions: readonly TopicPartition[]): Buffer {
  return encode(Assignment, { partitions }).buffer
}

export function decodeAssignment(assignment: Buffer): readonly TopicPartition[] {
  return assignment.length === 0 ? [] : decode(Assignment, assignment).partitions
}

/** Gives each subscriber of a topic one run of its partitions, as Java's range assignor does. */
export function assignRanges(
  members: readonly { id: string; topics: readonly string[] }[],
  partitionCount: (topic: string) => number,
): Map<string, TopicPartition[]> {
  const plan = new Map(members.map(({ id }) => [id, [] as TopicPartition[]]))
  const subscriptions = members
    .toSorted((a, b) => compareText(a.id, b.id))
    .flatMap(({ id, topics }) => [...new Set(topics)].map((topic) => ({ id, topic })))
  for (const [topic, subscribers] of groupBy(subscriptions, (subscription) => subscription.topic)) {
    const count = partitionCount(topic)
    let partition = 0
    subscribers.forEach(({ id }, index) => {
      const end = partition + Math.ceil((count - partition) / (subscribers.length - index))
      for (; partition < end; partition++) plan.get(id)!.push({ topic, partition })
    })
  }
  return plan
}
