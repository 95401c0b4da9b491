import fc from 'fast-check'
import { Decimal, type Value } from '../../../src/api/index.ts'
import { formatTime, quickTime } from '../../../src/connectors/gorse/rfc3339.ts'
import { compileTimeFormat, timeConverter } from '../../../src/connectors/gorse/time.ts'
import { gorseMapper } from '../../support/gorse/sink.ts'

const read = timeConverter(undefined, 'gorse.timestamp.format')
const readAs = (format: string) => timeConverter(compileTimeFormat(format), 'gorse.timestamp.format')

const SPELLINGS: Record<string, Value[]> = {
  '2024-01-02T03:04:05Z': [
    '2024-01-02T03:04:05Z',
    ' 2024-01-02t03:04:05z\r\n',
    '2024-01-02T03:04:05',
    '2024-01-02 03:04:05',
    '2024-01-02T05:04:05+02:00',
    '2024-01-02T05:04:05.000+0200',
    '2024-01-02 05:04:05+02',
    '2024-01-01T23:34:05-03:30',
    '2024-01-02T04:04:05+01:00[Europe/Paris]',
    '2024-01-02T03:04:05Z[UTC]',
    '2024-01-02 03:04:05 UTC',
    '2024-01-02 11:04:05 +0800 CST',
    '2024/1/2 3:04:05',
    '2024.01.02  03:04:05',
    '20240102030405',
    20240102030405,
    '20240102T030405Z',
    '20240102T050405+0200',
    'Tue, 02 Jan 2024 03:04:05 GMT',
    'Mon Jan  1 19:04:05 PST 2024',
    'Tue Jan 02 03:04:05 2024',
    'Tue Jan 02 05:04:05 +0200 2024',
    'Tue Jan 02 2024 04:04:05 GMT+0100 (Central European Standard Time)',
    'January 2nd, 2024 at 3:04:05\u202fAM',
    '02-JAN-2024 03:04:05',
    '02/Jan/2024:03:04:05 +0000',
    1704164645,
    '1704164645',
    1704164645000,
    1704164645000000,
    1704164645000000000n,
    new Decimal('1.704164645E9'),
    new Decimal('1704164645.0'),
    new Date(1704164645000),
    Buffer.from('1704164645'),
  ],
  '2024-01-02T03:04:05.500Z': [1704164645.5, '1704164645.5', 1704164645500, '2024-01-02 03:04:05,5'],
  '2024-01-02T03:04:05.123456789Z': [
    1704164645123456789n,
    '2024-01-02T05:04:05.123456789+02:00',
    '2024-01-02T05:04:05.123456789123+02:00',
  ],
  '2024-01-02T15:04:00Z': ['2024-01-02T15:04Z', 'Jan 2, 2024, 3:04 pm', '202401021504'],
  '2024-01-02T00:00:00Z': ['2024-01-02', '2024/01/02', '20240102', 20240102, '2 January 2024', '2024-01-02 12:00 AM'],
  '2024-01-01T00:00:00Z': ['2024-01', 2024],
  '2024-02-29T00:00:00Z': ['2024-02-29T00:00:00Z'],
  '1997-09-20T03:05:10Z': [874724710, 874724710000, 'Sat, 20 Sept 1997 03:05:10 +0000'],
  '0001-01-01T00:00:00Z': ['0001-01-01T00:00:00Z'],
}

test.each(Object.entries(SPELLINGS).flatMap(([time, values]) => values.map((value) => [value, time] as const)))(
  '%p is %s',
  (value, time) => expect(read(value)).toBe(time),
)

test.each(['23-04-2025 09:30', '01/02/2024', '13.02.2024', '1/2/24 9:30'])('%s could be day or month first', (text) => {
  expect(() => read(text)).toThrow(/ambiguous\. Set gorse\.timestamp\.format/)
})

test.each<Value>([
  0,
  -1,
  -1704164645,
  17041646450,
  45293,
  '1e99',
  20241301,
  'now',
  true,
  'x'.repeat(1e6),
  '2023-02-29T00:00:00Z',
  '2024-04-31T00:00:00Z',
  '2024-01-02T24:00:00Z',
  '2024-01-02 13:00 PM',
  '2024-00-10',
  '2024-01-02 03:04:05 IST',
  '2024-01-02T03:04[Europe/Paris]',
  '2024-01-02T03:04:05+2400',
  'Jan 2024',
  '2 Ju 2024',
])('unreadable time %# is refused, naming the format setting', (value) => {
  expect(() => read(value)).toThrow('Set gorse.timestamp.format')
})

test('an object, and a time that RFC 3339 cannot hold, are refused', () => {
  expect(() => read({ seconds: 1 })).toThrow('found an object')
  expect(() => read(new Date(3e14))).toThrow('years 1 to 9999')
  expect(() => readAs('seconds')(1704164645000)).toThrow('years 1 to 9999')
})

test.each<[string, Value, string]>([
  ['dd-MM-yyyy HH:mm', ' 23-04-2025 09:30 ', '2025-04-23T09:30:00Z'],
  ['MM/dd/yyyy', '01/02/2024', '2024-01-02T00:00:00Z'],
  ['dd/MM/yyyy', '01/02/2024', '2024-02-01T00:00:00Z'],
  ['dd/MM/yyyy', '2024-01-02T03:04:05Z', '2024-01-02T03:04:05Z'],
  ['yyyyMMddHH', 2024010203, '2024-01-02T03:00:00Z'],
  ['Seconds', 0, '1970-01-01T00:00:00Z'],
  ['seconds', -0.25, '1969-12-31T23:59:59.750Z'],
  ['milliseconds', 1704164645, '1970-01-20T17:22:44.645Z'],
  ['microseconds', '-1', '1969-12-31T23:59:59.999999Z'],
])('with the format %s, %p is %s', (format, value, time) => expect(readAs(format)(value)).toBe(time))

test('every unit and offset of a time gives that time', () => {
  const times = fc.integer({ min: 1e12, max: 1.79e12 })
  fc.assert(
    fc.property(times, fc.integer({ min: -12, max: 14 }), (ms, hours) => {
      const offset = `${hours < 0 ? '-' : '+'}${String(Math.abs(hours)).padStart(2, '0')}:00`
      const local = new Date(ms + hours * 3_600_000).toISOString().replace('Z', offset)
      const time = new Date(ms).toISOString().replace('.000', '')
      for (const value of [ms, ms / 1000, ms * 1000, BigInt(ms) * 1_000_000n, local]) expect(read(value)).toBe(time)
    }),
    { seed: 3, numRuns: 500 },
  )
})

test('times are written as Date writes them, in any year', () => {
  const dates = fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true })
  fc.assert(
    fc.property(dates, (date) => expect(formatTime(date.getTime())).toBe(date.toISOString().replace('.000', ''))),
    { seed: 4, numRuns: 500 },
  )
})

test('only days that exist pass unparsed', () => {
  const two = (number: number) => String(number).padStart(2, '0')
  const days = Array.from({ length: 14 * 33 }, (_, n) => `2023-${two(n % 14)}-${two(Math.floor(n / 14))}T00:00:00Z`)
  const passed = days.filter(quickTime)
  expect(passed).toHaveLength(365)
  expect(passed.map((day) => formatTime(new Date(day).getTime()))).toEqual(passed)
})

test("feedback with no time takes the record's, and an item stays without one", async () => {
  const map = await gorseMapper('feedback')
  for (const time of [null, '', ' ']) {
    expect(map({ type: 'click', uid: 'u', iid: 'i', time })).toMatchObject({ Timestamp: '2023-11-14T22:13:20Z' })
  }
  const before = Date.now()
  const { Timestamp } = map({ type: 'click', uid: 'u', iid: 'i' }, { timestamp: undefined }) as { Timestamp: string }
  expect(new Date(Timestamp).getTime()).toBeGreaterThanOrEqual(before)
  expect(map({ iid: 'i' }, { topic: 'items' })).toEqual({ ItemId: 'i' })
})

test("a topic's format wins over the global one, and is the one that errors name", async () => {
  const map = await gorseMapper('items', {
    'gorse.timestamp.format': 'MM/dd/yyyy',
    'topic.items.timestamp.format': 'dd/MM/yyyy',
  })
  expect(map({ iid: 'i', time: '01/02/2024' })).toMatchObject({ Timestamp: '2024-02-01T00:00:00Z' })
  expect(() => map({ iid: 'i', time: '02/13/2024' })).toThrow('does not fit topic.items.timestamp.format')
})
