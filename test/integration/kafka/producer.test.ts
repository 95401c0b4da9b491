import { Produce } from '../../../src/kafka/messages.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { eventually, freePort } from '../../support/wait.ts'
import { Clients, failure, numbered, record, startDetour, valuesOf } from './clients.ts'

const clients = new Clients()
const kafka = new TestKafka()

test('records of a partition keep the order of the calls, and each gets its offset', async () => {
  const topic = await clients.topic(3)
  const producer = clients.producer({ batchBytes: 2000 })
  const values = numbered(3000)
  const offsets = await Promise.all(
    values.map((value, index) => producer.send({ ...record(topic, value), partition: index % 3 })),
  )
  expect(offsets).toEqual(values.map((_, index) => Math.floor(index / 3)))
  expect(valuesOf(await kafka.readTopic(topic))).toEqual(
    [0, 1, 2].flatMap((partition) => values.filter((_, index) => index % 3 === partition)),
  )
})

test('records without a key spread over all partitions', async () => {
  const topic = await clients.topic(4)
  const producer = clients.producer()
  await Promise.all(numbered(200).map(() => producer.send({ topic, key: null, value: Buffer.alloc(1000) })))
  expect(new Set((await clients.log(topic).read()).map(({ partition }) => partition)).size).toBe(4)
})

test('a batch whose answer is lost is stored once, and so is the next', async () => {
  const [topic, detour] = await Promise.all([clients.topic(), startDetour()])
  const producer = new Clients({ brokers: [detour.address] }).producer()
  await producer.send(record(topic, 'first'))
  detour.loseAnswerTo(Produce.key)
  expect(await producer.send(record(topic, 'lost'))).toBe(1)
  expect(await producer.send(record(topic, 'next'))).toBe(2)
  expect(valuesOf(await kafka.readTopic(topic))).toEqual(['first', 'lost', 'next'])
})

test('a send that times out but lands neither repeats nor swallows a later one', async () => {
  const [topic, detour] = await Promise.all([clients.topic(), startDetour()])
  const producer = new Clients({ brokers: [detour.address] }).producer({ requestTimeoutMs: 300 })
  await producer.send(record(topic, 'first'))
  detour.delay({ down: 600 })
  const late = producer.send(record(topic, 'late'))
  const log = clients.log(topic)
  await eventually(async () => expect(await log.read()).toHaveLength(2))
  const next = producer.send(record(topic, 'next'))
  detour.restore()
  expect(await Promise.all([late, next])).toEqual([1, 2])
  expect(valuesOf(await log.read())).toEqual(['first', 'late', 'next'])
})

test('headers keep their order, repeats, nulls and odd names, and timestamp 0 stays 0', async () => {
  const topic = await clients.topic(1, { 'retention.ms': '-1' })
  const headers = ['b', '__proto__', 'b', 'constructor', 'é'].map((key, index) => ({
    key,
    value: index === 2 ? null : Buffer.of(index),
  }))
  const sent = { topic, key: Buffer.alloc(0), value: null, timestamp: 0, headers }
  await clients.producer().send(sent)
  expect(await clients.log(topic).read()).toEqual([{ ...sent, partition: 0, offset: 0 }])
})

test('of a batch that the topic refuses, only the guilty records fail', async () => {
  const topic = await clients.topic(1, { 'max.message.bytes': '2000', 'cleanup.policy': 'compact' })
  const producer = clients.producer()
  const records = numbered(40).map((value) => ({
    topic,
    key: value === '30' ? null : Buffer.from(value),
    value: Buffer.from(value === '7' ? 'x'.repeat(3000) : value),
  }))
  const outcomes = await Promise.all(records.map((item) => failure(producer.send(item))))
  expect(outcomes[7]).toMatch(/^record: .*MESSAGE_TOO_LARGE/)
  expect(outcomes[30]).toMatch(/^record: .*INVALID_RECORD/)
  expect(outcomes.filter((outcome) => outcome === 'no failure')).toHaveLength(38)
  expect(valuesOf(await clients.log(topic).read())).toEqual(
    numbered(40).filter((value) => value !== '7' && value !== '30'),
  )
})

test.each([
  [{ topic: 'no spaces' }, '"no spaces" is not a legal topic name'],
  [{ topic: '..' }, 'not a legal topic name'],
  [{ topic: '' }, 'not a legal topic name'],
  [{ value: Buffer.alloc(2 ** 20) }, 'max.request.size'],
  [{ timestamp: NaN }, 'timestamp NaN'],
  [{ partition: -1 }, '-1 is not a partition number'],
])('bad record %# is refused without asking Kafka', async (change, message) => {
  const producer = clients.producer({ brokers: [`127.0.0.1:${await freePort()}`] })
  const outcome = await failure(producer.send({ ...record('orders', 'a'), ...change }))
  expect(outcome).toMatch(/^record: /)
  expect(outcome).toContain(message)
})

test('the broker may create a topic, which stays deleted unless it is written to again', async () => {
  const [topic, other] = [uniqueName('auto'), await clients.topic()]
  const [producer, admin] = [clients.producer(), clients.admin()]
  expect(await producer.send(record(topic, 'a'))).toBe(0)
  await (await kafka.admin()).deleteTopics({ topics: [topic] })
  await eventually(async () => expect(await admin.partitionCount(topic)).toBeUndefined())
  await producer.send(record(other, 'b'))
  expect(await admin.partitionCount(topic)).toBeUndefined()
  expect(await producer.send(record(topic, 'c'))).toBe(0)
})

test('promise 9: a producer says that Kafka is away, and sends once it is back', async () => {
  const [topic, detour] = await Promise.all([clients.topic(), startDetour()])
  const own = new Clients({ brokers: [detour.address] })
  const producer = own.producer()
  await producer.send(record(topic, 'a'))
  detour.cut()
  const pending = producer.send(record(topic, 'b'))
  await eventually(() => expect(own.stall).toContain(`Cannot reach Kafka at ${detour.address}`))
  detour.restore()
  expect(await pending).toBe(1)
  await eventually(() => expect(own.stall).toBeUndefined())
  expect(own.warnings).toHaveLength(1)
})

test('closing rejects what is pending and leaves no socket', async () => {
  const [topic, detour] = await Promise.all([clients.topic(), startDetour()])
  const own = new Clients({ brokers: [detour.address] })
  const producer = own.producer()
  await producer.send(record(topic, 'a'))
  detour.blackHole()
  const pending = [topic, 'not-yet-known'].map((name) => failure(producer.send(record(name, 'b'))))
  await new Promise(setImmediate)
  await producer.close()
  for (const outcome of await Promise.all([...pending, failure(producer.send(record(topic, 'c')))]))
    expect(outcome).toContain('closed')
  await eventually(() => expect(own.sockets).toBe(0))
})
