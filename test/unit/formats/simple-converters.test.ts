import fc from 'fast-check'
import { Decimal, headerText, inferValue, javaDouble, javaText, narrowFloat } from '../../../src/api/index.ts'
import { TestConverter, converterNamed } from '../../support/formats/converters.ts'
import { pluginProblems } from '../../support/plugin.ts'

const NOT_UTF8 = Buffer.from([0, 0, 0xff, 0xfe])

describe('StringConverter', () => {
  test('refuses a value that is not text, and hands such a key on as bytes', async () => {
    await expect((await TestConverter.open('StringConverter')).read(NOT_UTF8)).rejects.toThrow(
      /UTF-8.*value\.converter\.converter\.encoding/,
    )
    const key = await TestConverter.open('StringConverter', {}, { role: 'key' })
    expect(await key.read(NOT_UTF8)).toMatchObject({ value: NOT_UTF8, schema: { type: 'bytes' } })
  })

  test('never writes ? for a character that the encoding lacks', async () => {
    const latin = await TestConverter.open('StringConverter', { 'converter.encoding': 'iso-8859-1' })
    expect(await latin.write('é')).toEqual(Buffer.from([0xe9]))
    await expect(latin.write('€')).rejects.toThrow('a character that iso-8859-1 lacks')
  })

  test('refuses an unknown encoding at validation', async () => {
    expect(await pluginProblems(converterNamed('StringConverter'), { 'converter.encoding': 'UTF-9' })).toMatchObject([
      { key: 'converter.encoding' },
    ])
  })

  test("writes an object as JSON for a source of events, and otherwise in Java's form", async () => {
    const converter = await TestConverter.open('StringConverter')
    const value = { depot: 'east', lane: 3 }
    expect(await converter.text(value)).toBe('{depot=east, lane=3}')
    const { bytes } = await converter.store({ value, event: { id: '1', type: 't', source: '/s' } })
    expect(bytes!.toString()).toBe('{"depot":"east","lane":3}')
  })
})

describe('number converters', () => {
  test('promise 6: a long keeps its digits', async () => {
    const converter = await TestConverter.open('LongConverter')
    for (const value of [9007199254740993n, -(2n ** 63n), 2 ** 53 - 1, -1]) {
      expect((await converter.read(await converter.write(value))).value).toBe(value)
    }
  })

  test('refuse what does not fit, and name the setting', async () => {
    const converter = await TestConverter.open('ShortConverter', {}, { role: 'key' })
    await expect(converter.read('p-7')).rejects.toThrow(
      'takes 2 big-endian bytes, but there are 3. Change key.converter',
    )
    await expect(converter.write(40_000)).rejects.toThrow('out of the range of an int16')
    await expect(converter.write('7')).rejects.toThrow('must be an int16, but is text')
  })
})

describe('headers', () => {
  test.each([
    '007',
    '+7',
    '-0',
    '1.0',
    '1.50',
    '1e3',
    '1.0E10',
    ' 7',
    'null',
    'True',
    '2025-02-30',
    '[1, 2]',
    '{"a":1.50}',
  ])('%j stays text', (text) => {
    expect(inferValue(text)).toEqual({ value: text, schema: { type: 'string' } })
  })

  test.each([
    ['7', 7, 'int8'],
    ['9007199254740993', 9007199254740993n, 'int64'],
    ['0.1', 0.1, 'float32'],
    ['0.123456789012', 0.123456789012, 'float64'],
    ['false', false, 'boolean'],
    ['1969-07-20T20:17:00.000Z', new Date('1969-07-20T20:17:00Z'), 'int64'],
    ['[1,300]', [1, 300], 'array'],
  ])('%j is inferred', (text, value, type) => {
    expect(inferValue(text)).toMatchObject({ value, schema: { type } })
  })

  test('any text is written back as it came', () => {
    const pieces = fc.constantFrom(
      ...'0129-+.eE[]{}:,"\\ '.split(''),
      'true',
      'null',
      '2025-06-03',
      'T',
      '06:15:00.000Z',
    )
    fc.assert(
      fc.property(fc.string({ unit: pieces }), (text) => {
        const { value, schema } = inferValue(text)
        expect(headerText(value, schema)).toBe(text)
      }),
      { seed: 1, numRuns: 3000 },
    )
  })

  test('a binary header is kept as bytes', async () => {
    const converter = await TestConverter.open('SimpleHeaderConverter', {}, { role: 'header' })
    expect((await converter.read(NOT_UTF8)).value).toEqual(NOT_UTF8)
  })
})

describe("Java's text form", () => {
  test('spells doubles as Java does', () => {
    expect([1, 1e7, 9999999.5, 0.001, 0.00025, -0, NaN].map(javaDouble)).toEqual([
      '1.0',
      '1.0E7',
      '9999999.5',
      '0.001',
      '2.5E-4',
      '-0.0',
      'NaN',
    ])
  })

  test('promise 6: keeps the digits that a double cannot hold', () => {
    const numbers = ['1e3', '0.12345678901234567890123', '1e400', '1e-400'].map((text) => new Decimal(text))
    expect(javaText(numbers)).toBe('[1000.0, 0.12345678901234567890123, 1e400, 1e-400]')
  })

  test('a float32 is held as the shortest decimal that names it', () => {
    fc.assert(
      fc.property(
        fc.oneof(
          fc.float({ noNaN: true, noDefaultInfinity: true }),
          fc.integer().map((n) => Math.fround(n / 1000)),
        ),
        (float) => {
          const near = narrowFloat(float)
          const digits = Math.abs(near).toExponential().split('e')[0]!.replace('.', '').length
          expect(Math.fround(near)).toBe(float)
          expect(digits <= 2 || Math.fround(Number(float.toPrecision(digits - 1))) !== float).toBe(true)
        },
      ),
      { seed: 1, numRuns: 3000 },
    )
  })
})
