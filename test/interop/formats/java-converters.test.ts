import { fileURLToPath } from 'node:url'
import fc from 'fast-check'
import { type Schema, stringifyJson } from '../../../src/api/index.ts'
import type { Config } from '../../../src/config/settings.ts'
import { schemaToJson } from '../../../src/formats/json/schema-json.ts'
import { kafkaJars, runConnectDriver } from '../../support/connect-data/driver.ts'
import { samples, schemalessValues, structSchemas, typedValues } from '../../support/connect-data/generators.ts'
import { type Typed, canonical, toWire } from '../../support/connect-data/wire.ts'
import { TestConverter, converterNamed } from '../../support/formats/converters.ts'

interface Case {
  converter: string
  config?: Config
  write?: Typed
  read?: Buffer | null
}

const base64 = (bytes: Buffer | null) => bytes && bytes.toString('base64')
const typed = samples(typedValues(), 400)
const schemaless = samples(schemalessValues(), 200).map((value) => ({ value }))

// All cases go through one JVM: each test asks for its own while the file is being collected.
const asked: Case[] = []
let answers: Record<string, unknown>[]

function ask(cases: Case[]) {
  const first = asked.length
  asked.push(...cases)
  return () => cases.map((one, index) => ({ ...one, java: answers[first + index]! }))
}

beforeAll(async () => {
  const source = fileURLToPath(new URL('../../support/formats/ConverterDriver.java', import.meta.url))
  answers = await runConnectDriver(
    { source, coordinates: kafkaJars('connect-json', 'connect-api', 'connect-runtime') },
    asked.map(({ converter, config, write, read = null }) => ({
      converter: converterNamed(converter).name,
      config,
      ...(write ? { write: toWire(write) } : { read: base64(read) }),
    })),
  )
}, 300_000)

/**
 * Leaves out the two ways in which equal JSON or text may be spelled differently: Jackson's upper-case and surrogate
 * escapes, and the spare digits that Java prints for some floats before version 19.
 */
function respelled(bytes: unknown): string | null {
  if (typeof bytes !== 'string') return null
  return Buffer.from(bytes, 'base64')
    .toString()
    .replace(/\\\\|\\u([0-9a-f]{4})/gi, (match, hex) => (hex ? String.fromCharCode(parseInt(hex, 16)) : match))
    .replace(/\d\.\d+E-?\d+/g, (text) => (text.split('E')[0]!.length > 10 ? `~${Number(text)}` : sameFloat(text)))
}

function sameFloat(text: string): string {
  const float = Math.fround(Number(text))
  return `~${float !== 0 && Number.isFinite(float) ? float : Number(text)}`
}

function testWrites(title: string, converter: string, config: Config, inputs: Typed[], spell = respelled) {
  const results = ask(inputs.map((write) => ({ converter, config, write })))
  test(`${converter} writes what Java writes: ${title}`, async () => {
    const ours = await TestConverter.open(converter, config)
    for (const { write, java } of results()) {
      const bytes = base64(await ours.write(write!.value, write!.schema))
      expect({ write, text: spell(bytes), error: undefined }).toEqual({
        write,
        text: spell(java.bytes),
        error: java.error,
      })
    }
  })
}

function testReads(title: string, converter: string, config: Config, inputs: (Buffer | string | null)[]) {
  const results = ask(
    inputs.map((read) => ({ converter, config, read: typeof read === 'string' ? Buffer.from(read) : read })),
  )
  test(`${converter} reads what Java reads: ${title}`, async () => {
    const ours = await TestConverter.open(converter, config)
    for (const { read, java } of results()) {
      const result = await ours.read(read!).then(toWire, () => 'refused')
      const input = read?.toString()
      expect({ input, result: canonical(result) }).toEqual({ input, result: java.error ? 'refused' : canonical(java) })
    }
  })
}

async function writtenBy(converter: string, config: Config, inputs: Typed[]) {
  const ours = await TestConverter.open(converter, config)
  return Promise.all(inputs.map(({ value, schema }) => ours.write(value, schema)))
}

const KEEP_NULLS = { 'replace.null.with.default': 'false' }
const PLAIN = { 'schemas.enable': 'false' }
const NUMERIC = { 'decimal.format': 'NUMERIC' }

testWrites('envelopes', 'JsonConverter', {}, [...typed, ...schemaless])
testWrites('numeric decimals', 'JsonConverter', NUMERIC, typed)
testWrites('nulls kept', 'JsonConverter', KEEP_NULLS, typed)
testWrites('plain JSON', 'JsonConverter', PLAIN, [...typed, ...schemaless])

const envelopes = await writtenBy('JsonConverter', KEEP_NULLS, [...typed, ...schemaless])
testReads('envelopes', 'JsonConverter', {}, envelopes)
testReads('nulls kept', 'JsonConverter', KEEP_NULLS, envelopes)
testReads('numeric decimals', 'JsonConverter', {}, await writtenBy('JsonConverter', NUMERIC, typed))
testReads('plain JSON', 'JsonConverter', PLAIN, [null, ...schemaless.map(({ value }) => stringifyJson(value))])

const order = '{"type":"struct","fields":[{"field":"a","type":"int32"},{"field":"b","type":"string","default":"x"}]}'
testReads('odd and broken envelopes', 'JsonConverter', {}, [
  `{"payload":{"a":1,"undeclared":2},"schema":${order}}`,
  `{"schema":${order},"payload":{"a":1.0,"b":null}}`,
  `{"schema":${order},"payload":{"b":"y"}}`,
  `{"schema":${order},"payload":{"a":1},"more":1}`,
  `{"schema":${order},"payload":[]}`,
  `{"schema":${order},"payload":null}`,
  `{"schema":${order}}`,
  '{"schema":{"type":"decimal"},"payload":1}',
  '{"schema":{"type":"array"},"payload":[]}',
  '{"schema":{"type":"bytes"},"payload":"@@@@"}',
  '{"schema":{"type":"map","keys":{"type":"int8"},"values":{"type":"int8"}},"payload":[[1]]}',
  '{"schema":{"type":"int32","name":"org.apache.kafka.connect.data.Time"},"payload":-1}',
  '{"schema":{"type":"string","parameters":{"a":1}},"payload":""}',
  '{"a":1}',
  '',
])

for (const [index, schema] of samples(structSchemas(), 5).entries()) {
  const payloads = await writtenBy('JsonConverter', PLAIN, samples(typedValues(fc.constant(schema)), 20))
  testReads(`schema.content ${index + 1}`, 'JsonConverter', { 'schema.content': schemaToJson(schema, false) }, payloads)
}

function holds(schema: Schema | undefined, wanted: (schema: Schema) => boolean): boolean {
  if (!schema) return false
  const inner = [schema.items, schema.keys, schema.values, ...(schema.fields ?? []).map((field) => field.schema)]
  return wanted(schema) || inner.some((one) => holds(one, wanted))
}

// Java prints the address of a byte array.
const printable = typed.filter(({ schema }) => !holds(schema, ({ type, name }) => type === 'bytes' && !name))
testWrites("Java's text form", 'StringConverter', {}, [...printable, ...schemaless])
for (const [encoding, text] of Object.entries({
  'UTF-16': 'Grüße 😀',
  'UTF-16LE': 'Grüße 😀',
  'ISO-8859-1': 'Grüße\u0080',
  'US-ASCII': 'plain',
  'windows-1252': '5 €',
  Shift_JIS: '日本',
})) {
  const config = { 'converter.encoding': encoding }
  const inputs = [{ value: text }, { value: '' }, { value: null }]
  testWrites(encoding, 'StringConverter', config, inputs, String)
  testReads(encoding, 'StringConverter', config, await writtenBy('StringConverter', config, inputs))
}

for (const [converter, type] of Object.entries({
  ByteArrayConverter: 'bytes',
  BooleanConverter: 'boolean',
  ShortConverter: 'int16',
  IntegerConverter: 'int32',
  LongConverter: 'int64',
  FloatConverter: 'float32',
  DoubleConverter: 'float64',
} as const)) {
  const inputs = samples(typedValues(fc.constant({ type, optional: true })), 40)
  const anyBytes = samples(fc.uint8Array({ maxLength: 9 }), 60).map((bytes) => Buffer.from(bytes))
  testWrites('its own type', converter, {}, inputs, String)
  testReads('any bytes', converter, {}, [...(await writtenBy(converter, {}, inputs)), ...anyBytes])
}

// Java writes any instant before 1970 as a time of day, which loses the day.
const since1970 = typed.filter((one) => !JSON.stringify(toWire(one)).includes('"date":-'))
testWrites('any value', 'SimpleHeaderConverter', {}, [...since1970, ...schemaless])
testReads('text that it would write', 'SimpleHeaderConverter', {}, [
  null,
  '',
  ' ',
  'true',
  'false',
  'TRUE',
  'p-7',
  '12ab',
  '{',
  '[1,',
  '"quoted"',
  '1.2.3',
  '0',
  '-128',
  '128',
  '32768',
  '-2147483649',
  '9007199254740993',
  '9223372036854775808',
  '1.5',
  '-0.25',
  '2025-06-03',
  '06:15:00.250Z',
  '2025-06-03T06:15:00.250Z',
  '2025-06-03T06:15:00Z',
  '[1,300]',
  '["a","b"]',
  '[true]',
  '{"a":1,"b":70000}',
  '{"a":"x"}',
])
