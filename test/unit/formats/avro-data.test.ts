import avsc from 'avsc'
import fc from 'fast-check'
import { Decimal, Logical, type Schema, type Value, errorKind } from '../../../src/api/index.ts'
import { schemalessValues } from '../../support/connect-data/generators.ts'
import { toWire } from '../../support/connect-data/wire.ts'
import { avroValues } from '../../support/formats/avro-values.ts'
import { TestConverter } from '../../support/formats/converters.ts'
import { RegistryStandIn, framed } from '../../support/formats/schema-registry.ts'

const registry = await RegistryStandIn.start()
const open = (config = {}) => TestConverter.open('AvroConverter', { ...registry.config, ...config })
const avro = await open()
const record = (name: string, fields: Record<string, Value>) => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
})
const struct = (fields: Record<string, Schema>, name?: string): Schema => ({
  type: 'struct',
  name,
  fields: Object.entries(fields).map(([name, schema]) => ({ name, schema })),
})
const read = (schema: Value, datum: Buffer | number[], by = avro) => by.read(framed(registry.add('any', schema), datum))
const encoded = (schema: Value, value: unknown) => avsc.Type.forSchema(schema as avsc.Schema).toBuffer(value)
const writerOf = (schema: Value) =>
  open({ 'auto.register.schemas': 'false', 'use.schema.id': String(registry.add('any', schema)) })

test('promise 6: any value and schema come back the same', async () => {
  const converter = await open({ 'ignore.default.for.nullables': 'true' })
  await fc.assert(
    fc.asyncProperty(
      fc.oneof(
        avroValues,
        schemalessValues().map((value) => ({ value, schema: undefined })),
      ),
      async (typed) => {
        expect(toWire(await converter.read(await converter.write(typed.value, typed.schema)))).toEqual(toWire(typed))
      },
    ),
    { seed: 1, numRuns: 150 },
  )
})

test('promise 6: longs are exact around the limits of a double', async () => {
  const schema: Schema = { type: 'array', items: { type: 'int64' } }
  const longs = [2 ** 51 - 1, 2 ** 51, 2 ** 52 + 1, 2 ** 53 - 1, 2n ** 53n + 1n, 2n ** 63n - 1n].flatMap((long) => [
    long,
    -long,
  ])
  expect((await avro.read(await avro.write(longs, schema))).value).toEqual(longs)
  await expect(avro.write(new Decimal('0.12345678901234567890123'))).rejects.toThrow('more digits than a double holds')
})

test('a record larger than the write buffer is whole', async () => {
  const value = ['é'.repeat(30_000), 'end']
  expect((await avro.read(await avro.write(value, { type: 'array', items: { type: 'string' } }))).value).toEqual(value)
})

test("the registered schema has the form that Confluent's converter gives it", async () => {
  const price: Schema = { type: 'bytes', name: Logical.decimal, version: 1, parameters: { scale: '2' } }
  const schema = struct({
    lane: { type: 'int8' },
    note: { type: 'string', optional: true },
    bay: { type: 'string', optional: true, default: 'A' },
    price,
  })
  const frame = (await avro.write({ lane: 1, note: null, bay: null, price: 1.5 }, schema))!
  expect(JSON.parse(registry.schemaOf(frame))).toEqual({
    type: 'record',
    name: 'ConnectDefault',
    namespace: 'io.confluent.connect.avro',
    fields: [
      { name: 'lane', type: { type: 'int', 'connect.type': 'int8' } },
      { name: 'note', type: ['null', 'string'], default: null },
      { name: 'bay', type: [{ type: 'string', 'connect.default': 'A' }, 'null'], default: 'A' },
      {
        name: 'price',
        type: {
          type: 'bytes',
          logicalType: 'decimal',
          scale: 2,
          precision: 64,
          'connect.version': 1,
          'connect.parameters': { scale: '2' },
          'connect.name': Logical.decimal,
        },
      },
    ],
  })
  expect((await avro.read(frame)).value).toEqual({ lane: 1, note: null, bay: 'A', price: new Decimal('1.50') })
})

test('bare bytes have no length, and null is a tombstone', async () => {
  expect((await avro.write(Buffer.from('hi'), { type: 'bytes' }))!.subarray(5).toString()).toBe('hi')
  expect(await avro.write(null, { type: 'string', optional: true })).toBeNull()
  expect(await avro.read(null)).toEqual({ value: null })
})

test('a name that Avro does not allow is refused, or scrubbed on request', async () => {
  const schema = struct({ 'unit price': { type: 'int32' }, '2nd': { type: 'int32' } }, 'my-shop.Order')
  const value = { 'unit price': 1, '2nd': 2 }
  await expect(avro.write(value, schema)).rejects.toThrow('value.converter.scrub.invalid.names=true')
  const frame = await (await open({ 'scrub.invalid.names': 'true', 'connect.meta.data': 'false' })).write(value, schema)
  expect(await avro.read(frame)).toMatchObject({ value: { unit_price: 1, x2nd: 2 }, schema: { name: 'my_shop.Order' } })
})

test('a named struct may be used twice, but a name may not mean two things', async () => {
  const address = struct({ zip: { type: 'string' } }, 'Address')
  const value = { to: { zip: '1' }, from: { zip: '2' } }
  expect(
    (await avro.read(await avro.write(value, struct({ to: address, from: address }, 'shop.Parcel')))).value,
  ).toEqual(value)
  await expect(avro.write(value, struct({ to: address, from: struct({}, 'Address') }))).rejects.toThrow(
    'Two different structs',
  )
})

test('schemas that Java accepts are read: a hyphen in a namespace, a default that does not fit', async () => {
  const schema = { type: 'record', name: 'my-db.Row', fields: [{ name: 'n', type: 'int', default: 'none' }] }
  expect((await read(schema, [2])).value).toEqual({ n: 1 })
})

test('a record that contains itself is read without a schema', async () => {
  const schema = record('Node', { next: ['null', 'Node'] })
  expect(await read(schema, [2, 0])).toEqual({ value: { next: { next: null } }, schema: undefined })
  await expect(read(schema, Buffer.alloc(5000, 2))).rejects.toThrow('nested deeper than 1000')
})

test('a union of several types is a struct with a field for each', async () => {
  const schema = ['null', 'int', record('shop.Box', { n: 'int' })]
  const datum = encoded(schema, { n: 5 })
  expect(await read(schema, datum)).toMatchObject({
    value: { int: null, Box: { n: 5 } },
    schema: { optional: true, name: 'io.confluent.connect.avro.Union' },
  })
  expect((await read(schema, datum, await open({ 'enhanced.avro.schema.support': 'true' }))).value).toEqual({
    int: null,
    'shop.Box': { n: 5 },
  })
})

describe('writing in a given schema', () => {
  test('plain data takes defaults and finds its branch', async () => {
    const branches = ['null', 'int', 'long', 'double', 'string', record('A', { a: 'int' }), record('B', { b: 'int' })]
    const schema: Value = {
      type: 'record',
      name: 'R',
      fields: [
        { name: 'bay', type: 'string', default: 'A' },
        { name: 'all', type: { type: 'array', items: branches } },
      ],
    }
    const frame = await (await writerOf(schema)).write({ all: [null, 1, 2 ** 40, 1.5, 'x', { b: 1 }] })
    const all = [null, { int: 1 }, { long: 2 ** 40 }, { double: 1.5 }, { string: 'x' }, { B: { b: 1 } }]
    expect(frame!.subarray(5)).toEqual(encoded(schema, { bay: 'A', all }))
  })

  test.each<[Value, string]>([
    [{ n: 1, extra: 2 }, 'Field extra is not in the Avro schema'],
    [{}, 'Field n must be an int32, but is null'],
    [{ n: 2 ** 31 }, 'Field n is out of the range of an int32'],
    [{ n: 1, size: 'XL' }, 'Field size must be one of S'],
    [{ n: 1, price: 1000 }, 'more digits than its precision of 3'],
  ])('%j is refused rather than changed', async (value, message) => {
    const size = ['null', { type: 'enum', name: 'Size', symbols: ['S'] }]
    const price = ['null', { type: 'bytes', logicalType: 'decimal', precision: 3, scale: 0 }]
    await expect((await writerOf(record('R', { n: 'int', size, price }))).write(value)).rejects.toThrow(message)
  })
})

describe('damaged data', () => {
  const HUGE = [0xfe, 0xff, 0xff, 0xff, 0xff, 0x7f]

  test.each<[Value, number[], string]>([
    ['string', [8, 0x61], 'ends too early'],
    ['string', [2, 0xff], 'not UTF-8'],
    ['double', [0], 'ends too early'],
    ['int', [2, 2], 'bytes are left over'],
    ['int', HUGE, 'an int is out of range'],
    ['long', [...Buffer.alloc(10, 0xff), 1], 'a long is out of range'],
    [['null', 'int'], [4], 'no such member'],
    [{ type: 'array', items: 'int' }, HUGE, 'ends too early'],
    [{ type: 'array', items: 'null' }, HUGE, 'more than 1000000 values'],
    [{ type: 'map', values: 'null' }, HUGE, 'ends too early'],
  ])('%j as %j is refused', async (schema, datum, message) => {
    await expect(read(schema, datum)).rejects.toThrow(message)
  })

  test('bytes of another format name the setting', async () => {
    await expect(avro.read('{"a":1}')).rejects.toThrow(/Unknown magic byte.*change value\.converter/)
  })

  test('any bytes give a value or a record error', async () => {
    const when = { type: 'long', logicalType: 'timestamp-millis' }
    const price = { type: 'bytes', logicalType: 'decimal', precision: 9, scale: 2 }
    const schema = {
      type: 'array',
      items: ['null', when, price, { type: 'map', values: 'string' }, 'float', 'boolean'],
    }
    await fc.assert(
      fc.asyncProperty(fc.array(fc.oneof(fc.nat(12), fc.nat(255)), { maxLength: 16 }), async (datum) => {
        expect(await read(schema, datum).then(() => 'record', errorKind)).toBe('record')
      }),
      { seed: 1, numRuns: 1000 },
    )
  })
})
