import fc from 'fast-check'
import { Logical, type Schema, type Value, narrowFloat, narrowInteger } from '../../../src/api/index.ts'
import { fromUnscaled } from '../../../src/formats/decimals.ts'
import type { Typed } from './wire.ts'

const DAY_MS = 86_400_000
// Java's calendar is Julian before 1582, so generated days lie between the years 1600 and 9999.
const DAYS = { min: -135_000, max: 2_932_000 }
const PRIMITIVES = ['boolean', 'int8', 'int16', 'int32', 'int64', 'float32', 'float64', 'string', 'bytes'] as const

export const fieldNames = fc.constantFrom('a', 'b', 'c', 'id', 'name', 'total', 'when', 'constructor', '__proto__')

export const texts = fc.oneof(fc.string(), fc.string({ unit: 'binary', maxLength: 6 }))

const longs = fc.oneof(fc.integer(), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(narrowInteger))
const everydayFractions = fc.integer({ min: -999_999, max: 999_999 }).map((cents) => cents / 100)

export const scalarSchemas: fc.Arbitrary<Schema> = fc.oneof(
  { weight: 9, arbitrary: fc.constantFrom(...PRIMITIVES).map((type): Schema => ({ type })) },
  {
    weight: 3,
    arbitrary: fc.constantFrom<Schema>(
      { type: 'int32', name: Logical.date, version: 1 },
      { type: 'int32', name: Logical.time, version: 1 },
      { type: 'int64', name: Logical.timestamp, version: 1 },
    ),
  },
  fc
    .integer({ min: 0, max: 12 })
    .map((scale): Schema => ({ type: 'bytes', name: Logical.decimal, version: 1, parameters: { scale: `${scale}` } })),
)

/** Schemas nested up to `depth`. Any of them may be optional, and a scalar may have a default. */
export function schemas(depth = 2): fc.Arbitrary<Schema> {
  const scalars = scalarSchemas.chain((schema) =>
    fc
      .option(valuesOf(schema), { freq: 2 })
      .map((fallback) => (fallback === null ? schema : { ...schema, default: fallback })),
  )
  const kinds = [scalarSchemas, scalars, ...(depth > 0 ? [collectionSchemas(depth), structSchemas(depth)] : [])]
  return fc
    .tuple(fc.oneof(...kinds), fc.boolean())
    .map(([schema, optional]) => (optional ? { ...schema, optional } : schema))
}

function collectionSchemas(depth: number): fc.Arbitrary<Schema> {
  const keys = fc.constantFrom<Schema>({ type: 'string' }, { type: 'int32' })
  return fc.oneof(
    schemas(depth - 1).map((items): Schema => ({ type: 'array', items })),
    fc.tuple(keys, schemas(depth - 1)).map(([keys, values]): Schema => ({ type: 'map', keys, values })),
  )
}

/** Required structs of one to five fields. */
export function structSchemas(depth = 2): fc.Arbitrary<Schema> {
  const field = fc.record({ name: fieldNames, schema: schemas(depth - 1) })
  const fields = fc.uniqueArray(field, { selector: ({ name }) => name, minLength: 1, maxLength: 5 })
  const about = fc.constantFrom(
    {},
    { name: 'shop.Order' },
    { name: 'shop.Item', version: 3, doc: 'An item', parameters: { k: 'v' } },
  )
  return fc.tuple(fields, about).map(([fields, about]) => ({ type: 'struct', ...about, fields }))
}

export function valuesOf(schema: Schema): fc.Arbitrary<Value> {
  return schema.optional ? fc.option(presentValues(schema)) : presentValues(schema)
}

function presentValues(schema: Schema): fc.Arbitrary<Value> {
  switch (schema.name ?? '') {
    case Logical.decimal:
      return fc.oneof(fc.integer(), fc.bigInt()).map((digits) => fromUnscaled(digits, Number(schema.parameters!.scale)))
    case Logical.date:
      return fc.integer(DAYS).map((days) => new Date(days * DAY_MS))
    case Logical.time:
      return fc.nat(DAY_MS - 1).map((ms) => new Date(ms))
    case Logical.timestamp:
      return fc.integer({ min: DAYS.min * DAY_MS, max: DAYS.max * DAY_MS }).map((ms) => new Date(ms))
  }
  switch (schema.type) {
    case 'boolean':
      return fc.boolean()
    case 'int8':
      return fc.integer({ min: -128, max: 127 })
    case 'int16':
      return fc.integer({ min: -32_768, max: 32_767 })
    case 'int32':
      return fc.integer()
    case 'int64':
      return longs
    case 'float32':
      return fc.oneof(everydayFractions, fc.float({ noNaN: true, noDefaultInfinity: true })).map(narrowFloat)
    case 'float64':
      return fc.oneof(everydayFractions, fc.double({ noNaN: true, noDefaultInfinity: true }))
    case 'string':
      return texts
    case 'bytes':
      return fc.uint8Array({ maxLength: 8 }).map((bytes) => Buffer.from(bytes))
    case 'array':
      return fc.array(valuesOf(schema.items!), { maxLength: 3 })
    case 'map':
      return fc
        .array(fc.tuple(valuesOf(schema.keys!), valuesOf(schema.values!)), { maxLength: 3 })
        .map((pairs) => (schema.keys!.type === 'string' ? Object.fromEntries(pairs) : new Map(pairs)))
    case 'struct':
      return fc
        .tuple(...schema.fields!.map((field) => valuesOf(field.schema)))
        .map((values) => Object.fromEntries(values.map((value, index) => [schema.fields![index]!.name, value])))
  }
}

export function typedValues(from: fc.Arbitrary<Schema> = schemas()): fc.Arbitrary<Typed> {
  return from.chain((schema) => valuesOf(schema).map((value) => ({ schema, value })))
}

/** What Java's JsonConverter can read with no schema. */
export function schemalessValues(depth = 2): fc.Arbitrary<Value> {
  const scalars = fc.oneof(fc.constant(null), fc.boolean(), longs, everydayFractions, texts)
  if (depth === 0) return scalars
  return fc.oneof(scalars, scalars, fc.array(schemalessValues(depth - 1), { maxLength: 3 }), schemalessObjects(depth))
}

export function schemalessObjects(depth = 2): fc.Arbitrary<Value> {
  return fc.array(fc.tuple(fieldNames, schemalessValues(depth - 1)), { maxLength: 5 }).map(Object.fromEntries)
}

/** The same `count` values on every run. */
export function samples<T>(arbitrary: fc.Arbitrary<T>, count: number): T[] {
  return fc.sample(arbitrary, { seed: 20_250_603, numRuns: count })
}
