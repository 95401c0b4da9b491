import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { tempDir } from '../../support/cleanup.ts'
import { TEST_PLUGINS, startCollector } from '../../support/collector.ts'
import { RegistryStandIn } from '../../support/formats/schema-registry.ts'
import { GORSE_SINK } from '../../support/gorse/connectors.ts'
import { startGorseStandIn } from '../../support/gorse/stand-in.ts'
import { TestKafka, brokerAddress, uniqueName } from '../../support/kafka.ts'
import { range } from '../../support/numbered.ts'
import { freePort } from '../../support/wait.ts'
import { spawnCli, startWorker } from '../../support/worker.ts'
import { startZeebeStandIn } from '../../support/zeebe/stand-in.ts'

const kafka = new TestKafka()
const configTopic = uniqueName('configs')
const worker = await startWorker({ 'plugin.path': TEST_PLUGINS, 'config.storage.topic': configTopic })
const gorse = await startGorseStandIn()
const zeebe = await startZeebeStandIn()
afterAll(() => zeebe.close())

const users = {
  'connector.class': GORSE_SINK,
  topics: 'people',
  'gorse.entity': 'user',
  transforms: 'rename,drop',
  'transforms.rename.type': 'ReplaceField$Value',
  'transforms.rename.renames': 'id:UserId',
  'transforms.drop.type': 'Filter',
  'transforms.drop.predicate': 'test',
  predicates: 'test',
  'predicates.test.type': 'HasHeaderKey',
  'predicates.test.name': 'test',
  ...gorse.config,
}
const preview = async (body, code = 200) => (await worker.api.post('/preview').send(body).expect(code)).body

describe('POST /preview', () => {
  test('shows each step, and the exact request or the error, and writes nothing', async () => {
    const records = [
      { value: '{"id":12345678901234567890}' },
      { value: {}, headers: { test: 'yes' } },
      { value: { name: 'x' } },
      { value: '{' },
    ]
    const {
      records: [good, filtered, unmapped, broken],
      refused,
    } = await preview({ config: users, records })
    expect(good.steps.map(({ name, record }) => [name, record.value])).toEqual([
      ['converters', '{"id":12345678901234567890}'],
      ['rename', '{"UserId":12345678901234567890}'],
    ])
    expect(JSON.parse(good.entries[0].json)).toEqual({
      request: `POST ${gorse.api.url}/api/users`,
      body: [{ UserId: '12345678901234567890' }],
    })
    expect([filtered.steps.at(-1), filtered.entries]).toEqual([{ name: 'drop', record: null }, []])
    expect([unmapped.error, broken.error, refused]).toEqual([
      expect.stringContaining('user_id'),
      expect.stringContaining('Not valid JSON'),
      2,
    ])
    expect(gorse.requests).toEqual([])
  })

  test("reads the last records of a stored connector's topics, and commits nothing", async () => {
    const name = await kafka.createTopic(undefined, 3)
    const now = Date.now()
    await kafka.produce(
      name,
      range(30).map((n) => ({
        key: `k${n}`,
        timestamp: String(now + n),
        value: `{"messageName":"m","correlationKey":${n}}`,
      })),
    )
    await worker.api.post('/connectors').send({
      name,
      initial_state: 'STOPPED',
      config: { 'connector.class': 'ZeebeSink', topics: name, ...zeebe.config },
    })
    const { records } = await preview({ connector: name, last: 2 })
    expect(records.map(({ entries }) => JSON.parse(entries[0].json))).toMatchObject(
      records.map(({ input }, index) => ({
        correlationKey: String(28 + index),
        messageId: `${name}:${input.partition}:${input.offset}`,
      })),
    )
    expect([records.length, zeebe.messages, await kafka.committedOffsets(`connect-${name}`, name)]).toEqual([2, [], {}])
  })

  test('works for outside plugins and for sources', async () => {
    const ends = await startCollector()
    const sink = await preview({ config: ends.sinkConfig('t'), records: [{ key: 'k', value: [1] }] })
    const source = await preview({
      config: ends.sourceConfig(),
      records: [{ topic: 'out', key: 'k', value: { a: 1 } }],
    })
    expect(JSON.parse(sink.records[0].entries[0].json)).toMatchObject({ key: 'k', record: { value: [1] } })
    expect(source.records[0].output).toEqual({
      topic: 'out',
      key: { text: 'k' },
      value: { text: '{"a":1}' },
      headers: [],
    })
  })

  test('a source with AvroConverter registers no schema', async () => {
    const registry = await RegistryStandIn.start()
    const config = (await startCollector()).sourceConfig({
      'value.converter': 'AvroConverter',
      'value.converter.schema.registry.url': registry.url,
    })
    const { records } = await preview({ config, records: [{ value: { a: 1 } }] })
    const { text, base64 } = records[0].output.value
    const frame = text === undefined ? Buffer.from(base64, 'base64') : Buffer.from(text)
    expect([[...frame.subarray(0, 5)], frame.length > 5, registry.requests]).toEqual([[0, 0, 0, 0, 0], true, []])
  })

  test('promise 7: the config topic is read neither as a sample nor as dead letters', async () => {
    const config = { ...users, topics: '', 'topics.regex': `${configTopic}.*`, 'value.converter': 'StringConverter' }
    expect((await preview({ config }, 400)).message).toContain('holds secrets')
    const name = uniqueName()
    await worker.api
      .post('/connectors')
      .send({ name, initial_state: 'STOPPED', config: { ...users, 'errors.deadletterqueue.topic.name': configTopic } })
      .expect(201)
    await worker.api.get(`/connectors/${name}/dead-letters`).expect(400, /holds secrets/)
  })

  test('promise 7: a secret that a transform inserts is not shown', async () => {
    const insert = {
      'transforms.rename.type': 'InsertField$Value',
      'transforms.rename.static.field': 'UserId',
      'transforms.rename.static.value': 'hunter2',
    }
    const { records } = await preview({
      config: { ...users, ...insert, 'gorse.api.key': 'hunter2' },
      records: [{ value: {} }],
    })
    expect(JSON.stringify(records)).toMatch(/^(?!.*hunter2).*\[hidden\]/)
  })

  test.each([
    [{}, 400, 'Send a config'],
    [{ connector: 'absent' }, 404, 'not found'],
    [{ config: { ...users, 'gorse.entity': 'usr' } }, 400, 'gorse.entity'],
    [{ config: users, records: [{ value_base64: '{"a":1}' }] }, 400, 'is not base64'],
    [{ config: users, records: [{ value: 1, value_base64: 'MQ==' }] }, 400, 'has both'],
    [{ config: users, last: 101 }, 400, 'last'],
    [{ config: users, records: [{ valeu: 1 }] }, 400, 'valeu'],
    [{ config: { ...users, topics: 'a,b' }, records: [{}] }, 400, 'needs a topic'],
  ])('refuses request %#', async (body, code, message) => {
    expect((await preview(body, code)).message).toContain(message)
  })
})

describe('the connection test', () => {
  const connect = async (config, query = '?connect=true') => {
    const path = `/connector-plugins/${config['connector.class']}/config/validate${query}`
    return (
      await worker.api
        .put(path)
        .send({ name: 'n', topics: 'feedback', ...config })
        .expect(200)
    ).body.connection
  }

  test('runs only on request, and tells a wrong key from a wrong address', async () => {
    expect(await connect(users, '')).toBeUndefined()
    expect(await connect(users)).toMatchObject({ status: 'ok' })
    expect(await connect({ ...users, 'gorse.api.key': 'wrong' })).toEqual({
      status: 'failed',
      message: expect.stringContaining('Check gorse.api.key'),
    })
    expect(await connect({ ...users, 'gorse.endpoint': `http://127.0.0.1:${await freePort()}` })).toEqual({
      status: 'failed',
      message: expect.stringContaining('ECONNREFUSED'),
    })
  })

  test.each(['ZeebeSink', 'ZeebeSource'])('reaches the gateway of a %s', async (name) => {
    const config = { 'connector.class': name, ...zeebe.config }
    expect(await connect(config)).toMatchObject({ status: 'ok' })
    zeebe.inject('Topology', { code: 16, message: 'who is this', times: 1 })
    expect(await connect(config)).toEqual({ status: 'failed', message: expect.stringContaining('who is this') })
  })

  test('says so if a plugin has none', async () => {
    expect(await connect((await startCollector()).sinkConfig('t'))).toMatchObject({ status: 'untested' })
  })
})

describe('millrace preview', () => {
  async function run(files, args, env = {}) {
    const folder = tempDir()
    for (const [name, text] of Object.entries<string>({ 'c.json': JSON.stringify(users), ...files }))
      writeFileSync(join(folder, name), text)
    const cli = spawnCli(
      ['preview', ...['c.json', ...args].map((arg) => (/\.jsonl?$/.test(arg) ? join(folder, arg) : arg))],
      { env },
    )
    await once(cli.child, 'close')
    return [cli.child.exitCode, cli.logs()]
  }

  test.concurrent('needs no Kafka for samples, however the file was saved', async () => {
    const lines = await run({ 's.jsonl': '\ufeff{"id":"a"} \r\n\r\n{"id":"b"}\r\n' }, ['--samples', 's.jsonl'])
    expect(lines).toEqual([0, expect.stringMatching(/sends .*"UserId":"a".*"UserId":"b".*2 previewed, 0 refused/s)])
    expect(await run({ 's.json': '[\n{"id":"a"},\n{"id":"b"}\n]' }, ['--samples', 's.json'])).toEqual(lines)
  })

  test.concurrent('exits 1 on a refused record or config', async () => {
    expect(await run({ 's.jsonl': '{"id":"a"}\n{}' }, ['--samples', 's.jsonl'])).toEqual([
      1,
      expect.stringMatching(/ERROR.*user_id.*1 refused/s),
    ])
    expect(await run({ 'c.json': '{}', 's.jsonl': '1' }, ['--samples', 's.jsonl'])).toEqual([
      1,
      expect.stringContaining('connector.class'),
    ])
    expect(await run({ 's.jsonl': '{"id":"a"}' }, ['--records', 's.jsonl'])).toEqual([
      1,
      expect.stringContaining('Record 1 must be an object with only'),
    ])
    expect(await run({ 's.jsonl': '{}\r{"timestamp":"2026-01-01"}' }, ['--records', 's.jsonl'])).toEqual([
      1,
      expect.stringContaining('The timestamp of record 2 must be integer'),
    ])
  })

  test.concurrent('takes whole records, or the last of a topic', async () => {
    expect(await run({ 'r.jsonl': '{"value":{},"headers":{"test":"1"}}' }, ['--records', 'r.jsonl'])).toEqual([
      0,
      expect.stringContaining('filtered out'),
    ])
    const topics = await kafka.createTopic()
    await kafka.produce(topics, ['{"id":"a"}', '{"id":"b"}'])
    const [code, output] = await run({ 'c.json': JSON.stringify({ ...users, topics }) }, ['--last', '1', '--json'], {
      CONNECT_BOOTSTRAP_SERVERS: brokerAddress(),
    })
    expect([code, JSON.parse(output as string).records]).toMatchObject([0, [{ input: { offset: 1 } }]])
  })
})
