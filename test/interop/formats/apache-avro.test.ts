import { fileURLToPath } from 'node:url'
import { Decimal, type Schema, type Value, type ValueObject, isMap, stringifyJson } from '../../../src/api/index.ts'
import { kafkaJars, runConnectDriver } from '../../support/connect-data/driver.ts'
import { samples, schemalessValues } from '../../support/connect-data/generators.ts'
import { type Typed, type Wire, canonical, toWire, valueToWire } from '../../support/connect-data/wire.ts'
import { avroValues } from '../../support/formats/avro-values.ts'
import { TestConverter } from '../../support/formats/converters.ts'
import { RegistryStandIn, framed } from '../../support/formats/schema-registry.ts'

const registry = await RegistryStandIn.start()
const ours = await TestConverter.open('AvroConverter', { ...registry.config, 'ignore.default.for.nullables': 'true' })

function askAvro(requests: object[]) {
  const source = fileURLToPath(new URL('../../support/formats/AvroDriver.java', import.meta.url))
  const coordinates = ['org.apache.avro:avro:1.12.2', ...kafkaJars('connect-json', 'connect-api')]
  return runConnectDriver<{ plain: string; blocks: string; value: Wire; error?: string }>(
    { source, coordinates },
    requests,
  )
}

/** How Apache Avro sees a Connect value: records as maps, small integers as ints, other maps as arrays of entries. */
function asAvroSeesIt(value: Value, schema: Schema): Wire {
  if (value === null) return null
  const { type, fields, items, keys, values } = schema
  if (fields)
    return { map: fields.map(({ name, schema }) => [name, asAvroSeesIt((value as ValueObject)[name]!, schema)]) }
  if (items) return (value as Value[]).map((item) => asAvroSeesIt(item, items))
  if (!keys) return valueToWire(value, type === 'int8' || type === 'int16' ? { type: 'int32' } : schema)
  if (!isMap(value)) return { map: Object.entries(value).map(([key, item]) => [key, asAvroSeesIt(item, values!)]) }
  return [...value].map(([key, item]) => ({
    map: [
      ['key', asAvroSeesIt(key, keys)],
      ['value', asAvroSeesIt(item, values!)],
    ],
  }))
}

test('Apache Avro accepts the schemas and bytes that Millrace writes, and Millrace reads back what it writes', async () => {
  // Bare bytes are not Avro-encoded in Confluent's format.
  const typed = samples(avroValues, 400).filter(({ schema }) => schema!.type !== 'bytes' || schema!.optional)
  const schemaless = samples(schemalessValues(), 100).flatMap((value) =>
    value === null ? [] : [{ value, schema: undefined }],
  )
  const cases: (Typed & { frame: Buffer })[] = []
  for (const one of [...typed, ...schemaless]) cases.push({ ...one, frame: (await ours.write(one.value, one.schema))! })
  const answers = await askAvro(
    cases.map(({ frame }) => ({ schema: registry.schemaOf(frame), bytes: frame.subarray(5).toString('base64') })),
  )

  for (const [index, { value, schema, frame }] of cases.entries()) {
    const java = answers[index]!
    expect({ schema: registry.schemaOf(frame), error: java.error }).toEqual({ schema: registry.schemaOf(frame) })
    expect(schema && canonical(java.value)).toEqual(schema && canonical(asAvroSeesIt(value, schema)))
    // Java reorders a map's entries, so only the length must be the same.
    expect(Buffer.from(java.plain, 'base64')).toHaveLength(frame.length - 5)
    for (const datum of [java.plain, java.blocks]) {
      const read = await ours.read(framed(frame.readInt32BE(1), Buffer.from(datum, 'base64')))
      expect(canonical(toWire(read))).toEqual(canonical(toWire({ value, schema })))
    }
  }
}, 300_000)

test('enums, fixed, unions and finer times pass both ways, byte for byte', async () => {
  const fields: ValueObject = {
    size: { type: 'enum', name: 'Size', symbols: ['S', 'L'] },
    tag: { type: 'fixed', name: 'Tag', size: 2 },
    price: { type: 'fixed', name: 'Price', size: 9, logicalType: 'decimal', precision: 20, scale: 2 },
    micros: { type: 'long', logicalType: 'timestamp-micros' },
    either: ['null', 'long', 'string', 'Size'],
    next: ['null', { type: 'record', name: 'Note', namespace: 'other', fields: [{ name: 'size', type: 'shop.Size' }] }],
  }
  const schema = {
    type: 'record',
    name: 'shop.Parcel',
    fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
  }
  const shared = { size: 'L', micros: 9007199254740993n }
  const json = {
    ...shared,
    tag: '\u0001ÿ',
    price: `${'ÿ'.repeat(8)}j`,
    either: { string: 'x' },
    next: { 'other.Note': { size: 'S' } },
  }
  const value = { ...shared, tag: Buffer.from([1, 255]), price: new Decimal('-1.50'), next: { size: 'S' } }
  const [java] = await askAvro([{ schema: stringifyJson(schema), json: stringifyJson(json) }])
  const frame = framed(registry.add('topic-value', schema), Buffer.from(java!.plain, 'base64'))

  expect((await ours.read(frame)).value).toEqual({ ...value, either: { long: null, string: 'x', Size: null } })
  const latest = await TestConverter.open('AvroConverter', {
    ...registry.config,
    'auto.register.schemas': 'false',
    'use.latest.version': 'true',
  })
  expect(await latest.write({ ...value, either: 'x' })).toEqual(frame)
})
