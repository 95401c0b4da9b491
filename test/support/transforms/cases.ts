import fc from 'fast-check'
import { type ConnectRecord, Decimal, type Value, isObject } from '../../../src/api/index.ts'
import type { Config } from '../../../src/config/settings.ts'
import { SCALAR_TYPES } from '../../../src/transforms/scalars.ts'
import {
  fieldNames,
  samples,
  scalarSchemas,
  schemalessObjects,
  structSchemas,
  typedValues,
} from '../connect-data/generators.ts'
import type { Typed } from '../connect-data/wire.ts'
import { sinkRecord } from '../plugin.ts'
import type { StepCase } from './oracle.ts'

const one = fc.constantFrom
const some = (entries: fc.Arbitrary<string>): fc.Arbitrary<string> =>
  fc.uniqueArray(entries, { minLength: 1, maxLength: 2 }).map((list) => list.join(','))

const TEXTS = [
  '12',
  '-7',
  '+5',
  '300',
  '1.5',
  '1e3',
  '2.5f',
  'NaN',
  'true',
  'FALSE',
  '',
  '9007199254740993',
  '2025-04-23',
]
const NUMBERS = [0, 1, 0.5, -128, 1_745_400_600_000, -1, new Decimal('10.0'), new Decimal('1.5E3')]
const looseScalars = one<Value>(...TEXTS, ...NUMBERS)

const contents: fc.Arbitrary<Typed> = fc.oneof(
  { weight: 8, arbitrary: typedValues(structSchemas(2)) },
  { weight: 2, arbitrary: typedValues(structSchemas(1).map((schema) => ({ ...schema, optional: true }))) },
  { weight: 5, arbitrary: schemalessObjects(2).map((value) => ({ value })) },
  { weight: 3, arbitrary: fc.record({ a: looseScalars, b: looseScalars }).map((value) => ({ value })) },
  { weight: 2, arbitrary: typedValues(scalarSchemas) },
  { weight: 2, arbitrary: fc.option(looseScalars, { freq: 3 }).map((value) => ({ value })) },
)

/** Mostly names that the value has. */
function namesIn({ value }: Typed): fc.Arbitrary<string> {
  const own = isObject(value) ? Object.keys(value) : []
  return own.length === 0 ? fieldNames : fc.oneof({ weight: 6, arbitrary: one(...own) }, fieldNames)
}

function pathsIn(content: Typed): fc.Arbitrary<string> {
  return namesIn(content).chain((name) => {
    const inner = isObject(content.value) ? content.value[name] : undefined
    return isObject(inner) ? namesIn({ value: inner }).map((next) => `\`${name}\`.${next}`) : one(name)
  })
}

type Keys = Record<string, fc.Arbitrary<string>>

function config(always: Keys, sometimes: Keys = {}): fc.Arbitrary<Config> {
  const keys = { ...always, ...sometimes, 'replace.null.with.default': one('true', 'false') }
  return fc.record<Config>(keys, { requiredKeys: Object.keys(always), noNullPrototype: true })
}

const V2 = { 'field.syntax.version': one('V2') }
const types = one(...SCALAR_TYPES)
const pair = (left: fc.Arbitrary<string>, right: fc.Arbitrary<string>): fc.Arbitrary<string> =>
  fc.tuple(left, right).map((parts) => parts.join(':'))
const patterns = one('yyyy-MM-dd', "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", 'yyyyMMdd', 'YYYY-ww')
const headerNames = one('h', 'trace', 'other')
const regexes = one('(.*)', 'shop\\.(.*)', '(?!shop)(\\w+)', '(?<db>[a-z]+)\\.(\\w+?)s?', '(?i)(ORDERS)')

const CONFIGS: Record<string, (content: Typed) => fc.Arbitrary<Config>> = {
  Cast$: (content) => config({ spec: isObject(content.value) ? some(pair(namesIn(content), types)) : types }),
  ExtractField$: (content) => fc.oneof(config({ field: namesIn(content) }), config({ field: pathsIn(content), ...V2 })),
  Flatten$: () => config({}, { delimiter: one('_', '', '--') }),
  HeaderFrom$: (content) =>
    config({ fields: some(namesIn(content)), headers: some(headerNames), operation: one('move', 'copy') }),
  HoistField$: () => config({ field: fieldNames }),
  InsertField$: (content) =>
    config(
      {},
      {
        'topic.field': one('topic', 'topic!', 'topic?'),
        'partition.field': one('partition', 'partition!'),
        'offset.field': one('offset', 'offset!'),
        'timestamp.field': one('at', 'at!'),
        'static.field': fc.oneof(one('site', 'site!'), namesIn(content)),
        'static.value': one('north', ''),
      },
    ),
  MaskField$: (content) => config({ fields: some(namesIn(content)) }, { replacement: one('***', '7', '2.5', '300') }),
  ReplaceField$: (content) =>
    config(
      {},
      {
        include: some(namesIn(content)),
        exclude: some(namesIn(content)),
        renames: some(pair(namesIn(content), one('x', 'y', 'a', '__proto__'))),
      },
    ),
  SetSchemaMetadata$: () => config({}, { 'schema.name': one('shop.Renamed'), 'schema.version': one('2', '9') }),
  TimestampConverter$: (content) =>
    config(
      {
        'target.type': one('string', 'unix', 'Date', 'Time', 'Timestamp'),
        field: isObject(content.value) ? namesIn(content) : one(''),
      },
      { format: patterns, 'unix.precision': one('seconds', 'milliseconds', 'microseconds', 'nanoseconds') },
    ),
  ValueToKey: (content) =>
    fc.oneof(config({ fields: some(namesIn(content)) }), config({ fields: some(pathsIn(content)), ...V2 })),
  RegexRouter: () => config({ regex: regexes, replacement: one('$1', 'to-$1-$0', 'fixed', '\\$1', '') }),
  TimestampRouter: () =>
    config({}, { 'topic.format': one('${timestamp}.${topic}.${timestamp}', 'x'), 'timestamp.format': patterns }),
  InsertHeader: () =>
    config({
      header: headerNames,
      'value.literal': one('north', '7', '70000', '1.5', 'true', '2025-04-23', '[1,2]', '{"a":"b"}', '007', ''),
    }),
  DropHeaders: () => config({ headers: some(headerNames) }),
  Filter: () => config({}),
  TopicNameMatches: () => config({ pattern: regexes }),
  HasHeaderKey: () => config({ name: headerNames }),
  RecordIsTombstone: () => config({}),
}

const surroundings = fc.record({
  topic: one('orders', 'shop.orders', 'shop.items'),
  partition: fc.nat(5),
  timestamp: fc.option(fc.integer({ min: 0, max: 4e12 }), { nil: undefined, freq: 10 }),
  headers: fc.array(fc.record({ key: headerNames, value: one('v', 3, null) }), { maxLength: 3 }),
  origin: fc.nat().map((offset) => ({ topic: 'orders', partition: 0, offset })),
})

/** Seeded configs and records for each of Kafka's transforms and predicates. */
export function generatedCases(perSidedTransform: number): StepCase[] {
  return Object.entries(CONFIGS).flatMap(([prefix, configFor]) => {
    const sided = prefix.endsWith('$')
    const cases = contents.chain((content) =>
      fc.tuple(configFor(content), surroundings, fc.boolean()).map(([config, parts, onKey]): StepCase => {
        const { value, schema } = content
        const side: Partial<ConnectRecord> =
          sided && onKey ? { key: value, keySchema: schema, value: 'v' } : { key: 'k', value, valueSchema: schema }
        const name = sided ? prefix + (onKey ? 'Key' : 'Value') : prefix
        return { name, config, record: sinkRecord({ ...parts, ...side }) }
      }),
    )
    return samples(cases, sided || prefix === 'ValueToKey' ? perSidedTransform : 100)
  })
}
