import { renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { onCleanUp, tempDir } from '../support/cleanup.ts'
import { type Collector, TEST_PLUGINS, startCollector } from '../support/collector.ts'
import { TestKafka, brokerAddress, uniqueName } from '../support/kafka.ts'
import { eventually } from '../support/wait.ts'
import { type TestWorker, spawnWorker, startWorker } from '../support/worker.ts'

const kafka = new TestKafka()
const secrets = tempDir()
let worker: TestWorker
let collector: Collector
let topic: string
let name: string

beforeAll(async () => {
  const env = {
    CONNECT_BOOTSTRAP_SERVERS: brokerAddress(),
    CONNECT_PLUGIN_PATH: TEST_PLUGINS,
    CONNECT_CONSUMER_ISOLATION_LEVEL: 'read_committed',
    CONNECT_REST_PORT: 'tcp://192.0.2.8:8083',
    SHOP_KEY: 'env-s3cret',
  }
  const properties = {
    'bootstrap.servers': undefined,
    'consumer.isolation.level': 'read_uncommitted',
    'connector.client.config.override.policy': 'Allowlist',
    'connector.client.config.override.allowlist':
      'auto.offset.reset,isolation.level,group.id,max.partition.fetch.bytes,compression.type,max.request.size,interceptor.classes',
    'config.providers': 'file,env',
    'config.providers.file.class': 'org.apache.kafka.common.config.provider.FileConfigProvider',
    'config.providers.file.param.allowed.paths': secrets,
    'config.providers.env.class': 'org.apache.kafka.common.config.provider.EnvVarConfigProvider',
  }
  worker = await startWorker(properties, { env })
})

beforeEach(async () => {
  const own = (collector = await startCollector())
  onCleanUp(() => own.close())
  topic = await kafka.createTopic()
  name = uniqueName('connector')
})

afterEach(() => worker.api.delete(`/connectors/${name}`))

const putSink = (extra?: Record<string, string>) => worker.put(name, collector.sinkConfig(topic, extra))
const refusal = (extra: Record<string, string>) =>
  worker.api.put(`/connectors/${name}/config`).send(collector.sinkConfig(topic, extra))
const failure = async () => (await worker.waitForState(name, 'FAILED')).tasks[0]!.trace

describe('the worker', () => {
  test('warns of a Kubernetes service link', () => {
    expect(worker.logs()).toContain('Ignoring CONNECT_REST_PORT')
  })

  test.each([
    ['producer.interceptor.classes', 'com.example.Audit'],
    ['connector.client.config.override.policy', 'com.example.Policy'],
    ['config.providers', 'vault'],
  ])('does not start with %s=%s', async (key, value) => {
    const refused = await spawnWorker({ [key]: value })
    expect(await refused.exited).toBe(1)
    expect(refused.logs()).toContain(key)
  })
})

describe('an override', () => {
  test.each([
    ['consumer.override.client.id', "The 'Allowlist' policy does not allow"],
    ['consumer.override.interceptor.classes', 'is not supported'],
    ['consumer.override.auto.offset.reset', 'must be one of'],
  ])('of %s is refused', async (key, reason) => {
    const { status, body } = await refusal({ [key]: 'other' })
    expect(status).toBe(400)
    expect(body.message).toContain(key)
    expect(body.message).toContain(reason)
  })

  test('that lacks its prefix is warned of', async () => {
    await putSink({ 'max.poll.interval.ms': '10000' })
    await eventually(() => expect(worker.logs()).toContain('consumer.override.max.poll.interval.ms'))
  })

  test('auto.offset.reset=latest skips what was there', async () => {
    await kafka.produce(topic, ['"old"'])
    await putSink({ 'consumer.override.auto.offset.reset': 'latest' })
    await eventually(async () => {
      await kafka.produce(topic, ['"new"'])
      expect(collector.values()).toContain('new')
    })
    expect(collector.values()).not.toContain('old')
  })

  test('auto.offset.reset=none fails a sink that has no offset', async () => {
    await putSink({ 'consumer.override.auto.offset.reset': 'none' })
    expect(await failure()).toContain('auto.offset.reset')
  })

  test.each([
    ['none, so that the environment beats the file', {}, ['kept']],
    ['read_uncommitted', { 'consumer.override.isolation.level': 'read_uncommitted' }, ['aborted', 'kept']],
  ])('of isolation.level: %s', async (_, extra, expected) => {
    const producer = kafka.client.producer({ transactionalId: name, idempotent: true })
    await producer.connect()
    const transaction = await producer.transaction()
    await transaction.send({ topic, messages: [{ value: '"aborted"' }] })
    await transaction.abort()
    await producer.disconnect()
    await kafka.produce(topic, ['"kept"'])
    await putSink(extra)
    await eventually(() => expect(collector.values()).toEqual(expected))
  })

  test('group.id moves the commits, and a small fetch size still lets a large record through', async () => {
    const group = uniqueName('group')
    await kafka.produce(topic, [`"${'x'.repeat(50_000)}"`])
    await putSink({ 'consumer.override.group.id': group, 'consumer.override.max.partition.fetch.bytes': '1000' })
    await eventually(async () => expect(await kafka.committedOffsets(group, topic)).toEqual({ 0: 1 }))
  })

  test.each(['gzip', 'snappy', 'lz4', 'zstd'])(
    'compression.type=%s fits a large record in a small topic',
    async (codec) => {
      const small = await kafka.createTopic(undefined, 1, { 'max.message.bytes': '10000' })
      collector.outbox.push({ topic: small, value: 'x'.repeat(100_000) })
      await worker.put(name, collector.sourceConfig({ 'producer.override.compression.type': codec }))
      const admin = await kafka.admin()
      await eventually(async () => expect(await admin.fetchTopicOffsets(small)).toMatchObject([{ high: '1' }]))
    },
  )

  test('max.request.size lets a record over a megabyte through, which otherwise fails the source', async () => {
    const large = await kafka.createTopic(undefined, 1, { 'max.message.bytes': '3000000' })
    collector.outbox.push({ topic: large, value: 'x'.repeat(1_500_000) })
    await worker.put(name, collector.sourceConfig())
    expect(await failure()).toContain('max.request.size')
    await worker.put(name, collector.sourceConfig({ 'producer.override.max.request.size': '2000000' }))
    await eventually(async () => expect(await kafka.readTopic(large)).toHaveLength(1))
  })
})

describe('a provider', () => {
  function writeSecret(file: string, value: string) {
    writeFileSync(join(secrets, 'next'), `key=${value}\n`)
    renameSync(join(secrets, 'next'), join(secrets, file))
    return { 'http.secret': `\${file:${join(secrets, file)}:key}` }
  }

  const untilSent = (secret: string) =>
    eventually(async () => {
      await kafka.produce(topic, ['1'])
      expect(collector.records.at(-1)?.secret).toBe(secret)
    })

  /** A task that restarts joins its group under a new member id. */
  async function memberOf(connector: string) {
    const { groups } = await (await kafka.admin()).describeGroups([`connect-${connector}`])
    return groups[0]!.members[0]!.memberId
  }

  test('promise 7: gives tasks the value, and shows and stores only the placeholder', async () => {
    const { body } = await putSink({ 'http.secret': '${env:SHOP_KEY}' })
    await untilSent('env-s3cret')
    expect(body.config['http.secret']).toBe('${env:SHOP_KEY}')
    const stored = await kafka.readTopic(`${worker.properties['group.id']}-configs`)
    expect(stored.map(({ value }) => String(value)).join() + worker.logs()).not.toContain('s3cret')
  })

  test('refuses a file outside allowed.paths', async () => {
    const { status, body } = await refusal({ 'http.secret': `\${file:${tempDir()}/other:key}` })
    expect([status, body.message]).toEqual([400, expect.stringContaining('allowed.paths')])
  })

  test('brings a changed secret to running tasks, and restarts none whose secret is the same or unreadable', async () => {
    const others = await Promise.all(
      ['same', 'gone'].map(async (file) => {
        const other = uniqueName(file)
        await worker.put(other, collector.sinkConfig(await kafka.createTopic(), writeSecret(file, 'steady-s3cret')))
        return { other, member: await eventually(() => memberOf(other)) }
      }),
    )
    await putSink(writeSecret('changing', 'first-s3cret'))
    await untilSent('first-s3cret')

    writeSecret('same', 'steady-s3cret')
    rmSync(join(secrets, 'gone'))
    writeSecret('changing', 'second-s3cret')
    await untilSent('second-s3cret')
    for (const { other, member } of others) expect(await memberOf(other)).toBe(member)
  })

  test('does not let a removed file block an update', async () => {
    await putSink(writeSecret('old', 'old-s3cret'))
    await untilSent('old-s3cret')
    rmSync(join(secrets, 'old'))
    expect((await putSink(writeSecret('new', 'new-s3cret'))).status).toBe(200)
    await untilSent('new-s3cret')
  })
})
