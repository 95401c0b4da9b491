import { brokerAddress, uniqueName } from '../../support/kafka.ts'
import { freePort } from '../../support/wait.ts'
import { Clients, failure } from './clients.ts'

const clients = new Clients()
const admin = clients.admin()

test('a topic is created once, even by two callers at a time', async () => {
  const spec = {
    name: uniqueName('topic'),
    partitions: 3,
    replicationFactor: -1,
    config: { 'cleanup.policy': 'compact' },
  }
  expect(await admin.partitionCount(spec.name)).toBeUndefined()
  const created = await Promise.all([admin.createTopic(spec), clients.admin().createTopic(spec)])
  expect(created.filter(Boolean)).toHaveLength(1)
  expect(await admin.createTopic(spec)).toBe(false)
  expect(await admin.partitionCount(spec.name)).toBe(3)
  expect(await admin.topicConfig(spec.name)).toMatchObject(spec.config)
})

test("a topic that cannot be made is refused in the broker's words", async () => {
  const spec = { name: uniqueName('topic'), partitions: 1, replicationFactor: 1 }
  expect(await failure(admin.createTopic({ ...spec, replicationFactor: 9 }))).toMatch(/^config: .*replication factor/i)
  expect(await failure(admin.createTopic({ ...spec, config: { nonsense: '1' } }))).toMatch(/^config: .*nonsense/)
})

test("a group's offsets can be set, read and deleted", async () => {
  const [topic, group] = [await clients.topic(2), uniqueName('group')]
  const offsets = [
    { topic, partition: 0, offset: 2 ** 40 },
    { topic, partition: 1, offset: 7, metadata: 'note' },
  ]
  await admin.deleteGroup(group)
  expect(await admin.describeGroup(group)).toBeUndefined()
  await admin.setGroupOffsets(group, offsets)
  expect(await admin.groupOffsets(group)).toEqual(expect.arrayContaining(offsets))
  await admin.deleteGroupOffsets(group, [{ topic, partition: 0 }])
  expect(await admin.groupOffsets(group)).toEqual([offsets[1]])
  await admin.deleteGroup(group)
  expect(await admin.groupOffsets(group)).toEqual([])
  expect(await failure(admin.setGroupOffsets(group, [{ topic, partition: 5, offset: 1 }]))).toMatch(
    /^config: .*partition 5/,
  )
})

test('a dead bootstrap address is passed over', async () => {
  const brokers = [`127.0.0.1:${await freePort()}`, brokerAddress()]
  expect(await new Clients({ brokers }).admin().clusterId()).toBe(await admin.clusterId())
})
