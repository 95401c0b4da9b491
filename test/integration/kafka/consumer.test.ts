import { stampOf, stamped } from '../../../src/kafka/offset-stamp.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { eventually } from '../../support/wait.ts'
import { Clients, ended, failure, numbered, startDetour, take, valuesOf } from './clients.ts'

const clients = new Clients()
const kafka = new TestKafka()

test('a group resumes at its commit, with the metadata', async () => {
  const [topic, group] = [await clients.topic(), uniqueName('group')]
  await kafka.produce(topic, numbered(10))
  const first = clients.consumer([topic], { group })
  const session = await first.join()
  expect(valuesOf(await take(session, 10))).toEqual(numbered(10))
  expect(await session.commit([{ topic, partition: 0, offset: 6, metadata: 'note' }])).toBe(true)
  await first.close()
  expect(await kafka.committedOffsets(group, topic)).toEqual({ 0: 6 })

  const next = await clients.consumer([topic], { group }).join()
  expect(next.partitions).toEqual([{ topic, partition: 0, offset: 6, metadata: 'note' }])
  expect(valuesOf(await take(next, 4))).toEqual(numbered(4, 6))
})

test('a waiting fetch gives way to a record, and to closing', async () => {
  const [topic, own] = [await clients.topic(), new Clients()]
  const consumer = own.consumer([topic], { fetchMaxWaitMs: 600_000 })
  const session = await consumer.join()
  await eventually(() => expect(session.endOffset({ topic, partition: 0 })).toBe(0))
  await clients.produce(topic, ['a'])
  expect(valuesOf(await take(session, 1))).toEqual(['a'])
  await eventually(() => expect(own.sockets).toBe(2))
  const pending = session.next()
  await consumer.close()
  expect(await pending).toBeUndefined()
  await eventually(() => expect(own.sockets).toBe(0))
})

test('members share the partitions, and an ended session can commit until the next join', async () => {
  const [topic, group] = [await clients.topic(3), uniqueName('group')]
  const [a, b] = [
    clients.consumer([topic], { group, clientId: 'a' }),
    clients.consumer([topic], { group, clientId: 'b' }),
  ]
  const alone = await a.join()
  const joining = b.join()
  await ended(alone)
  expect(await alone.next()).toBeUndefined()
  expect(await alone.commit([{ topic, partition: 2, offset: 0, metadata: 'from a' }])).toBe(true)
  const [ofA, ofB] = await Promise.all([a.join(), joining])
  expect(ofA.partitions.map(({ partition }) => partition)).toEqual([0, 1])
  expect(ofB.partitions).toEqual([{ topic, partition: 2, offset: 0, metadata: 'from a' }])
  expect(await alone.commit([{ topic, partition: 2, offset: 9 }])).toBe(false)

  await b.close()
  await ended(ofA)
  expect((await a.join()).partitions).toHaveLength(3)
})

test('aborted records never reach a read-committed consumer, even from overlapping transactions', async () => {
  const topic = await clients.topic()
  const begin = async () => {
    const producer = kafka.client.producer({ transactionalId: uniqueName('txn'), createPartitioner: () => () => 0 })
    await producer.connect()
    const transaction = await producer.transaction()
    return {
      send: (value: string) => transaction.send({ topic, messages: [{ key: Buffer.alloc(4), value }] }),
      end: (how: 'commit' | 'abort') => transaction[how]().then(() => producer.disconnect()),
    }
  }
  const [outer, inner, good] = await Promise.all([begin(), begin(), begin()])
  for (const [transaction, value] of [
    [outer, 'x1'],
    [inner, 'x2'],
    [good, 'good'],
    [outer, 'x3'],
  ] as const)
    await transaction.send(value)
  await inner.end('abort')
  await outer.send('x4')
  await outer.end('abort')
  await good.end('commit')
  await clients.produce(topic, ['last'])
  expect(valuesOf(await take(await clients.consumer([topic]).join(), 2))).toEqual(['good', 'last'])
  const everything = await take(await clients.consumer([topic], { readCommitted: false }).join(), 6)
  expect(valuesOf(everything)).toEqual(['x1', 'x2', 'good', 'x3', 'x4', 'last'])
})

describe('a position that retention has overtaken', () => {
  async function overtaken(offsetReset: 'earliest' | 'latest' | 'none') {
    const [topic, group, own] = [await clients.topic(), uniqueName('group'), new Clients()]
    await clients.produce(topic, numbered(100))
    await clients.admin().setGroupOffsets(group, [{ topic, partition: 0, offset: 10 }])
    const admin = await kafka.admin()
    // kafkajs deletes records only from a topic that it has looked up.
    await admin.fetchTopicOffsets(topic)
    await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: '40' }] })
    return { topic, group, own, session: await own.consumer([topic], { group, offsetReset }).join() }
  }

  test('goes to the oldest record kept, says how many were missed, and commits nothing', async () => {
    const { topic, group, own, session } = await overtaken('earliest')
    expect(await session.next()).toMatchObject({ reset: true, records: [], nextOffset: 40 })
    expect(valuesOf(await take(session, 60))).toEqual(numbered(60, 40))
    expect(own.warnings.join()).toContain('30 records were missed')
    expect(await kafka.committedOffsets(group, topic)).toEqual({ 0: 10 })
  })

  test('goes to the end under latest', async () => {
    const { own, session } = await overtaken('latest')
    expect(await session.next()).toMatchObject({ reset: true, nextOffset: 100 })
    expect(own.warnings.join()).toContain('90 records were missed')
  })

  test('fails under none', async () => {
    const { session } = await overtaken('none')
    expect(await failure(session.next())).toMatch(/^config: Offset 10 is out of range .* auto.offset.reset is none/)
  })
})

test('under latest the start is chosen once, and a later partition is read whole', async () => {
  const [topic, group] = [await clients.topic(), uniqueName('group')]
  await clients.produce(topic, ['old'])
  const first = clients.consumer([topic], { group, offsetReset: 'latest' })
  expect((await first.join()).partitions).toEqual([{ topic, partition: 0, offset: 1 }])
  await first.close()
  await clients.produce(topic, ['between'])

  const second = clients.consumer([topic], { group, offsetReset: 'latest' })
  const session = await second.join()
  expect(valuesOf(await take(session, 1))).toEqual(['between'])
  await (await kafka.admin()).createPartitions({ topicPartitions: [{ topic, count: 2 }] })
  await ended(session)
  await clients.produce(topic, ['new'], 1)
  expect((await second.join()).partitions).toContainEqual({ topic, partition: 1, offset: 0 })
})

test('promise 9: a missing topic is waited for, not created', async () => {
  const [topic, own] = [uniqueName('later'), new Clients({ metadataMaxAgeMs: 600_000 })]
  const consumer = own.consumer([topic])
  const empty = await consumer.join()
  expect(own.stall).toBe(`Waiting for topic "${topic}" to be created`)
  expect(await clients.admin().partitionCount(topic)).toBeUndefined()
  await clients.produce(await clients.topic(1, {}, topic), ['a'])
  await ended(empty)
  expect(valuesOf(await take(await consumer.join(), 1))).toEqual(['a'])
  expect(own.stall).toBeUndefined()
})

test("a pattern follows new topics, and never takes Kafka's own", async () => {
  const prefix = uniqueName('pattern')
  await clients.topic(1, {}, `${prefix}-a`)
  await clients.admin().describeGroup(prefix)
  const consumer = clients.consumer((name) => name.startsWith(prefix) || name === '__consumer_offsets')
  const first = await consumer.join()
  await clients.topic(1, {}, `${prefix}-b`)
  await ended(first)
  expect((await consumer.join()).partitions.map(({ topic }) => topic)).toEqual([`${prefix}-a`, `${prefix}-b`])
})

test('a recreated topic is read from its beginning, even if it has outgrown an offset committed late', async () => {
  const [topic, group, detour] = [await clients.topic(), uniqueName('group'), await startDetour()]
  const own = new Clients({ brokers: [detour.address] })
  await clients.produce(topic, numbered(3))
  const consumer = own.consumer([topic], { group, metadataMaxAgeMs: 600_000 })
  const session = await consumer.join()
  await take(session, 3)
  session.end()
  await (await kafka.admin()).deleteTopics({ topics: [topic] })
  await eventually(async () => expect(await clients.admin().partitionCount(topic)).toBeUndefined())
  await clients.produce(await clients.topic(1, {}, topic), numbered(10, 100))
  await session.commit([{ topic, partition: 0, offset: 3 }])

  expect(valuesOf(await take(await consumer.join(), 10))).toEqual(numbered(10, 100))
  expect(own.warnings.join()).toContain('deleted and created again')
  expect(await kafka.committedOffsets(group, topic)).toEqual({ 0: 0 })
})

test('promise 2: an offset committed late in a deleted topic does not mislead the next consumer', async () => {
  const [topic, group] = [await clients.topic(), uniqueName('group')]
  await clients.produce(topic, numbered(3))
  const first = clients.consumer([topic], { group, metadataMaxAgeMs: 600_000 })
  const session = await first.join()
  await take(session, 3)
  session.end()
  await (await kafka.admin()).deleteTopics({ topics: [topic] })
  await eventually(async () => expect(await clients.admin().partitionCount(topic)).toBeUndefined())
  await clients.produce(await clients.topic(1, {}, topic), numbered(10, 100))
  await session.commit([{ topic, partition: 0, offset: 3 }])
  await first.close()

  const next = await clients.consumer([topic], { group, offsetReset: 'latest' }).join()
  expect(next.partitions).toEqual([{ topic, partition: 0, offset: 0 }])
})

test('an offset that was mirrored from another cluster is kept', async () => {
  const [topic, group] = [await clients.topic(), uniqueName('group')]
  await clients.produce(topic, numbered(3))
  const at = { topic, partition: 0, offset: 2 }
  await clients.admin().setGroupOffsets(group, [stamped(at, stampOf('another cluster', 'another id'))])
  expect((await clients.consumer([topic], { group }).join()).partitions).toEqual([at])
})

test('promise 8: fetching stays one answer ahead, serves partitions in turn, and still tracks their ends', async () => {
  const [topic, own] = [await clients.topic(4), new Clients()]
  const producer = clients.producer({ batchBytes: 1 })
  const send = (partition: number) => producer.send({ topic, partition, key: null, value: Buffer.alloc(10_000) })
  await Promise.all(numbered(80).map((_, index) => send(index % 4)))
  const session = await own.consumer([topic], { fetchMaxBytes: 15_000 }).join()
  await eventually(() => expect(own.fetchedBytes).toBeGreaterThan(20_000))
  await send(3)
  await eventually(() => expect(session.endOffset({ topic, partition: 3 })).toBe(21))
  expect(own.fetchedBytes).toBeLessThanOrEqual(30_000)
  expect((await take(session, 8)).map(({ partition }) => partition)).toEqual([0, 1, 2, 3, 0, 1, 2, 3])
  expect(await take(session, 73)).toHaveLength(73)
})

test('reading and committing go on after an outage, with nothing repeated', async () => {
  const [topic, detour] = await Promise.all([clients.topic(), startDetour()])
  const own = new Clients({ brokers: [detour.address] })
  await clients.produce(topic, ['a'])
  const session = await own.consumer([topic]).join()
  await take(session, 1)
  detour.cut()
  const commit = session.commit([{ topic, partition: 0, offset: 1 }])
  await clients.produce(topic, ['b'])
  await eventually(() => expect(own.stall).toContain(detour.address))
  detour.restore()
  expect(await commit).toBe(true)
  expect(valuesOf(await take(session, 1))).toEqual(['b'])
  await eventually(() => expect(own.stall).toBeUndefined())
})

test('settings that cannot work fail the join', async () => {
  const topic = await clients.topic()
  expect(await failure(clients.consumer([topic], { offsetReset: 'none' }).join())).toMatch(/^config: .*has no offset/)
  expect(await failure(clients.consumer(['no spaces']).join())).toMatch(/^config: .*"no spaces"/)
  expect(await failure(clients.consumer([topic], { sessionTimeoutMs: 5 }).join())).toMatch(
    /^config: .*session timeout of 5 ms/,
  )
})
