import fc from 'fast-check'
import { Decimal, Logical, type Schema, errorKind } from '../../../src/api/index.ts'
import { typedValues } from '../../support/connect-data/generators.ts'
import { toWire } from '../../support/connect-data/wire.ts'
import { TestConverter, converterNamed } from '../../support/formats/converters.ts'
import { pluginProblems } from '../../support/plugin.ts'

const enveloped = await TestConverter.open('JsonConverter')
const plain = await TestConverter.open('JsonConverter', { 'schemas.enable': 'false' })
const envelope = (schema: string, payload: string) => `{"schema":${schema},"payload":${payload}}`
const money: Schema = { type: 'bytes', name: Logical.decimal, parameters: { scale: '2' } }

test('promise 6: plain JSON keeps long integers and decimals, both ways', async () => {
  const text = '{"id":18446744073709551617,"key":9007199254740993,"price":0.12345678901234567890123,"whole":10.0}'
  expect(await plain.text((await plain.read(text)).value)).toBe(text)
})

test('a byte-order mark and CRLF change nothing', async () => {
  expect((await plain.read('\ufeff{\r\n"a": 1\r\n}\r\n')).value).toEqual({ a: 1 })
  expect((await enveloped.read('\ufeff{ "payload": 1,\r\n"schema": {"type":"int8"} }\r\n')).value).toBe(1)
})

test('a tombstone is null, but zero bytes are refused as a value and null only as a key', async () => {
  expect(await plain.read(null)).toEqual({ value: null })
  expect(await plain.write(null)).toBeNull()
  await expect(plain.read('')).rejects.toThrow('zero bytes')
  expect(await (await TestConverter.open('JsonConverter', {}, { role: 'key' })).read('')).toEqual({ value: null })
})

test('an error names the setting of its own role, and does not quote the record', async () => {
  const key = await TestConverter.open('JsonConverter', {}, { role: 'key' })
  const error = await key.read('p-7').catch((error) => error)
  expect(errorKind(error)).toBe('record')
  expect(error.message).toMatch(/^Not valid JSON.*change key\.converter \(StringConverter/)
  expect(error.message).not.toContain('p-7')
  await expect(key.read('{"a":1}')).rejects.toThrow('set key.converter.schemas.enable=false')
})

test.each([
  ['int32', '"12"', 'Field a must be an int32, but is text'],
  ['int8', '128', 'Field a is out of the range of an int8'],
  ['int64', '9223372036854775808', 'out of the range of an int64'],
  ['int64', '1e999999999', 'not a whole number in its range'],
  ['int32', '1.5', 'not a whole number'],
  ['float', '1e39', 'out of the range of a float32'],
  ['double', '1e400', 'out of the range of a float64'],
  ['boolean', '"true"', 'must be a boolean, but is text'],
  ['string', '12', 'must be text, but is a number'],
  ['bytes', '"a$b="', 'not valid base64'],
  ['string', 'null', 'Field a is required by the schema, but is null'],
])('a %s field of %s is refused rather than misread', async (type, json, message) => {
  const text = envelope(`{"type":"struct","fields":[{"field":"a","type":"${type}"}]}`, `{"a":${json}}`)
  await expect(enveloped.read(text)).rejects.toThrow(message)
})

test('text after the value is refused', async () => {
  await expect(plain.read('{"a":1}{"a":2}')).rejects.toThrow('Not valid JSON')
})

test('a repeated schema is the same object, and an envelope that only starts alike is still checked', async () => {
  const schema = '{"type":"int32"}'
  const first = await enveloped.read(envelope(schema, '1'))
  expect((await enveloped.read(envelope(schema, '2'))).schema).toBe(first.schema)
  await expect(enveloped.read(envelope(schema, '3,"more":4'))).rejects.toThrow('"schema" and "payload"')
  await enveloped.read(envelope('{"type":"string"}', '""'))
  expect((await enveloped.read(envelope(schema, '5'))).schema).toBe(first.schema)
})

test('the schema cache is bounded', async () => {
  const small = await TestConverter.open('JsonConverter', { 'schemas.cache.size': '1' })
  const read = async (type: string) => (await small.read(envelope(`{"type":"${type}"}`, '1'))).schema
  const first = await read('int8')
  await read('int16')
  expect(await read('int8')).not.toBe(first)
})

test('NaN and the infinities survive under a schema', async () => {
  const schema: Schema = { type: 'array', items: { type: 'float64' } }
  const value = [NaN, Infinity, -Infinity]
  expect((await enveloped.read(await enveloped.write(value, schema))).value).toEqual(value)
})

test('a decimal is padded to its scale, and never rounded', async () => {
  const numeric = await TestConverter.open('JsonConverter', { 'schemas.enable': 'false', 'decimal.format': 'numeric' })
  expect(await numeric.text(1.5, money)).toBe('1.50')
  await expect(numeric.text(new Decimal('1.505'), money)).rejects.toThrow('cannot be written exactly')
})

test('a broken schema.content is refused at validation, and a useless one gets a warning', async () => {
  const problems = (config: Record<string, string>) => pluginProblems(converterNamed('JsonConverter'), config)
  expect(await problems({ 'schema.content': '{"type":"number"}' })).toMatchObject([
    { key: 'schema.content', message: expect.stringContaining('int32') },
  ])
  expect(await problems({ 'schema.content': '{"type":"int8"}', 'schemas.enable': 'false' })).toMatchObject([
    { warning: true },
  ])
})

test.each(['BASE64', 'NUMERIC'])('any value and schema come back the same, with %s decimals', async (format) => {
  const converter = await TestConverter.open('JsonConverter', {
    'decimal.format': format,
    'replace.null.with.default': 'false',
  })
  await fc.assert(
    fc.asyncProperty(typedValues(), async (typed) => {
      expect(toWire(await converter.read(await converter.write(typed.value, typed.schema)))).toEqual(toWire(typed))
    }),
    { seed: 1, numRuns: 200 },
  )
})
