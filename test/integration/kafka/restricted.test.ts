import { setTimeout as sleep } from 'node:timers/promises'
import kafkajs from 'kafkajs'
import { type ClientOptions, isAccessDenied } from '../../../src/kafka/index.ts'
import { startTestBroker } from '../../support/broker.ts'
import { type Certificates, createCertificates } from '../../support/certificates.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { eventually, freePort } from '../../support/wait.ts'
import { Clients, failure, record, take, valuesOf } from './clients.ts'

/* A broker as strict operators run it: logins, ACLs, no auto-creation, an eager cleaner, and no transaction log. */

const login = { mechanism: 'plain', username: 'guest', password: 'guest-secret' } as const
const SECURITY = 'org.apache.kafka.common.security'

let plain: string
let sasl: string
let tls: string
let certificates: Certificates
let clients: Clients
let kafka: TestKafka

beforeAll(async () => {
  certificates = await createCertificates()
  const [port, controller] = [await freePort(), `127.0.0.1:${await freePort()}`]
  ;[plain, sasl, tls] = [`127.0.0.1:${port}`, `127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`]
  const properties = {
    listeners: `PLAINTEXT://${plain},SASL_PLAINTEXT://${sasl},SSL://${tls},CONTROLLER://${controller}`,
    'controller.quorum.voters': `1@${controller}`,
    'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-512,OAUTHBEARER',
    'listener.name.sasl_plaintext.plain.sasl.jaas.config': `${SECURITY}.plain.PlainLoginModule required user_guest="${login.password}";`,
    'listener.name.sasl_plaintext.scram-sha-512.sasl.jaas.config': `${SECURITY}.scram.ScramLoginModule required;`,
    'listener.name.sasl_plaintext.oauthbearer.sasl.jaas.config': `${SECURITY}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";`,
    'listener.name.sasl_plaintext.plain.connections.max.reauth.ms': '2000',
    'connection.failed.authentication.delay.ms': '0',
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.key': certificates.server.key,
    'ssl.keystore.certificate.chain': certificates.server.cert,
    'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
    'super.users': 'User:ANONYMOUS',
    'auto.create.topics.enable': 'false',
    'transaction.state.log.replication.factor': '3',
    'log.cleaner.backoff.ms': '100',
  }
  await startTestBroker(properties, port)
  clients = new Clients({ brokers: [plain] })
  kafka = new TestKafka(plain)
}, 180_000)

const clusterId = (options: Partial<ClientOptions>) => new Clients(options).admin().clusterId()
const guest = () => new Clients({ brokers: [sasl], sasl: login })

async function allow(
  resourceType: kafkajs.AclResourceTypes,
  resourceName: string,
  operation: kafkajs.AclOperationTypes,
) {
  const rule = { principal: 'User:guest', host: '*', permissionType: kafkajs.AclPermissionTypes.ALLOW }
  const resourcePatternType = kafkajs.ResourcePatternTypes.LITERAL
  await (
    await kafka.admin()
  ).createAcls({ acl: [{ ...rule, resourceType, resourceName, resourcePatternType, operation }] })
}

test.concurrent('a missing topic or partition is refused without holding up the others', async () => {
  const [topic, producer] = [await clients.topic(), clients.producer()]
  const refusals = Promise.all([
    failure(producer.send(record('missing', 'a'))),
    failure(producer.send({ ...record(topic, 'b'), partition: 4 })),
  ])
  expect(await Promise.race([refusals, producer.send(record(topic, 'c'))])).toBe(0)
  expect(await refusals).toEqual([
    'record: Topic "missing" does not exist, and Kafka did not create it',
    `record: Kafka has no topic "${topic}" partition 4`,
  ])
})

test.concurrent('a missing transaction log is named', async () => {
  const writer = clients.writer('any')
  for (const outcome of await Promise.all([writer.claim(), writer.probe()].map(failure)))
    expect(outcome).toMatch(/^config: .*transaction.state.log.replication.factor/)
})

test.concurrent('an absent broker or the wrong security protocol gives one line with the address', async () => {
  const closed = `127.0.0.1:${await freePort()}`
  const attempts = [{ brokers: [closed] }, { brokers: [tls] }, { brokers: [plain], ssl: {} }, { brokers: [sasl] }]
  expect(await Promise.all(attempts.map((options) => failure(clusterId(options))))).toEqual([
    expect.stringMatching(`^retriable: Cannot reach Kafka at ${closed}: .*ECONNREFUSED.*$`),
    expect.stringMatching(`^retriable: Cannot reach Kafka at ${tls}: .*If this listener uses TLS.*$`),
    expect.stringMatching(`^retriable: Cannot reach Kafka at ${plain}: .*If this listener does not use TLS.*$`),
    expect.stringMatching(`^retriable: Cannot reach Kafka at ${sasl}: .*If this listener uses SASL.*$`),
  ])
})

test.concurrent('TLS works with the right CA only', async () => {
  const secure = new Clients({ brokers: [tls], ssl: { ca: certificates.ca.cert } })
  const topic = await secure.topic()
  await secure.produce(topic, ['a'])
  expect(valuesOf(await secure.log(topic).read())).toEqual(['a'])
  expect(await failure(clusterId({ brokers: [tls], ssl: {} }))).toMatch(
    RegExp(`^config: TLS with Kafka at ${tls} failed: .*ssl.truststore.location`),
  )
})

test.concurrent("promise 7: a refused login comes in the broker's words, without the secret", async () => {
  const logins: ClientOptions['sasl'][] = [
    { ...login, password: 'marker' },
    { ...login, mechanism: 'scram-sha-512', password: 'marker' },
    { ...login, mechanism: 'scram-sha-256', password: 'marker' },
    { mechanism: 'oauthbearer', token: async () => ({ value: 'marker' }) },
  ]
  const logged: string[] = []
  const write = (message: string) => void logged.push(message)
  const log = { debug: write, info: write, warn: write, error: write }
  const outcomes = await Promise.all(
    logins.map((attempt) => failure(clusterId({ brokers: [sasl], sasl: attempt, log }))),
  )
  expect(outcomes).toEqual([
    expect.stringMatching(/^config: .*PLAIN login: .*Invalid username or password/),
    expect.stringMatching(/^config: .*SCRAM-SHA-512 login: .*invalid credentials/),
    expect.stringMatching(/^config: .*SCRAM-SHA-256 login: this listener offers .*PLAIN/),
    expect.stringMatching(/^config: .*OAUTHBEARER login: .*invalid_token/),
  ])
  expect([...outcomes, ...logged].join()).not.toContain('marker')
})

test.concurrent('refused access is told apart from a wrong setting', async () => {
  const attempts = [
    clusterId({ brokers: [tls], ssl: {} }),
    clusterId({ brokers: [sasl], sasl: { ...login, password: 'wrong' } }),
    guest().admin().groupOffsets('closed'),
    clients.topic(1, { nonsense: '1' }),
  ]
  expect(await Promise.all(attempts.map((attempt) => attempt.catch(isAccessDenied)))).toEqual([true, true, true, false])
})

test.concurrent('a bearer token logs in', async () => {
  const part = (json: object) => Buffer.from(JSON.stringify(json)).toString('base64url')
  const value = `${part({ alg: 'none' })}.${part({ sub: 'guest', exp: Date.now() / 1000 + 600 })}.`
  const id = await clusterId({ brokers: [sasl], sasl: { mechanism: 'oauthbearer', token: async () => ({ value }) } })
  expect(id).toBe(await clusterId({ brokers: [plain] }))
})

test.concurrent('a missing ACL names its resource', async () => {
  const [hidden, visible] = [await clients.topic(), await clients.topic()]
  await allow(kafkajs.AclResourceTypes.TOPIC, visible, kafkajs.AclOperationTypes.DESCRIBE)
  const user = guest()
  await eventually(() => user.admin().partitionCount(visible))
  expect(await user.admin().topicConfig(visible)).toBeUndefined()
  expect(await failure(user.producer().send(record(hidden, 'a')))).toMatch(
    RegExp(`^config: .*TOPIC_AUTHORIZATION_FAILED.*"${hidden}"`),
  )
  expect(await failure(user.producer().send(record(visible, 'a')))).toMatch(/^config: .*AUTHORIZATION_FAILED/)
  expect(await failure(user.consumer([hidden]).join())).toMatch(RegExp(`^config: .*"${hidden}"`))
  expect(await failure(user.consumer([visible], { group: 'closed' }).join())).toMatch(/^config: .*group "closed"/)
  expect(await failure(user.writer(visible, 'taken').claim())).toMatch(/^config: .*transactional id "taken"/)
  await clients.produce(visible, ['a'])
  expect(await failure(user.log(visible).read())).toMatch(RegExp(`^config: .*"${visible}"`))
})

// A login lasts two seconds.
test.concurrent('with ACLs on one topic and one group, records flow, across a re-authentication too', async () => {
  const [topic, group, user] = [await clients.topic(), uniqueName('group'), guest()]
  const { AclResourceTypes: resources, AclOperationTypes: operations } = kafkajs
  await allow(resources.TOPIC, topic, operations.READ)
  await allow(resources.GROUP, group, operations.READ)
  await allow(resources.TOPIC, topic, operations.WRITE)
  const producer = user.producer()
  await eventually(() => producer.send(record(topic, 'first')))
  const session = await user.consumer([topic], { group }).join()
  await take(session, 1)
  for (const until = Date.now() + 2500; Date.now() < until; await sleep(100)) {
    const offset = await producer.send(record(topic, 'more'))
    expect(await take(session, 1)).toMatchObject([{ offset }])
  }
})

test.concurrent('an empty batch that the cleaner left at the end of a segment is passed', async () => {
  const topic = await clients.topic(1, {
    'cleanup.policy': 'compact',
    'segment.ms': '1',
    'min.cleanable.dirty.ratio': '0',
  })
  // The cleaner keeps the last batch of each producer, even with no record left in it.
  let timestamp = Date.now()
  const send = (value: string, key: string) =>
    clients.producer().send({ ...record(topic, value, key), timestamp: (timestamp += 10) })
  for (const [value, key] of [
    ['a', 'a'],
    ['old', 'b'],
    ['new', 'b'],
    ['c', 'c'],
    ['d', 'd'],
  ] as const)
    await send(value, key)
  await eventually(async () => expect(valuesOf(await clients.log(topic).read())).toEqual(['a', 'new', 'c', 'd']))
  // One batch to a fetch, so that the empty one comes alone, as it does at the end of a segment.
  const session = await clients.consumer([topic], { partitionMaxBytes: 1 }).join()
  expect(await session.next()).toMatchObject({ nextOffset: 1 })
  expect(await session.next()).toMatchObject({ records: [], nextOffset: 2 })
  expect(valuesOf(await take(session, 3))).toEqual(['new', 'c', 'd'])
})
