import { TEST_PLUGINS, startCollector } from '../../support/collector.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { range } from '../../support/numbered.ts'
import { eventually } from '../../support/wait.ts'
import { startWorker } from '../../support/worker.ts'

const kafka = new TestKafka()
const worker = await startWorker({ 'plugin.path': TEST_PLUGINS })

async function sourceOf(config = {}) {
  const name = uniqueName()
  const origin = await startCollector()
  return {
    name,
    offer: (values, topic = name) => origin.outbox.push(...values.map((value) => ({ topic, key: 'k', value }))),
    start: (more = {}) => worker.put(name, origin.sourceConfig({ ...config, ...more })),
    values: async () => (await kafka.readTopic(name)).map(({ value }) => Number(value)),
    offset: async () => (await worker.api.get(`/connectors/${name}/offsets`)).body.offsets[0]?.offset.next,
  }
}

test.concurrent(
  "promise 5: records keep their order across restarts, and offsets are stored in Connect's format",
  async () => {
    const { name, offer, start, values, offset } = await sourceOf()
    offer(range(3000))
    await start()
    await start({ 'errors.log.enable': 'true' })
    await worker.api.put(`/connectors/${name}/pause`)
    offer(range(1000, 3000))
    await worker.api.put(`/connectors/${name}/resume`)
    await eventually(async () => expect(await offset()).toBe(4000))
    expect(await values()).toEqual(range(4000))
    const stored = await kafka.readTopic(`${worker.properties['group.id']}-offsets`)
    expect(String(stored.findLast(({ key }) => String(key) === `["${name}",{"task":0}]`)!.value)).toBe('{"next":4000}')
  },
)

test.concurrent('an offset stays in front of a refused record, unless errors are tolerated', async () => {
  const { name, offer, start, values, offset } = await sourceOf()
  offer([0])
  offer([1], 'not a topic')
  offer([2])
  await start()
  expect((await worker.waitForState(name, 'FAILED')).tasks[0]!.trace).toContain('not a topic')
  expect(await offset()).toBe(1)
  await start({ 'errors.tolerance': 'all' })
  offer([3])
  await eventually(async () => expect(await offset()).toBe(4))
  expect([...new Set(await values())]).toEqual([0, 2, 3])
})

test.concurrent('topics are created as topic.creation says', async () => {
  const creation = { 'topic.creation.default.partitions': '3', 'topic.creation.default.replication.factor': '1' }
  const { name, offer, start, offset } = await sourceOf({
    ...creation,
    'topic.creation.default.retention.ms': '123456789',
  })
  offer([0])
  await start()
  await eventually(async () => expect(await offset()).toBe(1))
  const admin = await kafka.admin()
  const { resources } = await admin.describeConfigs({
    includeSynonyms: false,
    resources: [{ type: 2, name, configNames: ['retention.ms'] }],
  })
  expect([(await admin.fetchTopicOffsets(name)).length, resources[0]!.configEntries[0]!.configValue]).toEqual([
    3,
    '123456789',
  ])
})

test.concurrent("a connector's own offset topic takes over from the worker's", async () => {
  const { name, offer, start, values, offset } = await sourceOf()
  offer([0, 1])
  await start()
  await eventually(async () => expect(await offset()).toBe(2))
  await start({ 'offsets.storage.topic': `${name}-offsets` })
  await worker.waitForState(name, 'RUNNING')
  offer([2])
  await eventually(async () =>
    expect((await kafka.readTopic(`${name}-offsets`)).map(({ value }) => String(value))).toEqual(['{"next":3}']),
  )
  expect(await values()).toEqual([0, 1, 2])
})

test.concurrent('the rate limit spaces records out', async () => {
  const { name, offer, start, offset } = await sourceOf({ 'rate.limit.per.second': '20' })
  offer(range(30))
  await start()
  await eventually(async () => expect(await offset()).toBe(30))
  const times = (await kafka.readTopic(name)).map(({ timestamp }) => timestamp)
  expect(times.at(-1)! - times[0]!).toBeGreaterThan(1300)
})
