import {
  ConfigError,
  Decimal,
  Logical,
  RecordError,
  type Value,
  parseJson,
  stringifyJson,
} from '../../../src/api/index.ts'
import { sinkRecord } from '../../support/plugin.ts'
import { generatedCases } from '../../support/transforms/cases.ts'
import { struct } from '../../support/transforms/change-events.ts'
import { recordToWire } from '../../support/transforms/oracle.ts'
import { openTransform, transformed, transformedValue } from '../../support/transforms/steps.ts'

type Row = [name: string, config: Record<string, string>, input: string, expected: string]

const V2 = { 'field.syntax.version': 'V2' }

async function asJson(name: string, config: Record<string, string>, json: string) {
  return stringifyJson(await transformedValue(name, config, parseJson(json)))
}

test.each<Row>([
  ['Cast', { spec: 'a:int32, b : STRING,c:float64' }, '{"a":" 12","b":10.0,"c":3}', '{"a":12,"b":"10.0","c":3.0}'],
  ['Cast', { spec: 'a:boolean,b:boolean,c:int8' }, '{"a":"Yes","b":0,"c":-1.9}', '{"a":true,"b":false,"c":-1}'],
  ['ExtractField', { field: 'a.b' }, '{"a.b":1,"a":{"b":2}}', '1'],
  ['ExtractField', { field: 'constructor' }, '{}', 'null'],
  ['Flatten', { delimiter: '_' }, '{"a":{"b":{"c":1},"d":[{"e":2}]},"f":null}', '{"a_b_c":1,"a_d":[{"e":2}],"f":null}'],
  ['Flatten', {}, '{"__proto__":1}', '{"__proto__":1}'],
  ['HoistField', { field: '__proto__' }, 'null', '{"__proto__":null}'],
  [
    'InsertField',
    { 'offset.field': 'o!', 'timestamp.field': 't' },
    '{"__proto__":1}',
    '{"__proto__":1,"o":0,"t":1700000000000}',
  ],
  [
    'MaskField',
    { fields: 'a,b,c,d,e' },
    '{"a":"x","b":1.5,"c":[1],"d":true,"e":null}',
    '{"a":"","b":0.0,"c":[],"d":false,"e":null}',
  ],
  ['MaskField', { fields: 'a,b', replacement: '9' }, '{"a":"x","b":1}', '{"a":"9","b":9}'],
  ['MaskField', { fields: 'a.b' }, '{"a.b":"x"}', '{"a.b":""}'],
  ['MaskField', { fields: 'a' }, 'null', 'null'],
  [
    'ReplaceField',
    { renames: 'a:b,b:a', blacklist: 'c' },
    '{"a":1,"b":2,"c":3,"__proto__":4}',
    '{"b":1,"a":2,"__proto__":4}',
  ],
  [
    'TimestampConverter',
    { 'target.type': 'unix', format: 'd.M.yyyy', 'unix.precision': 'seconds' },
    '"2.1.1970"',
    '86400',
  ],
  ['Cast', { ...V2, spec: 'a.b:string' }, '{"a":[{"b":1},null,[{"b":2}]]}', '{"a":[{"b":"1"},null,[{"b":"2"}]]}'],
  ['ExtractField', { ...V2, field: '`a.b`.c' }, '{"a.b":{"c":1}}', '1'],
  ['HeaderFrom', { ...V2, fields: 'a.b', headers: 'h', operation: 'move' }, '{"a":{"b":1,"c":2}}', '{"a":{"c":2}}'],
  ['HoistField', { ...V2, field: 'a.b' }, '1', '{"a":{"b":1}}'],
  [
    'InsertField',
    { ...V2, 'topic.field': 'a.t', 'offset.field': 'm.o' },
    '{"a":{"b":1}}',
    '{"a":{"b":1,"t":"topic"},"m":{"o":0}}',
  ],
  ['MaskField', { ...V2, fields: 'a.b,x.y' }, '{"a":{"b":"x","c":"y"}}', '{"a":{"b":"","c":"y"}}'],
  [
    'ReplaceField',
    { ...V2, include: 'a.b,d,d.e', exclude: 'd.f' },
    '{"a":{"b":1,"c":2},"d":{"f":1,"g":2},"h":1}',
    '{"a":{"b":1},"d":{"g":2}}',
  ],
  ['ReplaceField', { ...V2, renames: 'a:x,a.b:y,a.c:a.z' }, '{"a":{"b":1,"c":2}}', '{"x":{"y":1,"z":2}}'],
  [
    'TimestampConverter',
    { ...V2, field: 'a.t', 'target.type': 'string', format: 'yyyy' },
    '{"a":{"t":0}}',
    '{"a":{"t":"1970"}}',
  ],
])('%s with %j turns %s into %s', async (name, config, input, expected) => {
  expect(await asJson(name, config, input)).toBe(expected)
})

test.each<Row>([
  ['Cast', { spec: 'a:int8' }, '{"a":128}', 'Field a: The number does not fit in int8'],
  ['Cast', { spec: 'int64' }, '9223372036854775808', 'does not fit in int64'],
  ['Cast', { spec: 'int64' }, '1e999999999', 'does not fit in int64'],
  ['Cast', { spec: 'float32' }, '1e39', 'does not fit in float32'],
  ['Cast', { spec: 'float64' }, '""', 'not a number'],
  ['Cast', { spec: 'boolean' }, '"maybe"', 'not a boolean'],
  ['Cast', { spec: 'a:string' }, '{"a":{}}', 'Cannot turn an object into string'],
  ['ExtractField', { field: 'a' }, '"{}"', 'found text. To read JSON as fields, use JsonConverter'],
  ['Flatten', {}, '{"a.b":1,"a":{"b":2}}', 'Two fields would be named a.b'],
  ['Flatten', {}, `${'{"a":'.repeat(600)}1${'}'.repeat(600)}`, 'longer than 1000 characters'],
  ['MaskField', { fields: 'cards.number' }, '{"cards":[{"number":"4111"}]}', 'Set field.syntax.version=V2'],
  ['MaskField', { ...V2, fields: 'a.b' }, '{"a":"b"}', 'Expected an object in field a, but found text'],
  ['MaskField', { fields: 'a', replacement: '***' }, '{"a":1}', 'the replacement is not'],
  ['ReplaceField', { exclude: 'a.b' }, '{"a":{"b":1}}', 'Set field.syntax.version=V2'],
  ['ReplaceField', { renames: 'a:b' }, '{"a":1,"b":2}', 'Two fields would be named b'],
  ['SetSchemaMetadata', { 'schema.name': 'n' }, '{}', 'no schema'],
  ['TimestampConverter', { 'target.type': 'unix' }, '"2025"', 'format must be set'],
  ['TimestampConverter', { 'target.type': 'Date' }, '1745400600000000000', 'Check unix.precision'],
])('%s with %j refuses a record (%#)', async (name, config, input, message) => {
  const result = asJson(name, config, input)
  await expect(result).rejects.toThrow(message)
  await expect(result).rejects.toBeInstanceOf(RecordError)
})

test.each<[string, Value, Value]>([
  ['int64', '9007199254740993', 9007199254740993n],
  ['int64', new Decimal('9007199254740993.99'), 9007199254740993n],
  ['int64', new Decimal('-9.223372036854775808E18'), -(2n ** 63n)],
  ['int64', new Decimal('0.99999999999999999999'), 0],
  ['string', new Decimal('0.12345678901234567890123'), '0.12345678901234567890123'],
])('promise 6: a cast to %s keeps the digits of %s', async (spec, input, expected) => {
  expect(await transformedValue('Cast', { spec }, input)).toBe(expected)
})

describe('with a schema', () => {
  const long = { type: 'int64' } as const
  const line = struct({ sku: long, at: long }, { name: 'Line' })
  const to = struct({ zip: { ...long, optional: true, default: 5 } }, { optional: true, default: { zip: 1 } })
  const valueSchema = struct({ lines: { type: 'array', items: line }, to })
  const order = { value: { lines: [{ sku: 7, at: 0 }], to: { zip: null } }, valueSchema }

  test('a nested cast changes the values, schemas and defaults on its path', async () => {
    const record = await transformed('Cast$Value', { ...V2, spec: 'lines.sku:string,to.zip:string' }, order)
    expect(record.value).toEqual({ lines: [{ sku: '7', at: 0 }], to: { zip: '5' } })
    expect(record.valueSchema).toEqual(
      struct({
        lines: { type: 'array', items: struct({ sku: { type: 'string' }, at: long }, { name: 'Line' }) },
        to: struct(
          { zip: { type: 'string', optional: true, default: '5' } },
          { optional: true, default: { zip: '1' } },
        ),
      }),
    )
  })

  test('replace.null.with.default=false leaves null alone', async () => {
    const config = { ...V2, spec: 'to.zip:string', 'replace.null.with.default': 'false' }
    expect((await transformed('Cast$Value', config, order)).value).toMatchObject({ to: { zip: null } })
  })

  test('InsertField makes the structs that its path needs', async () => {
    const record = await transformed('InsertField$Value', { ...V2, 'timestamp.field': 'meta.at!' }, order)
    expect(record.value).toMatchObject({ meta: { at: new Date(1_700_000_000_000) } })
    const at = { ...long, name: Logical.timestamp, version: 1, optional: false }
    expect(record.valueSchema!.fields!.at(-1)).toEqual({ name: 'meta', schema: struct({ at }) })
  })

  test('ReplaceField drops and renames inside arrays', async () => {
    const config = { ...V2, include: 'lines.sku', renames: 'lines.sku:id' }
    const record = await transformed('ReplaceField$Value', config, order)
    expect(record.value).toEqual({ lines: [{ id: 7 }] })
    expect(record.valueSchema!.fields).toEqual([
      { name: 'lines', schema: { type: 'array', items: struct({ id: long }, { name: 'Line' }) } },
    ])
  })

  test('HeaderFrom and ValueToKey take a nested field with its schema', async () => {
    const { schema } = to.fields![0]!
    const copy = { ...V2, fields: 'to.zip', headers: 'zip', operation: 'copy' }
    expect((await transformed('HeaderFrom$Value', copy, order)).headers).toEqual([{ key: 'zip', value: 5, schema }])
    expect(await transformed('ValueToKey', { ...V2, fields: 'to.zip' }, order)).toMatchObject({
      key: { 'to.zip': 5 },
      keySchema: struct({ 'to.zip': schema }),
    })
  })

  test('one schema in gives one schema out, so later stages can cache by identity', async () => {
    const flatten = await openTransform('Flatten$Value')
    expect(flatten(sinkRecord(order))!.valueSchema).toBe(flatten(sinkRecord(order))!.valueSchema)
  })
})

test("InsertField fails the task when asked for a source record's offset", async () => {
  const result = transformed('InsertField$Value', { 'offset.field': 'o' }, { value: {}, origin: undefined })
  await expect(result).rejects.toBeInstanceOf(ConfigError)
})

test('a transform leaves its input alone, and gives the same result when it may work in place', async () => {
  let compared = 0
  for (const { name, config, record } of generatedCases(60)) {
    const before = recordToWire(record)
    const transform = await openTransform(name, config).catch(() => undefined)
    const result = await Promise.resolve(record)
      .then(transform ?? (() => null))
      .catch(() => null)
    expect(recordToWire(record)).toEqual(before)
    if (!result || !transform?.fresh) continue
    const side = result[transform.fresh]
    expect(side === record[transform.fresh] && typeof side === 'object' && side !== null).toBe(false)
    const expected = recordToWire(result)
    expect(recordToWire(transform(record, transform.fresh)!)).toEqual(expected)
    compared++
  }
  expect(compared).toBeGreaterThan(100)
})
