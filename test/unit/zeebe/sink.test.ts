import fc from 'fast-check'
import { Decimal, Logical, type Schema, type SinkRecord, errorKind, parseJson } from '../../../src/api/index.ts'
import { durationMs } from '../../../src/connectors/zeebe/sink/duration.ts'
import zeebeSink from '../../../src/connectors/zeebe/sink/index.ts'
import type { Message } from '../../../src/connectors/zeebe/sink/message.ts'
import { openPlugin, pluginProblems, sinkRecord } from '../../support/plugin.ts'
import { type ZeebeStandIn, startZeebeStandIn } from '../../support/zeebe/stand-in.ts'

const HOUR = 3_600_000
const SCANNED = { messageName: 'Scanned', correlationKey: 'p-7' }

let zeebe: ZeebeStandIn
beforeAll(async () => (zeebe = await startZeebeStandIn({ maxMessageBytes: 10_000 })))
afterEach(() => zeebe.liftFaults())
afterAll(() => zeebe.close())

const paths = (parts: Record<string, string>) =>
  Object.fromEntries(Object.entries(parts).map(([part, path]) => [`message.path.${part}`, path]))

async function map(record: Partial<SinkRecord>, config: Record<string, string> = {}) {
  const sink = await openPlugin(zeebeSink, { ...zeebe.config, ...config })
  return sink.prepare(sinkRecord(record)) as Message | undefined
}

const kindAndMessage = (error: Error) => [errorKind(error), error.message]

describe('mapping', () => {
  test('takes each part from the member of its name, and the id from where the record was first read', async () => {
    const value = { ...SCANNED, timeToLive: 5000, variables: { bay: 'north' } }
    expect(await map({ value, topic: 'routed', origin: { topic: 'scans', partition: 2, offset: 12 } })).toEqual({
      key: 'p-7',
      name: 'Scanned',
      correlationKey: 'p-7',
      messageId: 'scans:2:12',
      timeToLive: 5000,
      variables: '{"bay":"north"}',
    })
  })

  const json =
    '{"messageName":"Größe","correlationKey":12345678901234567890,"variables":{"n":0.1234567890123456789012,"__proto__":10.0}}'
  test.each([
    ['parsed JSON', parseJson(json)],
    ['text', json],
    ['text with a byte-order mark and a line end', `\ufeff${json}\r\n`],
    ['bytes', Buffer.from(json)],
    ['JSON within a JSON string', JSON.stringify(json)],
  ])('promise 6: %s gives the same message with the same digits', async (_, value) => {
    expect(await map({ value })).toMatchObject({
      name: 'Größe',
      correlationKey: '12345678901234567890',
      variables: '{"n":0.1234567890123456789012,"__proto__":10.0}',
    })
  })

  test('a value with a schema gives what JsonConverter would write, but decimals stay numbers', async () => {
    const at = new Date('2025-04-23T09:30:00Z')
    const timestamp: Schema = { type: 'int64', name: Logical.timestamp }
    const fields: [string, Schema][] = [
      ['day', { type: 'int32', name: Logical.date }],
      ['list', { type: 'array', items: timestamp }],
      ['map', { type: 'map', keys: { type: 'string' }, values: timestamp }],
      ['weight', { type: 'float64' }],
      ['price', { type: 'bytes', name: Logical.decimal }],
      ['raw', { type: 'bytes' }],
    ]
    const valueSchema: Schema = { type: 'struct', fields: fields.map(([name, schema]) => ({ name, schema })) }
    const value = {
      day: new Date('2025-04-23'),
      list: [at],
      map: { at },
      weight: 6,
      price: new Decimal('12.50'),
      raw: Buffer.from('hi'),
    }
    expect(
      await map({ value, valueSchema }, paths({ messageName: 'const:m', correlationKey: 'weight' })),
    ).toMatchObject({
      correlationKey: '6.0',
      variables:
        '{"day":20201,"list":[1745400600000],"map":{"at":1745400600000},"weight":6.0,"price":12.50,"raw":"aGk="}',
    })
  })

  test.each([null, 'null'])('skips the tombstone %j', async (value) => {
    expect(await map({ value })).toBeUndefined()
  })

  test('takes parts from constants, the key, headers, the topic and the timestamp', async () => {
    const headers = [
      { key: 'ttl', value: 'PT2M' },
      { key: 'data', value: Buffer.from('{"a":1}') },
    ]
    const config = paths({
      messageName: 'record:topic',
      correlationKey: 'record:key.id',
      messageId: 'record:timestamp',
      timeToLive: 'header:ttl',
      variables: 'header:data',
    })
    expect(await map({ topic: 'scans', key: '{"id":7}', value: 'not JSON', headers }, config)).toMatchObject({
      name: 'scans',
      correlationKey: '7',
      messageId: '1700000000000',
      timeToLive: 120_000,
      variables: '{"a":1}',
    })
  })

  test('a filter stands for its one match', async () => {
    const value = {
      ...SCANNED,
      ids: [
        { type: 'order', id: 'o-1' },
        { type: 'parcel', id: 'p-1' },
      ],
    }
    expect(await map({ value }, paths({ correlationKey: "$.ids[?(@.type == 'order')].id" }))).toMatchObject({
      correlationKey: 'o-1',
    })
  })

  test('messages with an empty correlation key do not wait for each other', async () => {
    expect(await map({ value: SCANNED }, paths({ correlationKey: 'const:' }))).toMatchObject({
      correlationKey: '',
      key: undefined,
    })
  })

  test.each([
    ['a missing path', {}, {}, JSON.stringify(SCANNED)],
    ['null', { variables: null }, {}, undefined],
    ['JSON text', { variables: '{"a": 1}' }, {}, '{"a":1}'],
    ['a blank setting', { variables: { a: 1 } }, { variables: ' ' }, undefined],
    ['a missing header', {}, { variables: 'header:data' }, undefined],
    ['a filter without a match', { l: [{}] }, { variables: '$.l[?(@.public)]' }, undefined],
    ['several members', { a: 1, b: 2 }, { variables: "$.['a', 'c']" }, '{"a":1}'],
  ])('variables from %s', async (_, members, config, variables) => {
    expect(await map({ value: { ...SCANNED, ...members } }, paths(config))).toMatchObject({ variables })
  })

  test.each([
    [{}, {}, HOUR],
    [{ timeToLive: null }, {}, HOUR],
    [{ timeToLive: ' ' }, {}, HOUR],
    [{ timeToLive: 0 }, {}, 0],
    [{ timeToLive: 5 }, { 'message.path.timeToLive': '' }, HOUR],
    [{}, { 'zeebe.client.message.timeToLive': '90000' }, 90_000],
  ])('the time to live of %j under %j is %d', async (members, config, timeToLive) => {
    expect(await map({ value: { ...SCANNED, ...members } }, config)).toMatchObject({ timeToLive })
  })

  test.each([
    [{ parcel: {} }, { correlationKey: '$.parcel.id' }, 'correlationKey ($.parcel.id): found nothing where text'],
    [{ correlationKey: null }, {}, 'correlationKey ($.correlationKey): found null'],
    [{ correlationKey: { depot: 'east' } }, {}, 'correlationKey ($.correlationKey): found an object'],
    [{ correlationKey: ['x'] }, {}, 'correlationKey ($.correlationKey): found an array'],
    [{ l: [1, 2] }, { correlationKey: '$.l[*]' }, 'correlationKey ($.l[*]): found 2 matches'],
    [{ l: [] }, { correlationKey: '$.l[*]' }, 'correlationKey ($.l[*]): found nothing'],
    [{}, { correlationKey: 'record:key' }, 'correlationKey (record:key): found nothing'],
    [{ messageName: '' }, {}, 'messageName ($.messageName): found empty text'],
    [{}, { messageId: 'eventId' }, 'messageId (eventId): found nothing'],
    [{ variables: [4, 5] }, {}, 'variables ($.variables): found an array where a JSON object is needed'],
    [{ variables: 'north' }, {}, 'variables ($.variables): Not valid JSON'],
    [{ timeToLive: '2 days' }, {}, 'timeToLive ($.timeToLive): found other text where milliseconds'],
  ])('refuses %j under %j', async (members, config, message) => {
    expect(await map({ value: { ...SCANNED, ...members } }, paths(config)).catch(kindAndMessage)).toEqual([
      'record',
      expect.stringContaining(`message.path.${message}`),
    ])
  })

  test.each(['', '{"messageName":', Buffer.from([0xff]), '[]', '7'])('refuses the value %j', async (value) => {
    expect(await map({ value }).catch(errorKind)).toBe('record')
  })
})

describe('durations', () => {
  test.each([
    [' 5000 ', 5000],
    [1500.9, 1500],
    [new Decimal('1e3'), 1000],
    [-5, 0],
    [2n ** 63n - 1n, Number.MAX_SAFE_INTEGER],
    ['pt1h', HOUR],
    ['P1W', 168 * HOUR],
    ['PT1.001S', 1001],
    ['PT0,5H', HOUR / 2],
  ])('%s is %d ms', (value, ms) => {
    expect(durationMs(value)).toBe(ms)
  })

  test.each(['P', 'PT', 'P1DT', 'P1M', 'P1Y', '1h', '0x10', 'Infinity', true])('%s is refused', (value) => {
    expect(() => durationMs(value)).toThrow('ISO 8601')
  })

  test('the parts of a duration add up', () => {
    const property = fc.property(fc.nat(999), fc.nat(99), fc.nat(99), fc.nat(99_999), (d, h, m, ms) => {
      expect(durationMs(`P${d}DT${h}H${m}M${ms / 1000}S`)).toBe(((d * 24 + h) * 60 + m) * 60_000 + ms)
    })
    fc.assert(property, { seed: 1 })
  })
})

describe('validation', () => {
  test.each([
    ['message.path.correlationKey', '$.parcel[', 'Expected a quoted name'],
    ['message.path.messageName', 'record:name', 'record: must be followed by'],
    ['message.path.messageName', 'const:', 'empty text'],
    ['message.path.timeToLive', 'const:soon', 'ISO 8601'],
    ['message.path.variables', 'const:[1]', 'a JSON object is needed'],
    ['zeebe.client.message.timeToLive', 'P1M', 'no fixed length'],
  ])('refuses %s=%s', async (key, value, message) => {
    expect(await pluginProblems(zeebeSink, { ...zeebe.config, [key]: value })).toEqual([
      { key, message: expect.stringContaining(message) },
    ])
  })

  test('warns of a constant message id', async () => {
    expect(await pluginProblems(zeebeSink, { ...zeebe.config, ...paths({ messageId: 'const:once' }) })).toMatchObject([
      { key: 'message.path.messageId', warning: true },
    ])
  })
})

describe('writing', () => {
  let offset = 0

  async function write(value: SinkRecord['value'], config = {}, times = 1) {
    const counter = (name: string) => () => counted.push(name)
    const counted: string[] = []
    const sink = await openPlugin(zeebeSink, { ...zeebe.config, ...config }, { counter })
    const message = sink.prepare(
      sinkRecord({ value, origin: { topic: 't', partition: 0, offset: offset++ } }),
    ) as Message
    try {
      while (times-- > 0) await sink.write([message], new AbortController().signal)
      return counted
    } finally {
      await sink.close?.()
    }
  }

  test('a repeat is a success, and is counted', async () => {
    expect(await write(SCANNED, {}, 3)).toEqual(['zeebe_duplicate_messages', 'zeebe_duplicate_messages'])
    expect(zeebe.messages).toMatchObject([{ name: 'Scanned', messageId: 't:0:0', timeToLive: HOUR }])
  })

  test.each([
    ['INVALID_ARGUMENT', 'record'],
    ['CANCELLED', 'retriable'],
    ['DEADLINE_EXCEEDED', 'retriable'],
    ['RESOURCE_EXHAUSTED', 'retriable'],
    ['FAILED_PRECONDITION', 'retriable'],
    ['ABORTED', 'retriable'],
    ['UNAVAILABLE', 'retriable'],
    ['DATA_LOSS', 'retriable'],
    ['UNAUTHENTICATED', undefined],
    ['PERMISSION_DENIED', undefined],
    ['NOT_FOUND', undefined],
    ['INTERNAL', undefined],
  ] as const)("%s is an error of kind %s, in the gateway's words", async (code, kind) => {
    zeebe.inject('PublishMessage', { code, message: 'its own words' })
    expect(await write(SCANNED).catch(kindAndMessage)).toEqual([
      kind,
      expect.stringContaining(`${code}: its own words`),
    ])
  })

  test("a message over the gateway's limit refuses its record", async () => {
    expect(await write({ ...SCANNED, text: 'x'.repeat(20_000) }).catch(errorKind)).toBe('record')
  })

  test('a wrong tenant is not blamed on the record', async () => {
    expect(await write(SCANNED, { 'zeebe.client.tenantId': 'east' }).catch(kindAndMessage)).toEqual([
      undefined,
      expect.stringContaining('multi-tenancy is disabled'),
    ])
  })
})
