import fc from 'fast-check'
import { Decimal, MAX_JSON_DEPTH, RecordError, parseJson, stringifyJson } from '../../../src/api/index.ts'

const run = { seed: 7, numRuns: 400 }
const digits = (most) => fc.stringMatching(new RegExp(`^[1-9][0-9]{0,${most}}$`))
const longNumber = fc.oneof(
  digits(40),
  digits(40).map((text) => `-${text}`),
  fc.tuple(digits(20), digits(25)).map(([whole, fraction]) => `${whole}.${fraction}7`),
  digits(5).map((whole) => `${whole}.0`),
)
const { text: jsonText } = fc.letrec((tie) => ({
  text: fc.oneof(
    { depthSize: 'small' },
    longNumber,
    fc
      .oneof(fc.string(), longNumber, fc.constantFrom(true, null, '\\', '"', '1.0,'))
      .map((value) => JSON.stringify(value)),
    fc.array(tie('text'), { maxLength: 4 }).map((items) => `[${items.join(',')}]`),
    fc
      .array(tie('text'), { maxLength: 4 })
      .map((items) => `{${items.map((item, at) => `"m${at}":${String(item)}`).join(',')}}`),
  ),
}))

test('promise 6: any JSON is written back with the same digits', () => {
  fc.assert(
    fc.property(jsonText, (text) => expect(stringifyJson(parseJson(text))).toBe(text)),
    run,
  )
})

test('it accepts exactly what JSON.parse accepts', () => {
  const pieces = fc.constantFrom(
    '{',
    '}',
    '[',
    ']',
    ',',
    ':',
    '"',
    '"a"',
    '\\',
    ' ',
    '-',
    '0',
    '1.0',
    'e5',
    '12345678901234567890',
  )
  const accepts = (parse, text) => {
    try {
      return parse(text) !== undefined
    } catch {
      return false
    }
  }
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 7 }), (parts) => {
      expect(accepts(parseJson, parts.join(''))).toBe(accepts(JSON.parse, parts.join('')))
    }),
    { ...run, numRuns: 20_000 },
  )
  expect(() => parseJson('{12345678901234567890:1}')).toThrow(RecordError)
})

test.each([
  ['9007199254740991', 9007199254740991],
  ['9007199254740993', 9007199254740993n],
  ['0.30000000000000004', 0.30000000000000004],
  ['19.90', 19.9],
  ['10.0', new Decimal('10.0')],
  ['1e400', new Decimal('1e400')],
  ['1.5e-400', new Decimal('1.5e-400')],
  ['\ufeff [1]\r\n', [1]],
])('%s is read in its plainest exact form', (text, value) => {
  expect(parseJson(text)).toEqual(value)
})

test('__proto__ is an ordinary member', () => {
  const text = '{"__proto__":{"n":12345678901234567890},"a":{"__proto__":1.0}}'
  expect(stringifyJson(parseJson(text))).toBe(text)
  expect(({} as { n?: unknown }).n).toBeUndefined()
})

test('nesting and numbers are refused past their limits', () => {
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth)
  expect(stringifyJson(parseJson(nested(MAX_JSON_DEPTH)))).toBe(nested(MAX_JSON_DEPTH))
  expect(() => parseJson(nested(MAX_JSON_DEPTH + 1))).toThrow('nested deeper than 1000')
  expect(() => parseJson('1'.repeat(1001))).toThrow('longer than 1000')
})

test.each(['hunter2', '{"card": hunter2}', `{"a":"${'x'.repeat(50)}","card": hunter2, "b":"${'y'.repeat(50)}"}`])(
  'an error does not quote the content',
  (text) => {
    expect(() => parseJson(text)).toThrow(/^Not valid JSON: (?!.*hunter2)/s)
  },
)

test('what JSON lacks is written as text', () => {
  const value = { bytes: Buffer.from('hi'), at: new Date(0), nan: NaN, map: new Map([[1, 2n]]) }
  expect(stringifyJson(value)).toBe('{"bytes":"aGk=","at":"1970-01-01T00:00:00.000Z","nan":"NaN","map":[[1,2]]}')
})
