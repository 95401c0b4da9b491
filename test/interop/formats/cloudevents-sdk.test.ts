import { CloudEvent, Kafka } from 'cloudevents'
import fc from 'fast-check'
import { TestConverter, headerTexts } from '../../support/formats/converters.ts'

const MODES = ['structured', 'binary'] as const
const data = { parcel: 'p-7', scans: [1, 2.5], note: 'Grüße' }

function toSdk({ bytes, headers }: Awaited<ReturnType<TestConverter['store']>>): CloudEvent<unknown> {
  const message = {
    key: '',
    value: bytes?.toString() ?? null,
    body: undefined,
    headers: headerTexts(headers) as Record<string, string>,
  }
  return Kafka.toEvent(message) as CloudEvent<unknown>
}

test.each(MODES)('Millrace reads what the CloudEvents SDK writes in %s mode', async (mode) => {
  const attributes = {
    id: '42',
    type: 'parcel.scanned',
    source: 'urn:depot:east',
    time: '2025-06-03T06:15:00.000Z',
    subject: 'p-7',
    tenant: '007',
  }
  const { value, headers } = Kafka[mode](new CloudEvent({ ...attributes, datacontenttype: 'application/json', data }))
  const raw = Object.entries(headers).map(([key, text]) => ({ key, value: Buffer.from(String(text)) }))
  const converter = await TestConverter.open('EventFormatConverter')
  const read = await converter.read(typeof value === 'string' ? value : JSON.stringify(value), raw)
  expect(read.value).toEqual(data)
  expect(headerTexts(read.headers)).toMatchObject(
    Object.fromEntries(Object.entries(attributes).map(([name, text]) => [`ce_${name}`, text])),
  )
})

test('Millrace reads the binary data that the CloudEvents SDK embeds', async () => {
  const event = new CloudEvent({
    type: 't',
    source: '/s',
    datacontenttype: 'image/png',
    data: new Uint8Array([0, 255]),
  })
  const converter = await TestConverter.open('EventFormatConverter')
  expect((await converter.read(event.toString())).value).toEqual(Buffer.from([0, 255]))
})

test.each(MODES)('the CloudEvents SDK reads and validates what Millrace writes in %s mode', async (mode) => {
  const converter = await TestConverter.open('EventFormatConverter', { 'cloudevents.mode': mode })
  const event = toSdk(
    await converter.store({
      value: data,
      timestamp: Date.parse('2025-06-03T06:15:00Z'),
      event: { id: '42', type: 'job', source: '/process/order intake/7' },
      headers: [{ key: 'ce_tenantCode', value: 'east' }],
    }),
  )
  expect(event.validate()).toBe(true)
  expect(event).toMatchObject({
    id: '42',
    type: 'job',
    source: '/process/order%20intake/7',
    time: '2025-06-03T06:15:00.000Z',
    tenantcode: 'east',
    data,
  })
})

test('any text becomes a source that the CloudEvents SDK accepts', async () => {
  const converter = await TestConverter.open('EventFormatConverter')
  const pieces = fc.constantFrom(
    'http:',
    '//',
    '/',
    ':',
    '?',
    '#',
    '%',
    '%2',
    '[',
    ']',
    '@',
    ' ',
    'é',
    '😀',
    '\ud800',
    'a',
    '1',
    '"',
  )
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: pieces, minLength: 1 }), async (source) => {
      const text = await converter.store({ value: data, event: { id: '1', type: 't', source } })
      expect(new CloudEvent(JSON.parse(text.bytes!.toString())).validate()).toBe(true)
    }),
    { seed: 1, numRuns: 1000 },
  )
})
