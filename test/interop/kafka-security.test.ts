import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { type StoreType, createCertificates, writeKeystore, writeTruststore } from '../support/certificates.ts'
import { onCleanUp, tempDir } from '../support/cleanup.ts'
import { TEST_PLUGINS, startCollector } from '../support/collector.ts'
import { uniqueName } from '../support/kafka.ts'
import {
  type Acl,
  OAUTH_MODULE,
  PLAIN_MODULE,
  SCRAM_MODULE,
  type SecureBroker,
  passwordOf,
  startSecureBroker,
} from '../support/security/broker.ts'
import { startTokenServer, unsignedToken } from '../support/token-server.ts'
import { eventually } from '../support/wait.ts'
import { type TestWorker, spawnWorker, startWorker } from '../support/worker.ts'

type Config = Record<string, string>

const certificates = await createCertificates()
const { ca, client } = certificates
const SHARED = { 'task.clients.share.security': 'true', 'plugin.path': TEST_PLUGINS }
let broker: SecureBroker

beforeAll(async () => {
  broker = await startSecureBroker(certificates, ['worker', 'consumer', 'producer', 'admin', 'unfenced'])
}, 300_000)

const over = (protocol: keyof SecureBroker['addresses']) => ({
  'bootstrap.servers': broker.addresses[protocol],
  'security.protocol': protocol,
})
const saslSsl = () => ({ ...over('SASL_SSL'), 'ssl.truststore.location': ca.certFile })
const login = (user: string, mechanism = 'PLAIN', password = passwordOf(user)) => ({
  'sasl.mechanism': mechanism,
  'sasl.jaas.config': `${mechanism === 'PLAIN' ? PLAIN_MODULE : SCRAM_MODULE} required username="${user}" password="${password}";`,
})
const oauth = (options: string, url = '') => ({
  'sasl.mechanism': 'OAUTHBEARER',
  'sasl.jaas.config': `${OAUTH_MODULE} required ${options};`,
  'sasl.oauthbearer.token.endpoint.url': url,
})
const prefixed = (prefix: string, config: Config) =>
  Object.fromEntries(Object.entries(config).map(([key, value]) => [prefix + key, value]))

function file(content: string) {
  const path = join(tempDir(), 'file')
  writeFileSync(path, content)
  return path
}

async function stores(type: StoreType) {
  return {
    'ssl.keystore.type': type,
    'ssl.keystore.location': await writeKeystore(client, type, 'key-s3cret'),
    'ssl.keystore.password': 'key-s3cret',
    'ssl.truststore.type': type,
    'ssl.truststore.location': await writeTruststore(ca, type, 'trust-s3cret'),
    'ssl.truststore.password': 'trust-s3cret',
  }
}

async function newCollector() {
  const collector = await startCollector()
  onCleanUp(() => collector.close())
  return collector
}

/** Sends a record through a source, Kafka and a sink, and gives what arrives. */
async function roundTrip(worker: TestWorker) {
  const [collector, topic] = await Promise.all([newCollector(), broker.kafka.createTopic()])
  collector.outbox.push({ topic, value: 'hello' })
  await worker.put(uniqueName('source'), collector.sourceConfig())
  await worker.put(uniqueName('sink'), collector.sinkConfig(topic))
  await eventually(() => expect(collector.records).not.toEqual([]))
  return collector.values()
}

const tokenServer = await startTokenServer('root', passwordOf('root'))

test.each<[string, () => Config | Promise<Config>]>([
  [
    'mutual TLS from PEM files',
    () => ({
      ...over('SSL'),
      'ssl.truststore.location': ca.certFile,
      'ssl.keystore.location': file(client.key + client.cert),
    }),
  ],
  [
    'mutual TLS from inline PEM',
    () => ({
      ...over('SSL'),
      'ssl.truststore.certificates': ca.cert,
      'ssl.keystore.key': client.key,
      'ssl.keystore.certificate.chain': client.cert,
    }),
  ],
  ['mutual TLS from JKS', async () => ({ ...over('SSL'), ...(await stores('JKS')) })],
  ['mutual TLS from PKCS12', async () => ({ ...over('SSL'), ...(await stores('PKCS12')) })],
  ['PLAIN over TLS', () => ({ ...saslSsl(), ...login('root') })],
  ['SCRAM-SHA-256', () => ({ ...over('SASL_PLAINTEXT'), ...login('root', 'SCRAM-SHA-256') })],
  ['SCRAM-SHA-512 over TLS', () => ({ ...saslSsl(), ...login('root', 'SCRAM-SHA-512') })],
  [
    'OAuth client credentials',
    () => ({ ...saslSsl(), ...oauth(`clientId="root" clientSecret="${passwordOf('root')}"`, tokenServer.url) }),
  ],
  ['an OAuth token file', () => ({ ...saslSsl(), ...oauth('', pathToFileURL(file(unsignedToken('root'))).href) })],
  ['unsecured OAuth', () => ({ ...over('SASL_PLAINTEXT'), ...oauth('unsecuredLoginStringClaim_sub="root"') })],
])('records flow with %s', async (_, security) => {
  const worker = await startWorker({ ...SHARED, ...(await security()) })
  expect(await roundTrip(worker)).toEqual(['hello'])
  expect(await worker.stop()).toBe(0)
  expect(worker.logs()).not.toMatch(/s3cret|PRIVATE KEY/)
})

test('records go on flowing as OAuth tokens run out, even when a renewal fails', async () => {
  const brief = Object.assign(await startTokenServer('root', 'brief-s3cret'), { lifetimeSeconds: 8 })
  const worker = await startWorker({
    ...SHARED,
    ...saslSsl(),
    ...oauth('clientId=root clientSecret=brief-s3cret', brief.url),
  })
  expect(await roundTrip(worker)).toEqual(['hello'])
  const firstTokensExpire = Date.now() + brief.lifetimeSeconds * 1000
  brief.faults.push(503, 503)
  await eventually(() => expect([brief.faults, Date.now() > firstTokensExpire]).toEqual([[], true]))
  expect(await roundTrip(worker)).toEqual(['hello'])
  expect(worker.logs()).not.toContain('FAILED')
  await worker.stop()
})

test.each<[string, () => Config, RegExp]>([
  [
    'a wrong PLAIN password',
    () => ({ ...saslSsl(), ...login('root', 'PLAIN', 'bad-s3cret') }),
    /username or password/i,
  ],
  [
    'a wrong SCRAM password',
    () => ({ ...saslSsl(), ...login('root', 'SCRAM-SHA-512', 'bad-s3cret') }),
    /invalid credentials/,
  ],
  [
    'a wrong client secret',
    () => ({ ...saslSsl(), ...oauth('clientId=root clientSecret=bad-s3cret', tokenServer.url) }),
    /invalid_client/,
  ],
  ['an unknown CA', () => ({ ...over('SASL_SSL'), ...login('root') }), /certificate/],
  ['no client certificate', () => ({ ...over('SSL'), 'ssl.truststore.location': ca.certFile }), /certificate/],
  ['Kerberos', () => ({ ...over('SASL_PLAINTEXT'), 'sasl.mechanism': 'GSSAPI' }), /sasl.mechanism is Kerberos/],
])('promise 7: %s stops the start with the cause, and no secret or stack', async (_, security, cause) => {
  const worker = await spawnWorker(security())
  expect(await worker.exited).toBe(1)
  expect(worker.logs()).toMatch(cause)
  expect(worker.logs()).not.toMatch(/s3cret| {4}at /)
})

describe("tasks that do not share the worker's credentials", () => {
  let worker: TestWorker
  beforeAll(async () => {
    worker = await startWorker({ ...over('SASL_PLAINTEXT'), ...login('root'), 'plugin.path': TEST_PLUGINS })
  })
  afterAll(() => worker.stop())

  const traceOf = async (name: string) => (await worker.status(name)).tasks[0]?.trace

  test('promise 9: are told the missing prefix at start and in their status', async () => {
    expect(worker.logs()).toMatch(/consumer\.security\.protocol.*task\.clients\.share\.security/)
    const [collector, topic] = await Promise.all([newCollector(), broker.kafka.createTopic()])
    collector.outbox.push({ topic, value: 'hello' })
    await worker.put('bare-sink', collector.sinkConfig(topic))
    await worker.put('bare-source', collector.sourceConfig())
    await eventually(async () => expect(await traceOf('bare-sink')).toContain('consumer.security.protocol'))
    await eventually(async () => expect(await traceOf('bare-source')).toContain('producer.security.protocol'))
  })

  test("promise 7: use the connector's own, and report a wrong one without showing it", async () => {
    const [collector, topic] = await Promise.all([newCollector(), broker.kafka.createTopic()])
    await broker.kafka.produce(topic, ['1'])
    const config = (password?: string) =>
      collector.sinkConfig(
        topic,
        prefixed('consumer.override.', { 'security.protocol': 'SASL_PLAINTEXT', ...login('root', 'PLAIN', password) }),
      )
    const answer = await worker.put('own', config('bad-s3cret'))
    await eventually(async () => expect(await traceOf('own')).toMatch(/username or password/i))
    expect(answer.text + (await traceOf('own')) + worker.logs()).not.toContain('s3cret')
    await worker.put('own', config())
    await eventually(() => expect(collector.values()).toEqual([1]))
  })
})

describe('the ACLs in the docs', () => {
  const TYPES = { Topic: 'TOPIC', Group: 'GROUP', TransactionalId: 'TRANSACTIONAL_ID' } as const
  const rows = readFileSync('docs/kafka-security.md', 'utf8')
    .split('## ACLs')[1]!
    .split('\n')
    .filter((line) => line.includes('`') && line.startsWith('|'))
    .map((line) => line.split('|').map((cell) => cell.trim()))

  /** The table's ACLs for one client, with each `<placeholder>` filled in. */
  function documented(role: string, names: Config): Acl[] {
    return rows
      .filter((row) => row[2] === role)
      .flatMap(([, , , resource, operations]) =>
        [...resource!.matchAll(/`(.*?)<(.+?)>`/g)].flatMap(([, start, placeholder]) =>
          operations!.split(', ').map((operation) => ({
            type: TYPES[resource!.split(' ')[0]!],
            name: start! + names[placeholder!]!,
            operation: operation.toUpperCase() as Acl['operation'],
          })),
        ),
      )
  }

  const cluster = (id: string) => ({
    'group.id': id,
    'config.storage.topic': `${id}-configs`,
    'offset.storage.topic': `${id}-offsets`,
    'status.storage.topic': `${id}-status`,
  })

  test('are enough, with a different user for each client', async () => {
    const sink = { topics: 'orders', 'errors.deadletterqueue.topic.name': 'orders-dlq' }
    const names = { ...cluster('shop'), ...sink, connector: 'sink', topic: 'clicks' }
    const properties = {
      ...over('SASL_PLAINTEXT'),
      ...login('worker'),
      ...cluster('shop'),
      'plugin.path': TEST_PLUGINS,
    }
    await broker.allow('worker', documented('worker', names))
    for (const role of ['consumer', 'producer', 'admin']) {
      await broker.allow(role, documented(role, names))
      Object.assign(properties, prefixed(`${role}.`, { ...over('SASL_PLAINTEXT'), ...login(role) }))
    }
    const [worker, collector] = await Promise.all([startWorker(properties), newCollector()])
    const { kafka } = broker

    collector.outbox.push({ topic: 'clicks', value: 1 })
    const creation = prefixed('topic.creation.default.', { partitions: '1', 'replication.factor': '1' })
    await worker.put('source', collector.sourceConfig(creation))
    await eventually(async () =>
      expect((await worker.api.get('/connectors/source/offsets')).body.offsets).toHaveLength(1),
    )
    expect(await kafka.readTopic('clicks')).toHaveLength(1)

    await kafka.produce(await kafka.createTopic('orders'), ['{', '2'])
    await worker.put('sink', collector.sinkConfig('orders', { ...sink, 'errors.tolerance': 'all' }))
    await eventually(async () => expect(await kafka.committedOffsets('connect-sink', 'orders')).toEqual({ 0: 2 }))
    expect(collector.values()).toEqual([2])
    expect(await kafka.readTopic('orders-dlq')).toHaveLength(1)

    await worker.api.put('/connectors/sink/stop')
    await worker.waitForState('sink', 'STOPPED')
    const offsets = [{ partition: { kafka_topic: 'orders', kafka_partition: 0 }, offset: { kafka_offset: 1 } }]
    expect(await worker.api.patch('/connectors/sink/offsets').send({ offsets })).toMatchObject({ status: 200 })
    expect((await worker.api.get('/connectors/sink/offsets')).body).toEqual({ offsets })
    expect(await worker.api.delete('/connectors/sink/offsets')).toMatchObject({ status: 200 })
    expect(await kafka.committedOffsets('connect-sink', 'orders')).toEqual({})

    await worker.put('denied', collector.sinkConfig('orders'))
    const { tasks } = await worker.waitForState('denied', 'FAILED')
    expect(tasks[0]!.trace).toMatch(/GROUP_AUTHORIZATION_FAILED.*connect-denied/)
    await worker.stop()
  })

  test('without the transactional id, a change fails by name, and works with config.storage.fencing=none', async () => {
    // The topics exist, so this also shows that Create is not needed then.
    for (const store of ['configs', 'offsets', 'status'])
      await broker.kafka.createTopic(`plain-${store}`, 1, { 'cleanup.policy': 'compact' })
    const acls = documented('worker', cluster('plain')).filter(
      ({ type, operation }) => type !== 'TRANSACTIONAL_ID' && operation !== 'CREATE',
    )
    await broker.allow('unfenced', acls)
    const properties = { ...over('SASL_PLAINTEXT'), ...login('unfenced'), ...cluster('plain'), ...SHARED }
    const config = (await newCollector()).sourceConfig()

    const fenced = await startWorker(properties)
    const { status, body } = await fenced.api.put('/connectors/idle/config').send(config)
    expect(status).toBe(503)
    expect(body.message).toContain('connect-cluster-plain')
    expect(body.message).toContain('config.storage.fencing=none')
    await fenced.stop()

    const worker = await startWorker({ ...properties, 'config.storage.fencing': 'none' })
    await worker.put('idle', config)
    await worker.waitForState('idle', 'RUNNING')
  })
})
