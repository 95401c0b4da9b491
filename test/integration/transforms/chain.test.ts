import { type Collector, TEST_PLUGINS, startCollector } from '../../support/collector.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { eventually } from '../../support/wait.ts'
import { type TestWorker, startWorker } from '../../support/worker.ts'

const PACKAGE = 'org.apache.kafka.connect.transforms'
const kafka = new TestKafka()
let worker: TestWorker
let collector: Collector

beforeAll(async () => {
  ;[worker, collector] = await Promise.all([startWorker({ 'plugin.path': TEST_PLUGINS }), startCollector()])
})
afterAll(() => collector.close())

/** Spells `{ a: { type } }` as `transforms=a` and `transforms.a.type`. */
function listed(kind: 'transforms' | 'predicates', entries: Record<string, Record<string, string>>) {
  const keys = Object.entries(entries).flatMap(([alias, settings]) =>
    Object.entries(settings).map(([key, value]) => [`${kind}.${alias}.${key}`, value]),
  )
  return { [kind]: Object.keys(entries).join(','), ...Object.fromEntries(keys) }
}

test("a sink's chain unwraps, filters, masks and routes, and a refused record goes to the dead letters", async () => {
  const [topic, deadLetters] = await Promise.all([kafka.createTopic(uniqueName('shop')), kafka.createTopic()])
  const change = (op: string, after: unknown) => JSON.stringify({ op, source: {}, before: { id: 0 }, after })
  const order = (id: string) => change('u', { id, customer: { email: 'a@example.com', name: 'A' } })
  await kafka.produce(topic, [
    { key: 'a', value: order('9007199254740993') },
    { key: 'b', value: order('2'), headers: { probe: 'yes' } },
    { key: 'c', value: order('three') },
    { key: 'd', value: change('d', null) },
  ])
  const name = uniqueName('chain')
  await worker.put(name, {
    ...collector.sinkConfig(topic, { 'errors.tolerance': 'all', 'errors.deadletterqueue.topic.name': deadLetters }),
    ...listed('predicates', {
      probe: { type: `${PACKAGE}.predicates.HasHeaderKey`, name: 'probe' },
      deleted: { type: 'RecordIsTombstone' },
      shop: { type: 'TopicNameMatches', pattern: '(?!internal)shop.*' },
    }),
    ...listed('transforms', {
      quiet: { type: `${PACKAGE}.Filter`, predicate: 'probe' },
      unwrap: { type: 'io.debezium.transforms.ExtractNewRecordState' },
      ids: { type: `${PACKAGE}.Cast$Value`, spec: 'id:int64' },
      key: { type: 'ValueToKey', fields: 'id,customer', predicate: 'deleted', negate: 'true' },
      hide: { type: 'MaskField$Value', fields: 'customer.email', 'field.syntax.version': 'V2' },
      place: { type: 'InsertField$Value', 'offset.field': 'offset' },
      route: { type: 'RegexRouter', regex: '(shop).*', replacement: '$1-orders', predicate: 'shop' },
    }),
  })

  await eventually(async () => expect(await kafka.committedOffsets(`connect-${name}`, topic)).toEqual({ 0: 4 }))
  const id = 9007199254740993n
  expect(collector.records.map(({ topic, key, value }) => ({ topic, key, value }))).toEqual([
    {
      topic: 'shop-orders',
      key: { id, customer: { email: 'a@example.com', name: 'A' } },
      value: { id, customer: { email: '', name: 'A' }, offset: 0 },
    },
    { topic: 'shop-orders', key: 'd', value: null },
  ])
  expect((await kafka.readTopic(deadLetters)).map(({ value }) => String(value))).toEqual([order('three')])
})

test("a source's chain runs before its converter", async () => {
  const topic = await kafka.createTopic()
  collector.outbox.push({ topic: 'unrouted', value: { at: 0, to: { zip: '1' } } })
  await worker.put(uniqueName('chain'), {
    ...collector.sourceConfig(),
    ...listed('transforms', {
      flat: { type: 'Flatten$Value', delimiter: '_' },
      day: { type: 'TimestampConverter$Value', field: 'at', 'target.type': 'string', format: 'yyyy-MM-dd' },
      route: { type: 'RegexRouter', regex: '.*', replacement: topic },
    }),
  })
  await eventually(async () => {
    expect((await kafka.readTopic(topic)).map(({ value }) => String(value))).toEqual([
      '{"at":"1970-01-01","to_zip":"1"}',
    ])
  })
})

test('a bad setting in a chain is refused with its full key', async () => {
  const config = {
    ...collector.sinkConfig('t'),
    ...listed('transforms', { ids: { type: 'Cast$Value', spec: 'id:long' } }),
  }
  const { status, body } = await worker.api.put('/connectors/bad/config').send(config)
  expect(status).toBe(400)
  expect(body.message).toMatch(/transforms\.ids\.spec.*"long" is not one of/)
})

test('promise 2: a regex that never ends fails its task even under errors.tolerance=all, and commits nothing', async () => {
  const topic = await kafka.createTopic(uniqueName('a'.repeat(60)))
  await kafka.produce(topic, ['1'])
  const name = uniqueName('slow')
  await worker.put(name, {
    ...collector.sinkConfig(topic, { 'errors.tolerance': 'all' }),
    ...listed('transforms', { route: { type: 'RegexRouter', regex: '(a+)+!', replacement: 'x' } }),
  })
  expect((await worker.waitForState(name, 'FAILED')).tasks[0]!.trace).toContain('takes too long')
  expect((await kafka.committedOffsets(`connect-${name}`, topic))[0] ?? 0).toBeLessThan(1)
})
