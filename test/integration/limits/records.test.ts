import { gzipSync } from 'node:zlib'
import { jest } from '@jest/globals'
import { type RecordContent, encodeBatch } from '../../../src/kafka/batch-writer.ts'
import { Cluster } from '../../../src/kafka/cluster.ts'
import { Produce } from '../../../src/kafka/messages.ts'
import { RegistryStandIn, framed } from '../../support/formats/schema-registry.ts'
import { startGorseStandIn } from '../../support/gorse/stand-in.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { eventually } from '../../support/wait.ts'
import { Clients } from '../kafka/clients.ts'
import { GORSE, arrayOf, chain, startCappedWorker, times } from './capped.ts'

const MIB = 2 ** 20
const PATIENCE_MS = 150_000
jest.setTimeout(2 * PATIENCE_MS)
const kafka = new TestKafka()
const [worker, gorse, registry] = await Promise.all([startCappedWorker(), startGorseStandIn(), RegistryStandIn.start()])
const cluster = new Cluster(new Clients().options)
afterAll(() => cluster.close())

type Input = Partial<RecordContent> | string | Buffer
const NO_PRODUCER = { producerId: -1, producerEpoch: -1, sequence: -1 }
const GZIP = { compression: 'gzip', compress: (data: Buffer) => gzipSync(data, { level: 1 }) } as const

/** Starts a Gorse sink on a new topic that holds these records, as one compressed batch. */
async function sinkOf(inputs: Input[], config: object = {}) {
  const name = await kafka.createTopic(uniqueName('users'), 1, { 'max.message.bytes': String(16 * MIB) })
  const timestamp = Date.now()
  const records = inputs.map((input) => {
    const given = typeof input === 'string' ? Buffer.from(input) : input
    return { key: null, value: null, timestamp, ...(Buffer.isBuffer(given) ? { value: given } : given) }
  })
  const partitions = [{ topic: name, partition: 0, batch: encodeBatch(records, { ...NO_PRODUCER, codec: GZIP }) }]
  const answer = await cluster.ask(Produce, { transactionalId: null, timeoutMs: 30_000, partitions })
  expect(answer.partitions).toMatchObject([{ error: 0 }])
  await worker.put(name, { 'connector.class': GORSE, topics: name, ...gorse.config, ...config })
  return name
}

const committed = (name: string) => kafka.committedOffsets(`connect-${name}`, name)

afterEach(async () => {
  for (const name of (await worker.api.get('/connectors').expect(200)).body)
    await worker.api.delete(`/connectors/${name}`)
})

const JSON_SCHEMAS = { 'value.converter': 'org.apache.kafka.connect.json.JsonConverter' }
const AVRO = {
  'value.converter': 'io.confluent.connect.avro.AvroConverter',
  'value.converter.schema.registry.url': registry.url,
}
const TOO_MANY = 'more than 1000000 values'

const envelope = (items: object, payload: string) =>
  `{"schema":${JSON.stringify({ type: 'array', items })},"payload":${payload}}`
const optional = (field: string) => ({ field, type: 'string', optional: true })
const nestedDefaults = (depth: number): object =>
  depth === 0
    ? { type: 'string', default: 'x' }
    : { type: 'array', items: nestedDefaults(depth - 1), default: [null, null] }
/** An array that claims about a million items, which take no bytes. */
const avroArray = (items: object) => framed(registry.add('s', { type: 'array', items } as never), [0x80, 0x80, 0x70, 0])

test.each<[string, () => Input, string, object?]>([
  ['a 50 MB array of tiny objects', () => arrayOf(17_000_000, '{}'), 'the limit is 32 MiB'],
  ['a 30 MB array of tiny objects', () => arrayOf(10_000_000, '{}'), TOO_MANY],
  ['millions of decimals', () => arrayOf(2_000_000, '1.0'), TOO_MANY],
  ['a 9 MB key', () => ({ key: Buffer.alloc(9 * MIB) }), 'the limit is 8 MiB'],
  ['50,000 empty headers', () => ({ headers: times(50_000, () => ({ key: '', value: null })) }), 'the limit is 2 MiB'],
  ['a million brackets', () => '['.repeat(MIB), 'deeper than 1000 levels'],
  [
    'a quarter of a million objects, each of its own shape',
    () => `[${times(249_000, (n) => `{"k${n}":1.0}`).join()}]`,
    'more than 50000 elements',
  ],
  [
    'rows that each repeat a large key',
    () => ({ key: Buffer.alloc(MIB, 'k'), value: Buffer.from(arrayOf(40_000, '{}')) }),
    'more than 64 MiB',
    { 'field.user_id': 'record:key' },
  ],
  [
    'a schema that fills in many fields',
    () => envelope({ type: 'struct', fields: times(10_000, (n) => optional(`f${n}`)) }, arrayOf(100_000, '{}')),
    TOO_MANY,
    JSON_SCHEMAS,
  ],
  [
    'a schema with a long default',
    () => envelope({ type: 'string', default: 'd'.repeat(MIB) }, arrayOf(100_000, 'null')),
    TOO_MANY,
    JSON_SCHEMAS,
  ],
  [
    'a schema whose defaults double at each level',
    () => envelope(nestedDefaults(60), '[null]'),
    TOO_MANY,
    JSON_SCHEMAS,
  ],
  [
    'Avro records of many null fields',
    () => avroArray({ type: 'record', name: 'R', fields: times(10_000, (n) => ({ name: `f${n}`, type: 'null' })) }),
    TOO_MANY,
    AVRO,
  ],
  [
    'a topic name that RegexRouter doubles',
    () => '{}',
    'longer than 1000 characters',
    chain(40, 'RegexRouter', { regex: '.*', replacement: '$0$0' }),
  ],
  [
    'a topic name that TimestampRouter doubles',
    () => '{}',
    'longer than 1000 characters',
    chain(40, 'TimestampRouter', { 'topic.format': '${topic}${topic}' }),
  ],
])('%s: the record is refused, and the task names the limit', async (_, record, words, config = {}) => {
  const { tasks } = await worker.waitForState(await sinkOf([record()], config), 'FAILED', PATIENCE_MS)
  expect(tasks[0]!.trace).toMatch(new RegExp(`Refused the record at .* offset 0: .*${words}`))
})

test('a record just within the limits is delivered, and one past them is passed over like any other', async () => {
  const user = (id: string, comment: string) =>
    `{"user_id":"${id}","comment":"${comment}","labels":{"e":${arrayOf(990_000, '1.0')}}}`
  const records = [user('past', 'c'.repeat(32 * MIB)), user('within', 'c'.repeat(28 * MIB))]
  const name = await sinkOf(records, { 'errors.tolerance': 'all' })
  await eventually(async () => expect(await committed(name)).toEqual({ 0: 2 }), PATIENCE_MS)
  expect([gorse.store.users.has('past'), gorse.store.users.has('within')]).toEqual([false, true])
})

test('the longest array, with every element refused, is passed over', async () => {
  const config = { 'errors.tolerance': 'all', 'errors.max.in.a.row': '0' }
  const name = await sinkOf([arrayOf(50_000, '{}')], config)
  await eventually(async () => expect(await committed(name)).toEqual({ 0: 1 }), PATIENCE_MS)
})

test('promise 8: small records that make large rows are not all read ahead', async () => {
  const fields = [
    { field: 'user_id', type: 'int32' },
    { field: 'categories', type: 'array', items: { type: 'string', default: 'd'.repeat(1000) } },
  ]
  const record = (n: number) =>
    JSON.stringify({ schema: { type: 'struct', fields }, payload: { user_id: n, categories: times(1000, () => null) } })
  const lift = gorse.inject({ status: 503 })
  const name = await sinkOf(times(500, record), { ...JSON_SCHEMAS, 'field.labels': 'categories' })
  await eventually(async () => expect((await worker.status(name)).tasks[0]!.trace).toContain('503'))
  lift()
})

test('a batch of a million empty records is read', async () => {
  const name = await sinkOf(Array(1_000_000).fill({}))
  await eventually(async () => expect(await committed(name)).toEqual({ 0: 1_000_000 }), PATIENCE_MS)
})

test('a batch that decompresses past the limit fails only its task, and nothing is passed over', async () => {
  const name = await sinkOf([Buffer.alloc(257 * MIB)], { 'errors.tolerance': 'all' })
  const { tasks } = await worker.waitForState(name, 'FAILED')
  expect(tasks[0]!.trace).toMatch(/offset 0: it is larger than 256 MiB once decompressed/)
})
