import { isClientKey, isSecretClientKey, planClient, prefixedClientKey } from '../../../src/config/clients/index.ts'

const base = { 'bootstrap.servers': 'a:1, SASL_SSL://b:2,[::1]:3' }
const brokers = ['a:1', 'b:2', '[::1]:3']
const jaas = (user: string) => `a.PlainLoginModule required username="${user}" password="${user}-secret";`
const login = (prefix: string, user: string) => ({
  [`${prefix}security.protocol`]: 'sasl_plaintext',
  [`${prefix}sasl.mechanism`]: 'PLAIN',
  [`${prefix}sasl.jaas.config`]: jaas(user),
})
const secured = { ...base, ...login('', 'worker') }
const sharing = { ...secured, 'task.clients.share.security': 'true' }

describe('layers', () => {
  test('promise 7: sasl.username and sasl.password need no escapes, and stay with the brokers they are for', async () => {
    const password = String.raw`a"b\n; c`
    const { 'sasl.jaas.config': _, ...rest } = sharing as Record<string, string>
    const worker = { ...rest, 'sasl.username': 'worker\n', 'sasl.password': password }
    expect(await planClient('producer', worker)).toMatchObject({
      options: { sasl: { username: 'worker', password } },
      secrets: expect.arrayContaining([password]),
      problems: [],
    })
    const own = await planClient('producer', worker, login('producer.override.', 'own'))
    const elsewhere = await planClient('producer', worker, { 'producer.override.bootstrap.servers': 'other:1' })
    expect([own.options.sasl, elsewhere.options.sasl]).toMatchObject([{ username: 'own' }, undefined])
  })

  test("holds only what is set, and Connect's defaults", async () => {
    const worker = { ...base, 'group.id': 'cluster', 'client.id': 'w', 'session.timeout.ms': '1' }
    expect((await planClient('worker', worker)).options).toStrictEqual({ brokers, clientId: 'w' })
    expect((await planClient('producer', worker)).options).toStrictEqual({ brokers })
    expect((await planClient('consumer', worker)).options).toStrictEqual({
      brokers,
      offsetReset: 'earliest',
      readCommitted: false,
    })
  })

  test("lays a connector's overrides over the worker's prefixed settings", async () => {
    const worker = { ...base, 'consumer.auto.offset.reset': 'none', 'consumer.isolation.level': 'READ_COMMITTED ' }
    const connector = {
      'consumer.override.auto.offset.reset': 'latest',
      'consumer.override.group.id': 'mine',
      'consumer.override.max.poll.interval.ms': '10000',
      'producer.override.compression.type': 'zstd',
      'producer.override.max.request.size': '5000',
    }
    expect(await planClient('consumer', worker, connector)).toEqual({
      options: { brokers, offsetReset: 'latest', readCommitted: true, group: 'mine', rebalanceTimeoutMs: 10_000 },
      problems: [],
      secrets: [],
    })
    const { options } = await planClient('producer', worker, connector)
    expect(options).toEqual({ brokers, compression: 'zstd', maxRequestBytes: 5000 })
  })

  test.each([
    ['All', []],
    ['none', ['sasl.mechanism', 'linger.ms']],
    ['org.apache.kafka.connect.connector.policy.PrincipalConnectorClientConfigOverridePolicy', ['linger.ms']],
    ['Allowlist', ['sasl.mechanism']],
  ])('the policy %s refuses %j', async (policy, refused) => {
    const worker = {
      ...base,
      'connector.client.config.override.policy': policy,
      'connector.client.config.override.allowlist': 'linger.ms',
    }
    const connector = { 'producer.override.sasl.mechanism': 'PLAIN', 'producer.override.linger.ms': '1' }
    const { problems } = await planClient('producer', worker, connector)
    expect(problems.map(({ key }) => key)).toEqual(refused.map((key) => `producer.override.${key}`))
  })
})

describe("the worker's credentials", () => {
  test.each(['worker', 'admin'] as const)('reach the %s client', async (role) => {
    const { options, secrets, hint } = await planClient(role, secured)
    expect(options.sasl).toEqual({ mechanism: 'plain', username: 'worker', password: 'worker-secret' })
    expect(secrets).toEqual([jaas('worker'), 'worker-secret'])
    expect(hint).toBeUndefined()
  })

  test.each(['producer', 'consumer'] as const)('reach a %s only when shared', async (role) => {
    const apart = await planClient(role, secured, {})
    expect(apart.options.sasl).toBeUndefined()
    expect(apart.hint).toMatch(new RegExp(`${role}.security.protocol.*task.clients.share.security=true`))
    const shared = await planClient(role, sharing, {})
    expect([shared.options.sasl, shared.hint]).toEqual([expect.objectContaining({ username: 'worker' }), undefined])
  })

  test.each(['admin', 'producer', 'consumer'] as const)(
    "never go to a connector's own brokers by a %s",
    async (role) => {
      const worker = { ...sharing, ...login(`${role}.`, 'tasks') }
      const elsewhere = { [`${role}.override.bootstrap.servers`]: 'a:1,other:9' }
      const refused = await planClient(role, worker, elsewhere)
      expect(refused.options.sasl).toBeUndefined()
      expect(refused.problems).toEqual([
        {
          key: `${role}.override.sasl.jaas.config`,
          message: expect.stringContaining('credentials are not sent there'),
        },
      ])
      const own = await planClient(role, worker, { ...elsewhere, ...login(`${role}.override.`, 'own') })
      expect(own).toMatchObject({ options: { sasl: { username: 'own' } }, problems: [] })
    },
  )

  test('may be left to each connector', async () => {
    const worker = { ...base, 'consumer.security.protocol': 'SASL_PLAINTEXT', 'consumer.sasl.mechanism': 'PLAIN' }
    expect((await planClient('consumer', worker)).problems).toMatchObject([{ warning: true }])
    const { problems, missing } = await planClient('consumer', worker, {})
    expect(missing).toBe(problems[0])
    expect(problems).toEqual([
      { key: 'consumer.override.sasl.jaas.config', message: expect.stringContaining('is missing') },
    ])
  })
})

describe('a setting', () => {
  test.each([
    ['consumer', 'enable.auto.commit', 'TRUE'],
    ['consumer', 'interceptor.classes', 'com.example.Audit'],
    ['consumer', 'value.deserializer', 'com.example.Avro'],
    ['consumer', 'auto.offset.reset', 'by_duration:P1D'],
    ['consumer', 'bootstrap.servers', 'no-port'],
    ['producer', 'partitioner.class', 'org.apache.kafka.clients.producer.RoundRobinPartitioner'],
    ['producer', 'transactional.id', 'mine'],
    ['producer', 'linger.ms', 'soon'],
    ['producer', 'sasl.mechanism', 'GSSAPI'],
    ['producer', 'sasl.client.callback.handler.class', 'com.example.Iam'],
    ['admin', 'sasl.jaas.config', 'a.Krb5LoginModule required password="hunter2";'],
    ['admin', 'sasl.jaas.config', 'a.PlainLoginModule required password="hunter2";'],
    ['admin', 'sasl.jaas.config', 'a.ScramLoginModule required username=a password=hunter2 tokenauth=true;'],
    ['admin', 'sasl.jaas.config', 'hunter2'],
  ] as const)('%s %s=%s is refused by its full name', async (role, bare, value) => {
    const key = `${role}.override.${bare}`
    const { problems } = await planClient(role, sharing, { [key]: value })
    expect(problems).toEqual([{ key, message: expect.stringContaining(key) }])
    expect(problems[0]!.message).not.toContain('hunter2')
  })

  test.each([
    ['acks', '1', 'has no effect'],
    ['compresion.type', 'lz4', 'Did you mean producer.compression.type?'],
    ['__proto__', 'x', 'has no effect'],
    ['sasl.jaas.config', jaas('a'), 'producer.security.protocol is PLAINTEXT'],
  ])('%s gets one warning', async (bare, value, message) => {
    const key = `producer.${bare}`
    const { problems } = await planClient('producer', { ...base, [key]: value })
    expect(problems).toEqual([{ key, message: expect.stringContaining(message), warning: true }])
  })

  test('passes when it is harmless', async () => {
    const { problems } = await planClient('producer', {
      ...base,
      'producer.acks': 'all',
      'producer.retry.backoff.ms': '500',
      'producer.buffer.memory': '1',
      'producer.interceptor.classes': '',
      'producer.key.serializer': 'org.apache.kafka.common.serialization.ByteArraySerializer',
    })
    expect(problems).toEqual([])
  })

  test('is classed by its key', () => {
    expect(['ssl.x', 'retry.backoff.ms', 'task.clients.share.security'].every(isClientKey)).toBe(true)
    expect(['group.id', 'max.poll.records', 'constructor'].some(isClientKey)).toBe(false)
    const secret = ['ssl.key.password', 'admin.override.sasl.jaas.config', 'listeners.https.ssl.keystore.key']
    expect([...secret, 'sasl.oauthbearer.client.credentials.client.secret'].every(isSecretClientKey)).toBe(true)
    expect(isSecretClientKey('ssl.keystore.location')).toBe(false)
  })

  test.each([
    ['max.poll.interval.ms', 'connector', 'consumer.override.max.poll.interval.ms'],
    ['producer.acks', 'connector', 'producer.override.acks'],
    ['compression.type', 'worker', 'producer.compression.type'],
    ['topics', 'connector', undefined],
  ] as const)('%s in a %s config was meant as %s', (key, where, meant) => {
    expect(prefixedClientKey(key, where)).toBe(meant)
  })
})
