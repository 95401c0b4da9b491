import { fileURLToPath } from 'node:url'
import { Logical } from '../../../src/api/index.ts'
import { createCertificates } from '../../support/certificates.ts'
import { onCleanUp } from '../../support/cleanup.ts'
import { TEST_PLUGINS, startCollector } from '../../support/collector.ts'
import { headerTexts } from '../../support/formats/converters.ts'
import { RegistryStandIn, framed, registryError } from '../../support/formats/schema-registry.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { eventually } from '../../support/wait.ts'
import { type TestWorker, startWorker } from '../../support/worker.ts'
import { startZeebeStandIn } from '../../support/zeebe/stand-in.ts'

const KIE = 'org.kie.server.jbpm-kafka.ext'
const RAW_READER = 'org.kie.server.services.jbpm.kafka.RawJsonEventReader'
const EXAMPLE = fileURLToPath(new URL('../../../examples/plugins/format-factory.js', import.meta.url))
const ATTRIBUTES = { specversion: '1.0', id: '42', source: '/depot', type: 'scan' }
const event = (data?: object) => JSON.stringify({ ...ATTRIBUTES, data })

const kafka = new TestKafka()
const rawByWorker = uniqueName('raw')
let worker: TestWorker

beforeAll(async () => {
  worker = await startWorker({
    'plugin.path': `${TEST_PLUGINS},${EXAMPLE}`,
    [`${KIE}.topics.${rawByWorker}.eventReaderClass`]: RAW_READER,
  })
})

async function closedLater<T extends { close(): Promise<void> }>(starting: Promise<T>): Promise<T> {
  const started = await starting
  onCleanUp(() => started.close())
  return started
}

async function topicWith(records: Parameters<TestKafka['produce']>[1], name?: string): Promise<string> {
  const topic = await kafka.createTopic(name)
  await kafka.produce(topic, records)
  return topic
}

async function startSink(topics: string[], config: Record<string, string>) {
  const collector = await closedLater(startCollector())
  const name = uniqueName('sink')
  await worker.put(name, collector.sinkConfig(topics.join(), config))
  const received = (count: number) =>
    eventually(() => {
      expect(collector.records).toHaveLength(count)
      return collector.records
    })
  return { name, collector, received }
}

async function readRecords(topic: string, count: number) {
  return eventually(async () => {
    const records = await kafka.readTopic(topic)
    expect(records).toHaveLength(count)
    return records
  })
}

const deadLetters = (topic: string) => ({
  'errors.tolerance': 'all',
  'errors.deadletterqueue.topic.name': topic,
  'errors.deadletterqueue.context.headers.enable': 'true',
})

test('one connector reads a CloudEvents topic, a raw JSON topic and a custom-format topic together', async () => {
  const headers = Object.fromEntries(Object.entries(ATTRIBUTES).map(([name, text]) => [`ce_${name}`, text]))
  const events = await topicWith([event({ n: 1 }), { value: '{"n":2}', headers: { ...headers, trace: '007' } }])
  const forms = await topicWith(['user=ann&plan=pro'])
  await topicWith(['{"key":9007199254740993}'], rawByWorker)
  const { received } = await startSink([events, rawByWorker, forms], {
    [`event.topics.${forms}.reader`]: 'example.FormReader',
  })

  const records = await received(4)
  const of = (topic: string) =>
    records.filter((record) => record.topic === topic).map(({ value, headers }) => ({ value, ...headerTexts(headers) }))
  expect(of(events)).toEqual([
    { value: { n: 1 }, ...headers },
    { value: { n: 2 }, ...headers, trace: '007' },
  ])
  expect(of(rawByWorker)).toEqual([{ value: { key: 9007199254740993n } }])
  expect(of(forms)).toEqual([{ value: { user: 'ann', plan: 'pro' } }])
})

test("the example factory writes and reads each topic's format by its name", async () => {
  const topics = await Promise.all(
    ['.form', '.json', ''].map((suffix) => kafka.createTopic(uniqueName('mixed') + suffix)),
  )
  const factory = { [`${KIE}.eventProcessorFactoryClass`]: 'example.TopicSuffixFactory' }
  const { collector, received } = await startSink(topics, factory)
  const value = { user: 'ann lee' }
  collector.outbox.push(...topics.map((topic) => ({ topic, value })))
  await worker.put(uniqueName('source'), collector.sourceConfig({ ...factory, 'event.cloudevents.type': 'signup' }))

  expect((await received(3)).map((record) => record.value)).toEqual([value, value, value])
  const stored = await Promise.all(topics.map(async (topic) => (await kafka.readTopic(topic))[0]!.value!.toString()))
  expect(stored).toEqual(['user=ann+lee', '{"user":"ann lee"}', expect.stringContaining('"type":"signup"')])
})

test('a wrong class name, or another value converter beside an event key, is refused at validation', async () => {
  const base = { 'connector.class': 'test.HttpSinkConnector', topics: 't', 'http.url': 'unused' }
  const put = async (config: object) =>
    (
      await worker.api
        .put('/connectors/refused/config')
        .send({ ...base, ...config })
        .expect(400)
    ).body.message
  expect(await put({ [`${KIE}.topics.a.b.eventReaderClass`]: 'RawJsonEventReadr' })).toMatch(
    /topics\.a\.b\.eventReaderClass.*Did you mean RawJsonEventReader/,
  )
  expect(await put({ 'event.factory': 'com.acme.Factory' })).toMatch(
    /event\.factory.*no event factory named com\.acme\.Factory/,
  )
  expect(await put({ 'event.reader': 'raw', 'value.converter': 'JsonConverter' })).toContain('Remove one of the two')
})

test('on a CloudEvents topic, zero bytes and [] follow the error settings, and an event without data is valid', async () => {
  const [topic, dlq] = await Promise.all([
    topicWith([Buffer.alloc(0), '[]', event(), event({ n: 1 })]),
    kafka.createTopic(),
  ])
  const { received } = await startSink([topic], deadLetters(dlq))
  expect((await received(2)).map(({ value }) => value)).toEqual([null, { n: 1 }])
  expect(
    (await readRecords(dlq, 2)).map(({ value, headers }) => [
      value!.toString(),
      headers['__connect.errors.exception.message'],
    ]),
  ).toEqual([
    ['', expect.stringContaining('zero bytes')],
    ['[]', expect.stringContaining(`event.topics.${topic}.reader`)],
  ])
})

test('a plain key under JsonConverter fails the task, naming the key, the position and the setting', async () => {
  const topic = await topicWith([{ key: 'p-7', value: '{"schema":{"type":"int8"},"payload":1}' }])
  const { name } = await startSink([topic], { 'key.converter': 'JsonConverter', 'value.converter': 'JsonConverter' })
  const { trace } = (await worker.waitForState(name, 'FAILED')).tasks[0]!
  for (const part of ['read the key', `topic ${topic}, partition 0, offset 0`, 'text', 'change key.converter'])
    expect(trace).toContain(part)
})

test('a job that is sent again is the same event, with the job as an object and a valid source', async () => {
  const [zeebe, topic] = await Promise.all([closedLater(startZeebeStandIn()), kafka.createTopic()])
  const lift = zeebe.inject('CompleteJob', { code: 'NOT_FOUND' })
  zeebe.createJob({
    type: 'kafka',
    bpmnProcessId: 'order intake',
    variables: { bay: 'north' },
    headers: { 'kafka-topic': topic },
  })
  const name = uniqueName('jobs')
  await worker.put(name, {
    'connector.class': 'ZeebeSourceConnector',
    ...zeebe.config,
    'zeebe.client.job.timeout': '500',
    'event.writer': 'cloudevents',
  })
  await eventually(() => expect(zeebe.calls('CompleteJob').length).toBeGreaterThan(1))
  lift()
  const [first, second] = (await kafka.readTopic(topic)).map(({ value }) => JSON.parse(value!.toString()))
  expect(first).toMatchObject({
    source: expect.stringContaining('order%20intake'),
    data: { variables: { bay: 'north' } },
  })
  expect([second.id, second.source]).toEqual([first.id, first.source])
  await worker.api.delete(`/connectors/${name}`).expect(204)
})

describe('Avro', () => {
  const avro = (config: Record<string, string>) => ({
    'value.converter': 'io.confluent.connect.avro.AvroConverter',
    ...Object.fromEntries(Object.entries(config).map(([key, text]) => [`value.converter.${key}`, text])),
  })
  const trace = async (name: string) => (await worker.status(name)).tasks[0]?.trace

  test('promise 9: a registry outage is retried and shown, and never dead-lettered', async () => {
    const registry = await RegistryStandIn.start()
    const id = registry.add('numbers', 'int')
    registry.fault = registryError(50001, 'Error in the backend data store')
    const [topic, dlq] = await Promise.all([
      topicWith([framed(id, [2]), 'not Avro', framed(id, [4])]),
      kafka.createTopic(),
    ])
    const { name, received } = await startSink([topic], { ...avro(registry.config), ...deadLetters(dlq) })
    await eventually(async () => expect(await trace(name)).toContain(registry.url))
    await eventually(() => expect(registry.requests.length).toBeGreaterThan(2))
    expect(await kafka.committedOffsets(`connect-${name}`, topic)).not.toEqual({ 0: 3 })

    registry.fault = undefined
    expect((await received(2)).map(({ value }) => value)).toEqual([1, 2])
    expect((await readRecords(dlq, 1))[0]!.value!.toString()).toBe('not Avro')
  })

  test('a source waits out an outage in order, over mutual TLS with a password, and a sink reads it back', async () => {
    const { ca, server, client } = await createCertificates()
    const registry = await RegistryStandIn.start({ cert: server.cert, key: server.key, ca: ca.cert, requestCert: true })
    Object.assign(registry, { userInfo: 'ann:hunter2', fault: 'reset' })
    const config = avro({
      ...registry.config,
      'basic.auth.user.info': 'ann:hunter2',
      'schema.registry.ssl.truststore.location': ca.certFile,
      'schema.registry.ssl.keystore.certificate.chain': client.cert,
      'schema.registry.ssl.keystore.key': client.key,
    })
    const topic = await kafka.createTopic()
    const { collector, received } = await startSink([topic], config)
    const price = { type: 'bytes', name: Logical.decimal, parameters: { scale: '2' } } as const
    const valueSchema = {
      type: 'struct',
      fields: [
        { name: 'id', schema: { type: 'int64' } },
        { name: 'price', schema: price },
      ],
    } as const
    const values = Array.from({ length: 20 }, (_, index) => ({ id: 2n ** 60n + BigInt(index), price: 1.25 }))
    collector.outbox.push(...values.map((value) => ({ topic, value, valueSchema })))
    const source = uniqueName('source')
    await worker.put(source, collector.sourceConfig({ ...config, 'errors.tolerance': 'all' }))
    await eventually(async () => expect(await trace(source)).toContain(registry.url))

    registry.fault = undefined
    expect((await received(20)).map(({ value }) => value)).toEqual(values)
    expect(worker.logs() + (await worker.api.get(`/connectors/${source}`)).text).not.toContain('hunter2')
  })
})
