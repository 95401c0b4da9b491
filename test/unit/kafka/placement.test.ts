import fc from 'fast-check'
import kafkajs from 'kafkajs'
import { partitionForKey } from '../../../src/kafka/partitioner.ts'
import {
  assignRanges,
  decodeAssignment,
  decodeSubscription,
  encodeAssignment,
  encodeSubscription,
} from '../../../src/kafka/range-assignor.ts'

const seeded = { seed: 5, numRuns: 300 }

test("a key goes where kafkajs's Java-compatible partitioner puts it", () => {
  const reference = kafkajs.Partitioners.DefaultPartitioner()
  const property = fc.property(fc.uint8Array({ maxLength: 40 }), fc.integer({ min: 1, max: 200 }), (bytes, count) => {
    const key = Buffer.from(bytes)
    const partitionMetadata = Array.from({ length: count }, (_, partitionId) => ({
      partitionId,
      partitionErrorCode: 0,
      leader: 1,
      replicas: [],
      isr: [],
    }))
    expect(partitionForKey(key, count)).toBe(
      reference({ topic: 't', partitionMetadata, message: { key, value: null } }),
    )
  })
  fc.assert(property, seeded)
})

const TOPICS = ['a', 'b', '__proto__']
const members = fc.uniqueArray(fc.record({ id: fc.string(), topics: fc.array(fc.constantFrom(...TOPICS)) }), {
  selector: ({ id }) => id,
})

test("a topic's partitions go to its subscribers in even runs, the longer ones to the lower ids", () => {
  const property = fc.property(members, fc.nat(30), (group, count) => {
    const plan = assignRanges(group, () => count)
    expect([...plan.keys()]).toEqual(group.map(({ id }) => id))
    for (const topic of TOPICS) {
      const shareOf = (id: string) =>
        plan
          .get(id)!
          .filter((item) => item.topic === topic)
          .map(({ partition }) => partition)
      const ids = group
        .filter(({ topics }) => topics.includes(topic))
        .map(({ id }) => id)
        .sort()
      const sizes = ids.map((_, index) => Math.floor(count / ids.length) + Number(index < count % ids.length))
      expect(ids.map((id) => shareOf(id).length)).toEqual(sizes)
      expect(ids.flatMap(shareOf)).toEqual(ids.length > 0 ? [...Array(count).keys()] : [])
      expect(group.filter(({ id }) => !ids.includes(id)).flatMap(({ id }) => shareOf(id))).toEqual([])
    }
  })
  fc.assert(property, seeded)
})

test('subscriptions and assignments are in the consumer protocol, and later fields are ignored', () => {
  const { MemberMetadata, MemberAssignment } = kafkajs.AssignerProtocol
  const subscription = encodeSubscription(['a', 'b'], Buffer.from('x'))
  expect(MemberMetadata.decode(subscription)).toMatchObject({ version: 0, topics: ['a', 'b'] })
  expect(decodeSubscription(Buffer.concat([subscription, Buffer.alloc(10)]))).toEqual(['a', 'b'])

  const partitions = [
    { topic: 'a', partition: 0 },
    { topic: 'b', partition: 4 },
    { topic: 'a', partition: 1 },
  ]
  expect(MemberAssignment.decode(encodeAssignment(partitions))?.assignment).toEqual({ a: [0, 1], b: [4] })
  expect(decodeAssignment(encodeAssignment(partitions))).toEqual([partitions[0], partitions[2], partitions[1]])
  expect(decodeAssignment(Buffer.alloc(0))).toEqual([])
})
