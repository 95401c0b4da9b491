import { type ConnectRecord, type Value, parseJson } from '../../../src/api/index.ts'
import { uriReference } from '../../../src/formats/events/attributes.ts'
import { TestConverter, headerTexts, rawHeaders } from '../../support/formats/converters.ts'

const converter = await TestConverter.open('EventFormatConverter')
const binary = await TestConverter.open('EventFormatConverter', { 'cloudevents.mode': 'BINARY' })
const raw = await TestConverter.open('EventFormatConverter', { reader: 'raw', writer: 'raw' })

const REQUIRED = { specversion: '1.0', id: '42', source: '/depot', type: 'scan' }
const CE_HEADERS = { ce_specversion: '1.0', ce_id: '42', ce_source: '/depot', ce_type: 'scan' }
const STRUCTURED = { 'Content-Type': 'Application/CloudEvents+JSON; charset=UTF-8' }
const hint = { id: '42', source: '/depot', type: 'scan' }
const event = (members: object) => JSON.stringify({ ...REQUIRED, ...members })

async function read(bytes: string | Buffer | null, headers: Record<string, string> = {}) {
  const converted = await converter.read(bytes, rawHeaders(headers))
  return { value: converted.value, ...headerTexts(converted.headers) } as Record<string, Value>
}

async function written(parts: Partial<ConnectRecord>, headers: Record<string, string> = {}, by = converter) {
  const typed = Object.entries(headers).map(([key, value]) => ({ key, value }))
  const stored = await by.store({ event: hint, headers: typed, ...parts }, rawHeaders(headers))
  return { text: stored.bytes?.toString(), headers: headerTexts(stored.headers) }
}

describe('reading', () => {
  test("structured mode, binary mode and KIE's headerless form give the same", async () => {
    const expected = { value: { a: 1 }, ...CE_HEADERS }
    expect(await read(event({ data: { a: 1 } }), STRUCTURED)).toEqual(expected)
    expect(await read(`\ufeff${event({ data: { a: 1 }, subject: null })}\r\n`)).toEqual(expected)
    expect(await read('{"a":1}', CE_HEADERS)).toEqual(expected)
  })

  test('promise 6: data keeps its digits', async () => {
    expect((await read('{"data":{"key":9007199254740993}}')).value).toEqual({ key: 9007199254740993n })
  })

  test('an event without data is valid, and so is a tombstone', async () => {
    expect(await read(event({}))).toEqual({ value: null, ...CE_HEADERS })
    expect(await read(null, CE_HEADERS)).toEqual({ value: null, ...CE_HEADERS })
    expect(await read(null)).toEqual({ value: null })
  })

  test.each([
    ['', {}, 'zero bytes'],
    ['[]', {}, 'must be a JSON object, but this is an array'],
    ['{"id":"7","name":"Ann"}', {}, 'it has no specversion, source, type'],
    ['{"data":{},"total":12}', {}, 'it has no specversion, id, source, type'],
    ['{"data":{}}', STRUCTURED, 'it has no specversion'],
    ['{}', { ce_specversion: '1.0', ce_id: '1', ce_source: '/s' }, 'it has no header ce_type'],
    [event({ id: { n: 1 } }), {}, 'id must be text'],
    [event({ Data: 1 }), {}, 'must be spelled data'],
    [event({ data: 1, data_base64: 'AA==' }), {}, 'both data and data_base64'],
    [event({ data_base64: '???' }), {}, 'not valid base64'],
    ['[]', { 'content-type': 'application/cloudevents-batch+json' }, 'is a batch'],
  ])('%j with the headers %j is refused, naming the setting', async (text, headers, cause) => {
    await expect(read(text, headers)).rejects.toThrow(new RegExp(`${cause}.*event\\.topics\\.topic\\.reader`))
  })

  test.each([
    ['2025-06-03T08:15:00.000+0200', '2025-06-03T08:15:00.000+02:00'],
    ['2025-06-03T06:15:00Z', '2025-06-03T06:15:00Z'],
    ['2025-06-03 06:15:00.123456789z', '2025-06-03T06:15:00.123456789Z'],
    ['yesterday', 'yesterday'],
    [undefined, undefined],
  ])('the time %j is read as %j', async (time, expected) => {
    expect((await read(event({ time, data: 1 }))).ce_time).toBe(expected)
  })

  test.each([
    ['03:04', '15:04', '15:04'],
    ['03:04', '03:04', '03:04'],
    ['12:30', '00:30', '00:30'],
    ['12:30', '12:30', '12:30'],
    ['03:04', '19:00', '03:04'],
  ])("KIE's %s on a record made at %s is %s", async (clock, made, expected) => {
    const at = (time: string, offset: string) => `2025-06-03T${time}:05.123${offset}`
    const bytes = Buffer.from(event({ source: '/process/orders/7', time: at(clock, '+0200'), data: 1 }))
    const { headers } = await converter.converter.read(bytes, {
      topic: 't',
      timestamp: Date.parse(at(made, '+02:00')) + 9,
      headers: [],
    })
    expect(headerTexts(headers).ce_time).toBe(at(expected, '+02:00'))
  })

  test('an event may have 1000 attributes, and a content type of any length', async () => {
    const extensions = (count: number) =>
      Object.fromEntries(Array.from({ length: count }, (_, index) => [`x${index}`, 1]))
    expect((await read(event({ ...extensions(996), data: 1 }))).value).toBe(1)
    await expect(read(event(extensions(997)))).rejects.toThrow('more than 1000 attributes')
    expect((await read('1', { ...CE_HEADERS, 'content-type': `${' '.repeat(500_000)}x` })).value).toEqual(
      Buffer.from('1'),
    )
  })

  test('odd attributes cost the event nothing, and are text under lower-case names', async () => {
    expect(await read(event({ id: 42, source: 'order intake', tenantCode: 7, data: 1 }))).toEqual({
      value: 1,
      ...CE_HEADERS,
      ce_source: 'order intake',
      ce_tenantcode: '7',
    })
  })

  test.each([
    ['application/vnd.scan+json; charset=utf-8', '"hi"', 'hi'],
    ['text/plain', '"hi"', '"hi"'],
    ['application/xml', '<a/>', '<a/>'],
    ['text/plain; charset=UTF-16', 'h\0', Buffer.from('h\0')],
    ['image/png', 'hi', Buffer.from('hi')],
  ])('data of the type %s is decoded by it', async (type, text, value) => {
    expect(await read(text, { ...CE_HEADERS, 'content-type': type })).toMatchObject({ value, ce_datacontenttype: type })
    expect((await read(event({ datacontenttype: type, data_base64: btoa(text) }))).value).toEqual(value)
  })
})

describe('writing', () => {
  const time = '2025-06-03T06:15:00.000Z'
  const timestamp = Date.parse(time)

  test('structured mode puts the attributes in the value, and binary mode in headers', async () => {
    const headers = { trace: 'x', ce_tenantCode: 'east' }
    const structured = await written({ value: { a: 1 }, timestamp }, headers)
    expect(parseJson(structured.text!)).toEqual({
      ...REQUIRED,
      time,
      tenantcode: 'east',
      datacontenttype: 'application/json',
      data: { a: 1 },
    })
    expect(structured.headers).toEqual({ trace: 'x', 'content-type': 'application/cloudevents+json; charset=UTF-8' })
    expect(await written({ value: { a: 1 }, timestamp }, headers, binary)).toEqual({
      text: '{"a":1}',
      headers: { ...CE_HEADERS, ce_time: time, ce_tenantcode: 'east', trace: 'x', 'content-type': 'application/json' },
    })
  })

  test("a source's own data takes the place of its value, in every format", async () => {
    const parts = { value: '{"a":1}', event: { ...hint, data: () => ({ a: 1 }) } }
    expect((await written(parts)).text).toContain('"data":{"a":1}')
    expect((await written(parts, {}, binary)).text).toBe('{"a":1}')
    expect((await written(parts, {}, raw)).text).toBe('{"a":1}')
  })

  test("a header beats a topic's setting, which beats the global one, which beats the source's hint", async () => {
    const by = await TestConverter.open('EventFormatConverter', {
      'cloudevents.type': 'global',
      'cloudevents.source': '/process/order intake',
      'topics.own.cloudevents.type': 'of topic',
    })
    const attributes = async (topic: string, headers = {}) => JSON.parse((await written({ topic }, headers, by)).text!)
    expect(await attributes('other')).toMatchObject({ id: '42', type: 'global', source: '/process/order%20intake' })
    expect(await attributes('own')).toMatchObject({ type: 'of topic' })
    expect(await attributes('own', { ce_type: 'of record', ce_id: '7' })).toMatchObject({ type: 'of record', id: '7' })
  })

  test('with no hint, each event gets a new id, its topic as type and its connector as source', async () => {
    const next = async () => JSON.parse((await written({ event: undefined })).text!)
    const first = await next()
    expect(first).toMatchObject({ type: 'topic', source: '/connectors/test', data: null })
    expect((await next()).id).not.toBe(first.id)
  })

  test('bytes and text go out as they are only under a content type of their own', async () => {
    const bytes = Buffer.from('hi')
    expect((await written({ value: Buffer.from('[1]') }, { 'content-type': 'application/json' })).text).toContain(
      '"data":[1]',
    )
    expect(JSON.parse((await written({ value: bytes })).text!)).toMatchObject({
      data: 'aGk=',
      datacontenttype: 'application/json',
    })
    expect(JSON.parse((await written({ value: bytes }, { 'content-type': 'image/png' })).text!)).toMatchObject({
      data_base64: 'aGk=',
      datacontenttype: 'image/png',
    })
    expect(await written({ value: bytes }, {}, binary)).toMatchObject({
      text: 'hi',
      headers: { 'content-type': 'application/octet-stream' },
    })
    expect((await written({ value: 'hi' }, { ce_datacontenttype: 'text/plain' }, binary)).text).toBe('hi')
    expect((await written({ value: 'hi' }, {}, binary)).text).toBe('"hi"')
    expect((await written({ value: null }, {}, binary)).text).toBeUndefined()
  })

  test("a time in KIE's spelling is written as RFC 3339", async () => {
    expect((await written({}, { ce_time: '2025-06-03T08:15:00.000+0200' }, binary)).headers.ce_time).toBe(
      '2025-06-03T08:15:00.000+02:00',
    )
  })

  test.each([
    [{ ce_time: '03-06-2025 08:15' }, 'ce_time must be a time'],
    [{ ce_time: '2025-02-30T00:00:00Z' }, 'ce_time must be a time'],
    [{ ce_dataschema: 'orders' }, 'absolute URI'],
    [{ ce_data: 'x' }, 'cannot be a CloudEvents attribute'],
    [{ ce_tenant_code: 'a', ce_tenantCode: 'b' }, 'would both be the attribute tenantcode'],
  ])('the headers %j would make an invalid event, and are refused', async (headers, message) => {
    await expect(written({}, headers)).rejects.toThrow(message)
  })

  test.each(['urn:uuid:6e8b', 'https://u@[::1]:80/a%20b?c=d/e#f', '/a:b', 'mailto:a@example.com', '//host'])(
    'the source %s is left alone',
    (source) => {
      expect(uriReference(source)).toBe(source)
    },
  )
})

test('raw JSON quotes text and writes null as text, as KIE does', async () => {
  expect([await raw.text('hi'), await raw.text(null)]).toEqual(['"hi"', 'null'])
  await expect(raw.read('hi')).rejects.toThrow(/Not valid JSON.*event\.topics\.topic\.reader/)
})
