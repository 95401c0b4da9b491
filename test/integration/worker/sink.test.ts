import { setTimeout as sleep } from 'node:timers/promises'
import { TEST_PLUGINS, startCollector } from '../../support/collector.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { numbered, range, sorted } from '../../support/numbered.ts'
import { eventually } from '../../support/wait.ts'
import { startWorker } from '../../support/worker.ts'

const kafka = new TestKafka()
const worker = await startWorker({ 'plugin.path': TEST_PLUGINS })

/** A sink named after its own new topic. */
async function sinkOn(records, config = {}, partitions = 1) {
  const name = await kafka.createTopic(uniqueName(), partitions)
  await kafka.produce(name, records)
  const target = await startCollector()
  const start = (more = {}) => worker.put(name, target.sinkConfig(name, { ...config, ...more }))
  const committed = async () =>
    Object.values(await kafka.committedOffsets(`connect-${name}`, name)).reduce((a, b) => a + b, 0)
  const trace = async () => (await worker.status(name)).tasks[0]?.trace
  return { name, target, start, committed, trace }
}

const deadLetters = (topic, tolerance = 'all') => ({
  'errors.tolerance': tolerance,
  'errors.deadletterqueue.topic.name': topic,
  'errors.deadletterqueue.context.headers.enable': 'true',
})
const refuse = (bad) => (records) =>
  records.some(({ value }) => value === bad) ? { status: 400, text: `${bad} is not welcome` } : undefined

test.concurrent('promise 2: nothing is committed past a write that is not answered', async () => {
  const { target, start, committed } = await sinkOn(numbered(10), { 'http.batch': '1', 'http.in.flight': '4' })
  let release
  const held = new Promise<void>((resolve) => (release = resolve))
  target.onWrite = ([record]) => (record!.value === 3 ? held : undefined)
  await start()
  await eventually(async () => expect([target.records.length, await committed()]).toEqual([9, 3]))
  release()
  await eventually(async () => expect(await committed()).toBe(10))
})

test.concurrent("refused records reach the dead-letter topic as they were, with Connect's headers", async () => {
  const dead = uniqueName('dead')
  const broken = { key: 'k', value: '{"a":', headers: { from: 'shop' }, timestamp: String(Date.now() - 5000) }
  const { name, target, start, committed } = await sinkOn(['0', broken, '2', '3', '4'], deadLetters(dead))
  target.onWrite = refuse(3)
  await start()
  await eventually(async () => expect(await committed()).toBe(5))
  const [first, second] = await kafka.readTopic(dead)
  expect(target.values()).toEqual([0, 2, 4])
  expect([String(first!.key), String(first!.value), first!.timestamp]).toEqual(['k', '{"a":', Number(broken.timestamp)])
  expect(first!.headers).toEqual({
    from: 'shop',
    '__connect.errors.topic': name,
    '__connect.errors.partition': '0',
    '__connect.errors.offset': '1',
    '__connect.errors.connector.name': name,
    '__connect.errors.task.id': '0',
    '__connect.errors.stage': 'VALUE_CONVERTER',
    '__connect.errors.class.name': 'org.apache.kafka.connect.json.JsonConverter',
    '__connect.errors.exception.class.name': 'RecordError',
    '__connect.errors.exception.message': expect.stringMatching(
      /offset 1: value.converter .*5 bytes that look like JSON/,
    ),
    '__connect.errors.exception.stacktrace': expect.stringContaining('Not valid JSON'),
  })
  expect(second!.headers).toMatchObject({
    '__connect.errors.stage': 'TASK_PUT',
    '__connect.errors.exception.message': expect.stringContaining('offset 3: 3 is not welcome'),
  })
})

test.concurrent('promise 5: a refusal fails the task at its record, and a fix goes on without repeats', async () => {
  const { name, target, start, committed, trace } = await sinkOn(numbered(40), {
    'http.batch': '2',
    'http.in.flight': '4',
  })
  target.onWrite = refuse(5)
  await start()
  await worker.waitForState(name, 'FAILED')
  expect(await trace()).toMatch(`topic ${name}, partition 0, offset 5: 5 is not welcome`)
  expect(await committed()).toBeLessThanOrEqual(5)
  await start({ 'errors.tolerance': 'all' })
  await eventually(async () => expect(await committed()).toBe(40))
  expect(sorted(target.values())).toEqual(range(40).filter((number) => number !== 5))
})

test.concurrent('promise 2: a dead letter that Kafka refuses holds the offset and fails the task', async () => {
  const dead = await kafka.createTopic(uniqueName('dead'), 1, { 'max.message.bytes': '200' })
  const { name, start, committed, trace } = await sinkOn(['0', 'x'.repeat(500), '2'], deadLetters(dead))
  await start()
  await worker.waitForState(name, 'FAILED')
  expect([await committed(), await trace()]).toEqual([
    1,
    expect.stringContaining(`could not be written to the dead-letter topic ${dead}`),
  ])
})

test.concurrent('promise 9: a task says why it is retrying, and nothing is dead-lettered for it', async () => {
  const dead = uniqueName('dead')
  const { name, target, start, committed, trace } = await sinkOn(numbered(5), {
    ...deadLetters(dead),
    'errors.retry.delay.max.ms': '200',
  })
  target.onWrite = () => ({ status: 503, text: 'closed for lunch' })
  await start()
  await eventually(async () => expect(await trace()).toMatch(/^Retrying since \d{4}-.*: closed for lunch$/))
  expect([(await worker.status(name)).tasks[0]!.state, await committed()]).toEqual(['RUNNING', 0])
  target.onWrite = undefined
  await eventually(async () => expect([await trace(), await committed()]).toEqual([undefined, 5]))
  expect(await kafka.readTopic(dead)).toEqual([])
})

test.concurrent('a task that fails for any other reason restarts by itself', async () => {
  const { name, target, start } = await sinkOn(numbered(5))
  target.onWrite = () => ({ status: 401, text: 'who are you' })
  await start()
  expect((await worker.waitForState(name, 'FAILED')).tasks[0]!.trace).toMatch(/who are you.*restarts by itself/s)
  target.onWrite = undefined
  await eventually(() => expect(sorted(target.values())).toEqual(range(5)))
})

test.concurrent(
  'promises 4 and 5: config changes, pauses and restarts in mid-stream keep order and repeat nothing',
  async () => {
    const { name, target, start } = await sinkOn(numbered(3000), { 'http.batch': '5', 'http.in.flight': '4' }, 3)
    target.onWrite = () => sleep(30)
    const progress = async () => {
      const before = target.records.length
      await eventually(() => expect(target.records.length).toBeGreaterThan(Math.min(before, 2999)))
    }
    await start()
    await progress()
    await start({ 'tasks.max': '3' })
    await worker.waitForState(name, 'RUNNING')
    await progress()
    await worker.api.put(`/connectors/${name}/pause`).expect(202)
    await worker.waitForState(name, 'PAUSED')
    const atPause = target.records.length
    const { groups } = await (await kafka.admin()).describeGroups([`connect-${name}`])
    await sleep(300)
    expect([target.records.length, groups[0]!.members.length > 0]).toEqual([atPause, true])
    await worker.api.put(`/connectors/${name}/resume`).expect(202)
    await progress()
    await worker.api.post(`/connectors/${name}/restart?includeTasks=true`).expect(202)
    await start({ 'tasks.max': '1' })
    target.onWrite = undefined
    await eventually(() => expect(new Set(target.values()).size).toBe(3000))
    expect(sorted(target.values())).toEqual(range(3000))
    const ofOneKey = target.records.filter(({ key }) => key === 'k7').map(({ value }) => value)
    expect(ofOneKey).toEqual(sorted(ofOneKey))
    expect((await worker.status(name)).tasks).toHaveLength(1)
  },
)

test.concurrent(
  'a target that takes longer than the session and the poll interval does not cost the task its partitions',
  async () => {
    const timeouts = {
      'consumer.override.max.poll.interval.ms': '1000',
      'consumer.override.session.timeout.ms': '6000',
    }
    const { target, start, committed, trace } = await sinkOn(numbered(3), timeouts)
    target.onWrite = () => sleep(8000)
    await start()
    await eventually(async () => expect(await trace()).toContain('has not answered'))
    await eventually(async () => expect(await committed()).toBe(3))
    expect(target.values()).toEqual([0, 1, 2])
  },
)

test.concurrent('a sink that an update has broken says why, and can be stopped, mended and deleted', async () => {
  const { name, target, start, committed, trace } = await sinkOn(numbered(5))
  await start()
  await eventually(async () => expect(await committed()).toBe(5))
  const group = uniqueName('group')
  const breakIt = async () => {
    await start({
      'tasks.max': '3',
      'consumer.override.group.id': group,
      'consumer.override.auto.offset.reset': 'none',
    })
    await eventually(async () => expect(JSON.stringify(await worker.status(name))).toContain('auto.offset.reset'))
  }
  const members = async (id) => (await (await kafka.admin()).describeGroups([id])).groups[0]!.members
  await breakIt()
  await worker.api.put(`/connectors/${name}/stop`).expect(204)
  expect(await worker.status(name)).toMatchObject({ connector: { state: 'STOPPED' }, tasks: [] })
  await eventually(async () => expect(await members(group)).toEqual([]))

  await start()
  await worker.api.put(`/connectors/${name}/resume`).expect(202)
  await kafka.produce(name, numbered(1, 5))
  await eventually(async () => expect([await committed(), await trace()]).toEqual([6, undefined]))
  await breakIt()
  await worker.api.delete(`/connectors/${name}`).expect(204)
  await eventually(async () => expect([await members(group), await members(`connect-${name}`)]).toEqual([[], []]))
  expect(sorted(target.values())).toEqual(range(6))
})

test.concurrent('a running sink follows new topics that match, and new partitions', async () => {
  const { name, target } = await sinkOn(['0'])
  await worker.put(
    name,
    target.sinkConfig('', { 'topics.regex': `${name}.*`, 'consumer.override.metadata.max.age.ms': '300' }),
  )
  await eventually(() => expect(target.values()).toEqual([0]))
  await kafka.produce(await kafka.createTopic(`${name}-more`), ['1'])
  await (await kafka.admin()).createPartitions({ topicPartitions: [{ topic: name, count: 2 }] })
  await eventually(() =>
    new TestKafka()
      .produce(name, [{ partition: 1, value: '2' }])
      .then(() => kafka.readTopic(name))
      .then((all) => expect(all.length).toBeGreaterThan(1)),
  )
  await eventually(() => expect(sorted(new Set(target.values()))).toEqual([0, 1, 2]))
})

test.concurrent('a sink resumes from the offsets of its consumer group', async () => {
  const { name, target, start } = await sinkOn(numbered(1000))
  await (
    await kafka.admin()
  ).setOffsets({ groupId: `connect-${name}`, topic: name, partitions: [{ partition: 0, offset: '900' }] })
  await start({ 'tasks.max': '2' })
  await eventually(() => expect(sorted(target.values())).toEqual(range(100, 900)))
})

test.concurrent('a sink whose topic is missing says so', async () => {
  const name = uniqueName()
  await worker.put(name, (await startCollector()).sinkConfig(name))
  await eventually(async () => expect((await worker.status(name)).tasks[0]!.trace).toContain(`topic "${name}"`))
})
