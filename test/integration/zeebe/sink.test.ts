import type { Message as KafkaMessage } from 'kafkajs'
import { createCertificates } from '../../support/certificates.ts'
import { onCleanUp } from '../../support/cleanup.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { eventually } from '../../support/wait.ts'
import { type TestWorker, startWorker } from '../../support/worker.ts'
import { type StandInOptions, type ZeebeStandIn, startZeebeStandIn } from '../../support/zeebe/stand-in.ts'
import { openZeebeTarget } from '../../support/zeebe/target.ts'
import { startTokenServer } from '../../support/zeebe/token-server.ts'

const CLASS = 'io.zeebe.kafka.connect.ZeebeSinkConnector'
const STRING = 'org.apache.kafka.connect.storage.StringConverter'
const BYTES = 'org.apache.kafka.connect.converters.ByteArrayConverter'
const JSON_CONVERTER = 'org.apache.kafka.connect.json.JsonConverter'
const PLAIN_JSON = { 'value.converter': JSON_CONVERTER, 'value.converter.schemas.enable': false }
const REASON = '__connect.errors.exception.message'

type Config = Record<string, unknown>
type Records = (KafkaMessage | string)[]

const kafka = new TestKafka()
let worker: TestWorker
beforeAll(async () => (worker = await startWorker()))

async function gateway(options?: StandInOptions) {
  const zeebe = await startZeebeStandIn(options)
  onCleanUp(() => zeebe.close())
  return zeebe
}

/** Fills a new topic and starts a sink of the same name on it. */
async function startSink(
  target: { config: Config },
  records: Records,
  config: Config = {},
  { partitions = 1, on = worker } = {},
) {
  const name = await kafka.createTopic(uniqueName('scans'), partitions)
  await kafka.produce(name, records)
  const letters = `${name}-dead`
  const deadLetters = config['errors.tolerance'] === 'all' && {
    'errors.deadletterqueue.topic.name': letters,
    'errors.deadletterqueue.context.headers.enable': true,
  }
  await on.put(name, { 'connector.class': CLASS, topics: name, ...target.config, ...deadLetters, ...config })
  const committed = async () =>
    Object.values(await kafka.committedOffsets(`connect-${name}`, name)).reduce((sum, offset) => sum + offset, 0)
  return {
    name,
    committed,
    finished: () => eventually(async () => expect(await committed()).toBe(records.length), 50_000),
    deadLetters: () => kafka.readTopic(letters),
    trace: async () => (await on.status(name)).tasks[0]?.trace,
    async metric(metric: string) {
      const lines = (await on.metrics()).split('\n')
      return Number(
        lines
          .find((line) => line.startsWith(`${metric}{`) && line.includes(`"${name}"`))
          ?.split(' ')
          .at(-1),
      )
    },
  }
}

const scan = (members: object = {}) => JSON.stringify({ messageName: 'Scanned', correlationKey: 'p-7', ...members })

/** Records numbered from 0 that take turns among the keys. */
const numbered = (count: number, keys: number): KafkaMessage[] =>
  Array.from({ length: count }, (_, n) => {
    const key = `p-${n % keys}`
    return { key, value: scan({ correlationKey: key, variables: { n } }) }
  })

/** Each key's numbers in the order in which they came. */
function byKey(messages: { correlationKey: string; variables: unknown }[]) {
  const numbers: Record<string, number[]> = {}
  for (const { correlationKey, variables } of messages) {
    ;(numbers[correlationKey] ??= []).push((typeof variables === 'string' ? JSON.parse(variables) : variables).n)
  }
  return numbers
}

const expectEachOnceInOrder = (zeebe: ZeebeStandIn, records: KafkaMessage[]) =>
  expect(byKey(zeebe.messages)).toEqual(byKey(records.map(({ value }) => JSON.parse(value as string))))

describe('messages', () => {
  test.concurrent('a message reaches a waiting process, and Zeebe knows it by its position', async () => {
    const target = await openZeebeTarget()
    onCleanUp(() => target.close())
    const messageName = uniqueName('Scanned')
    const sink = await startSink(target, [scan({ messageName, timeToLive: 'PT2M', variables: { bay: 'north' } })])
    expect(await target.receive(messageName, 'p-7')).toEqual({ bay: 'north' })
    expect(await target.isBuffered({ name: messageName, correlationKey: 'p-7', messageId: `${sink.name}:0:0` })).toBe(
      true,
    )
  })

  const variables = '{"id":12345678901234567890,"rate":0.1234567890123456789012,"ten":10.0,"to":"Zoë"}'
  const json = `{"messageName":"Scanned","correlationKey":9007199254740993,"timeToLive":"5000","variables":${variables}}`
  test.concurrent.each([
    ['no converter', {}],
    ['StringConverter', { 'value.converter': STRING }],
    ['ByteArrayConverter', { 'value.converter': BYTES }],
    ['JsonConverter', PLAIN_JSON],
  ])('promise 6: %s gives the same messages, digit for digit', async (_, converter) => {
    const zeebe = await gateway()
    const sink = await startSink(zeebe, [json, `\ufeff${json}\r\n`, JSON.stringify(json)], converter)
    await sink.finished()
    const message = { name: 'Scanned', correlationKey: '9007199254740993', timeToLive: 5000, variables }
    expect(zeebe.messages).toMatchObject(
      [0, 1, 2].map((offset) => ({ ...message, messageId: `${sink.name}:0:${offset}` })),
    )
  })

  test.concurrent('a value with a schema gives the message that its payload would', async () => {
    const zeebe = await gateway()
    const payload = { messageName: 'Scanned', correlationKey: 7, at: 1_745_400_600_000 }
    const fields = [
      { field: 'messageName', type: 'string' },
      { field: 'correlationKey', type: 'int32' },
      { field: 'at', type: 'int64', name: 'org.apache.kafka.connect.data.Timestamp', version: 1 },
    ]
    const value = JSON.stringify({ schema: { type: 'struct', fields }, payload })
    await (await startSink(zeebe, [value], { 'value.converter': JSON_CONVERTER })).finished()
    expect(zeebe.messages).toMatchObject([{ correlationKey: '7', variables: JSON.stringify(payload) }])
  })

  test.concurrent("a config written for the Java connector's StringConverter example works", async () => {
    const zeebe = await gateway()
    const sink = await startSink({ config: {} }, ['{"eventType": "Paid", "orderId": 41, "amount": 250, "card": "x"}'], {
      'key.converter': STRING,
      'value.converter': STRING,
      '__zeebe.client.gateway.address': zeebe.address,
      'zeebe.client.broker.contactPoint': zeebe.address,
      'zeebe.client.requestTimeout': '10000',
      'zeebe.client.security.plaintext': true,
      'message.path.messageName': '$.eventType',
      'message.path.correlationKey': '$.orderId',
      'message.path.variables': "$.['amount', 'orderId']",
    })
    await sink.finished()
    expect(zeebe.messages).toMatchObject([
      { name: 'Paid', correlationKey: '41', variables: '{"amount":250,"orderId":41}', timeToLive: 3_600_000 },
    ])
  })

  test.concurrent('a job from the source comes back as a message', async () => {
    const zeebe = await gateway()
    const topic = await kafka.createTopic()
    const shared = {
      ...zeebe.config,
      ...PLAIN_JSON,
      'key.converter': JSON_CONVERTER,
      'key.converter.schemas.enable': false,
    }
    await worker.put(uniqueName('ping'), { ...shared, 'connector.class': 'ZeebeSourceConnector', 'job.types': 'ping' })
    await worker.put(uniqueName('pong'), {
      ...shared,
      'connector.class': 'ZeebeSinkConnector',
      topics: topic,
      'message.path.messageName': '$.variablesAsMap.name',
      'message.path.correlationKey': '$.variablesAsMap.key',
      'message.path.variables': '$.variablesAsMap.payload',
      'message.path.timeToLive': '$.variablesAsMap.ttl',
    })
    zeebe.createJob({
      type: 'ping',
      headers: { 'kafka-topic': topic },
      variables: '{"name":"pong","key":1,"payload":{"n":2},"ttl":9000}',
    })
    await eventually(() =>
      expect(zeebe.messages).toMatchObject([
        { name: 'pong', correlationKey: '1', variables: '{"n":2}', timeToLive: 9000 },
      ]),
    )
  })

  test.concurrent('parts come from the key, headers and constants, and the id ignores a router', async () => {
    const zeebe = await gateway()
    const keys = ['007', '1.50', '2025-06-03', '12345678.5']
    const records = keys.map((order) => ({ key: '{"ttl":"P1D"}', value: 'not JSON', headers: { order } }))
    const sink = await startSink(zeebe, records, {
      'value.converter': BYTES,
      transforms: 'route',
      'transforms.route.type': 'org.apache.kafka.connect.transforms.RegexRouter',
      'transforms.route.regex': '.*',
      'transforms.route.replacement': 'Routed',
      'message.path.messageName': 'record:topic',
      'message.path.correlationKey': 'header:order',
      'message.path.timeToLive': 'record:key.ttl',
      'message.path.variables': 'const:{"from":"kafka"}',
    })
    await sink.finished()
    const message = { name: 'Routed', timeToLive: 86_400_000, variables: '{"from":"kafka"}' }
    expect(zeebe.messages.toSorted((a, b) => a.messageId.localeCompare(b.messageId))).toMatchObject(
      keys.map((correlationKey, offset) => ({ ...message, correlationKey, messageId: `${sink.name}:0:${offset}` })),
    )
  })

  test.concurrent('repeats of an event id and tombstones are passed and counted', async () => {
    const zeebe = await gateway()
    const records = [scan({ id: 'e-1' }), { value: null }, scan({ id: 'e-1' }), scan({ id: 'e-2' })]
    const sink = await startSink(zeebe, records, { 'message.path.messageId': '$.id' })
    await sink.finished()
    expect(zeebe.messages.map(({ messageId }) => messageId)).toEqual(['e-1', 'e-2'])
    expect(await sink.metric('millrace_zeebe_duplicate_messages_total')).toBe(1)
    expect(await sink.metric('millrace_task_records_ignored_total')).toBe(1)
  })

  test.concurrent('a CloudEvent without data is published, and a tombstone is not', async () => {
    const zeebe = await gateway()
    const event = { specversion: '1.0', id: 'e-1', source: '/dock', type: 'Opened' }
    const records = [
      { key: 'p-7', value: JSON.stringify(event) },
      { key: 'p-7', value: null },
    ]
    const config = {
      'event.reader': 'cloudevents',
      'message.path.messageName': 'header:ce_type',
      'message.path.correlationKey': 'record:key',
    }
    await (await startSink(zeebe, records, config)).finished()
    expect(zeebe.messages).toMatchObject([{ name: 'Opened', correlationKey: 'p-7', timeToLive: 3_600_000 }])
  })

  test.concurrent.each([
    ['TLS with a private CA', false, /zeebe\.client\.security\.certpath/],
    ['mutual TLS', true, /client certificate/],
  ])('%s: the task names what it lacks, and delivers once it has it', async (_, mutual, lack) => {
    const { ca, server, client } = await createCertificates()
    const zeebe = await gateway({ tls: { ...server, clientCa: mutual ? ca.cert : undefined } })
    const trust = { 'zeebe.client.security.certpath': ca.certFile }
    const identity = {
      'zeebe.client.security.clientCert': client.certFile,
      'zeebe.client.security.clientKey': client.key,
    }
    const sink = await startSink(zeebe, [scan()], { 'errors.tolerance': 'all', ...(mutual && trust) })
    await eventually(async () => expect(await sink.trace()).toMatch(lack))
    expect(await sink.committed()).toBe(0)

    const { body: config } = await worker.api.get(`/connectors/${sink.name}/config`)
    const { text } = await worker.put(sink.name, { ...config, ...trust, ...(mutual && identity) })
    await sink.finished()
    expect([zeebe.messages.length, await sink.deadLetters()]).toEqual([1, []])
    expect(text + worker.logs()).not.toContain('PRIVATE KEY')
  })

  test.concurrent('OAuth and a tenant reach the gateway, and a revoked token is replaced', async () => {
    const tokens = await startTokenServer()
    onCleanUp(() => tokens.close())
    const zeebe = await gateway({
      tenants: ['east'],
      authorize: tokens.authorize,
      onMessage: () => tokens.requests.length === 1 && tokens.revokeAll(),
    })
    await (await startSink(zeebe, [scan(), scan()], { ...tokens.config, 'zeebe.client.tenantId': 'east' })).finished()
    expect(zeebe.messages).toMatchObject([{ tenantId: 'east' }, { tenantId: 'east' }])
    expect(tokens.requests).toHaveLength(2)
  })
})

describe('bad records and configs', () => {
  test.concurrent('promise 2: each bad record becomes a dead letter with its bytes and a reason', async () => {
    const zeebe = await gateway({ maxMessageBytes: 10_000 })
    zeebe.inject('PublishMessage', {
      code: 'INVALID_ARGUMENT',
      message: 'no such thing',
      when: ({ name }) => name === 'Odd',
    })
    const parcel = { id: 'p-7' }
    const bad = [
      ['', /JSON|empty|zero/],
      [scan({ parcel: {} }), /message\.path\.correlationKey \(\$\.parcel\.id\): found nothing/],
      [scan({ parcel: { id: null } }), /message\.path\.correlationKey .*found null/],
      [scan({ parcel: { id: { depot: 'east', lane: 3 } } }), /message\.path\.correlationKey .*found an object/],
      [scan({ parcel, variables: [4, 5] }), /message\.path\.variables .*found an array/],
      [scan({ parcel, messageName: 'Odd' }), /INVALID_ARGUMENT: no such thing/],
      [scan({ parcel, text: 'x'.repeat(20_000) }), /larger than max/],
    ] as const
    const good = scan({ parcel })
    const sink = await startSink(zeebe, [good, ...bad.map(([value]) => value), good], {
      'errors.tolerance': 'all',
      'message.path.correlationKey': '$.parcel.id',
    })
    await sink.finished()

    expect(zeebe.messages.map(({ variables }) => variables)).toEqual([good, good])
    expect(zeebe.calls('PublishMessage').map(({ request }) => request.name)).toEqual(['Scanned', 'Odd', 'Scanned'])
    expect((await sink.deadLetters()).map(({ value, headers }) => [String(value), headers[REASON]])).toEqual(
      bad.map(([value, reason], at) => [
        value,
        expect.stringMatching(new RegExp(`topic ${sink.name}, partition 0, offset ${at + 1}: .*(?:${reason.source})`)),
      ]),
    )
  })

  test.concurrent('promise 2: without tolerance a bad record fails the task, and is not committed', async () => {
    const zeebe = await gateway()
    const sink = await startSink(zeebe, [scan(), '', scan()])
    await worker.waitForState(sink.name, 'FAILED')
    expect(await sink.trace()).toContain(`topic ${sink.name}, partition 0, offset 1`)
    expect(await sink.committed()).toBeLessThanOrEqual(1)
    expect(zeebe.messages.map(({ messageId }) => messageId)).not.toContain(`${sink.name}:0:2`)
  })

  test.concurrent('a wrong tenant fails the task, and makes no dead letter', async () => {
    const sink = await startSink(await gateway(), [scan()], {
      'errors.tolerance': 'all',
      'zeebe.client.tenantId': 'east',
    })
    await eventually(async () => expect(await sink.trace()).toContain('multi-tenancy is disabled'))
    expect([await sink.committed(), await sink.deadLetters()]).toEqual([0, []])
  })

  test.concurrent.each([
    ['message.path.correlationKey', '$.parcel[', 'Expected a quoted name'],
    ['message.path.variables', '$.l[0:4:2]', 'cannot have a step'],
    ['message.path.timeToLive', 'const:soon', 'ISO 8601'],
  ])('%s=%s is refused with 400', async (key, value, reason) => {
    const config = { 'connector.class': CLASS, topics: 'unused', ...(await gateway()).config, [key]: value }
    const { status, body } = await worker.api.put(`/connectors/${uniqueName()}/config`).send(config)
    expect([status, body.message]).toEqual([400, expect.stringMatching(new RegExp(`${key}.*${reason}`))])
  })

  test.concurrent('a misspelt key gets a warning with the likely one', async () => {
    await (await startSink(await gateway(), [scan()], { 'message.path.corelationKey': '$.id' })).finished()
    expect(worker.logs()).toContain('Did you mean message.path.correlationKey?')
  })
})

describe('order and faults', () => {
  test.concurrent('promise 4: five keys stay in order, and go at the same time', async () => {
    const zeebe = await gateway({ latencyMs: 2 })
    const records = numbered(1000, 5)
    await (await startSink(zeebe, records, { 'tasks.max': 2 }, { partitions: 3 })).finished()
    expectEachOnceInOrder(zeebe, records)
    expect(zeebe.peakInFlight).toBeGreaterThan(1)
    expect(zeebe.peakInFlight).toBeLessThanOrEqual(5)
  })

  test.concurrent.each([
    [{}, 500],
    [{ 'message.max.in.flight': 7 }, 7],
  ])('under %j, %d messages are in flight', async (config, most) => {
    const zeebe = await gateway()
    const release = zeebe.inject('PublishMessage', { delayMs: Infinity })
    const sink = await startSink(zeebe, numbered(600, 600), config)
    await eventually(() => expect(zeebe.peakInFlight).toBe(most))
    release()
    await sink.finished()
    expect([zeebe.peakInFlight, zeebe.messages.length]).toEqual([most, 600])
  })

  test.concurrent('promise 4: under push-back the sink slows down, keeps order and makes no dead letter', async () => {
    const zeebe = await gateway()
    const relent = zeebe.inject('PublishMessage', { code: 'RESOURCE_EXHAUSTED', message: 'partition 1 is busy' })
    const records = numbered(4000, 50)
    const sink = await startSink(zeebe, records, { 'errors.tolerance': 'all' })
    await eventually(async () => expect(await sink.trace()).toContain('RESOURCE_EXHAUSTED: partition 1 is busy'))
    expect(await sink.committed()).toBe(0)
    expect(zeebe.calls('PublishMessage').length).toBeLessThan(150)

    let calls = 0
    zeebe.inject('PublishMessage', { code: 'RESOURCE_EXHAUSTED', when: () => ++calls % 211 === 0 })
    relent()
    await sink.finished()
    expectEachOnceInOrder(zeebe, records)
    expect(await sink.deadLetters()).toEqual([])
  })

  test.concurrent('a call whose answer is lost ends at its deadline, and its repeat is spotted', async () => {
    const zeebe = await gateway()
    zeebe.inject('PublishMessage', { delayMs: Infinity, afterEffect: true, times: 1 })
    const records = numbered(3, 1)
    const sink = await startSink(zeebe, records, { 'zeebe.client.requestTimeout': 1000 })
    await sink.finished()
    expectEachOnceInOrder(zeebe, records)
    expect(await sink.metric('millrace_zeebe_duplicate_messages_total')).toBeGreaterThanOrEqual(1)
  })

  test.concurrent('promise 9: while the gateway is away the task says so, obeys, and commits nothing', async () => {
    const zeebe = await gateway()
    zeebe.stopListening()
    const sink = await startSink(zeebe, [scan()])
    const cause = new RegExp(`${zeebe.address}.*ECONNREFUSED`)
    await eventually(async () => expect(await sink.trace()).toMatch(cause))
    expect(worker.logs()).toMatch(cause)
    expect(await sink.metric('millrace_task_stalled_seconds')).toBeGreaterThan(0)
    for (const [action, state] of [
      ['pause', 'PAUSED'],
      ['stop', 'STOPPED'],
    ] as const) {
      await worker.api.put(`/connectors/${sink.name}/${action}`)
      await worker.waitForState(sink.name, state)
    }
    expect(await sink.committed()).toBe(0)

    await worker.api.put(`/connectors/${sink.name}/resume`)
    await eventually(async () => expect(await sink.trace()).toMatch(cause))
    await zeebe.listen()
    await sink.finished()
    expect(zeebe.messages).toHaveLength(1)
  })

  test.concurrent('deleting a connector cancels a call that hangs', async () => {
    const zeebe = await gateway()
    zeebe.inject('PublishMessage', { delayMs: Infinity })
    const sink = await startSink(zeebe, [scan()], { 'zeebe.client.requestTimeout': 600_000 })
    await eventually(() => expect(zeebe.peakInFlight).toBe(1))
    await worker.api.delete(`/connectors/${sink.name}`).expect(204)
    const admin = await kafka.admin()
    await eventually(async () =>
      expect((await admin.describeGroups([`connect-${sink.name}`])).groups[0]!.members).toEqual([]),
    )
    expect(await sink.committed()).toBe(0)
  })

  test.concurrent('a rate limit spreads the calls', async () => {
    const zeebe = await gateway()
    await (await startSink(zeebe, numbered(60, 60), { 'rate.limit.per.second': 20 })).finished()
    const times = zeebe.calls('PublishMessage').map(({ at }) => at)
    expect(times.at(-1)! - times[0]!).toBeGreaterThan(1000)
  })

  test.concurrent(
    'promises 2, 4 and 5: after SIGKILL in mid-stream every message is there once, in order',
    async () => {
      const doomed = await startWorker()
      const zeebe = await gateway()
      // From here on Zeebe stores messages, but the worker never hears of it.
      const answer = zeebe.inject('PublishMessage', {
        delayMs: Infinity,
        afterEffect: true,
        when: () => zeebe.messages.length >= 1000,
      })
      const records = numbered(3000, 20)
      const sink = await startSink(zeebe, records, {}, { partitions: 3, on: doomed })
      await eventually(() => expect(zeebe.messages.length).toBeGreaterThan(1000))
      doomed.child.kill('SIGKILL')
      await eventually(() => expect(doomed.child.signalCode).toBe('SIGKILL'))
      expect(await sink.committed()).toBeLessThanOrEqual(1000)
      answer()

      await startWorker(doomed.properties)
      await sink.finished()
      expectEachOnceInOrder(zeebe, records)
      expect(await sink.metric('millrace_zeebe_duplicate_messages_total')).toBeGreaterThan(0)
    },
  )
})
