// Prints each converter's CPU time per record, here and in Java: npx tsx test/support/formats/measure.ts
import { fileURLToPath } from 'node:url'
import { Decimal, Logical, type Schema, type Value } from '../../../src/api/index.ts'
import type { Config } from '../../../src/config/settings.ts'
import { cleanUp } from '../cleanup.ts'
import { kafkaJars, runConnectDriver } from '../connect-data/driver.ts'
import { TestConverter, converterNamed } from './converters.ts'
import { RegistryStandIn } from './schema-registry.ts'

const struct = (fields: Record<string, Schema>): Schema => ({
  type: 'struct',
  fields: Object.entries(fields).map(([name, schema]) => ({ name, schema })),
})
const STRING: Schema = { type: 'string' }
const order = {
  value: {
    id: 1_745_400_600,
    customer: 'customer-20481',
    email: 'ann@example.com',
    paid: true,
    weight: 2.75,
    total: new Decimal('129.95'),
    placed: new Date('2025-06-03T06:15:00Z'),
    note: null,
    tags: ['gift', 'express'],
    to: { city: 'Rotterdam', zip: '3011' },
  },
  schema: struct({
    id: { type: 'int64' },
    customer: STRING,
    email: STRING,
    paid: { type: 'boolean' },
    weight: { type: 'float64' },
    total: { type: 'bytes', name: Logical.decimal, parameters: { scale: '2' } },
    placed: { type: 'int64', name: Logical.timestamp },
    note: { type: 'string', optional: true },
    tags: { type: 'array', items: STRING },
    to: struct({ city: STRING, zip: STRING }),
  }),
}

const registry = await RegistryStandIn.start()
const rows: { converter: string; about?: string; config?: Config; value: Value; schema?: Schema }[] = [
  { converter: 'JsonConverter', about: 'plain', config: { 'schemas.enable': 'false' }, ...order },
  { converter: 'JsonConverter', about: 'envelope', ...order },
  { converter: 'AvroConverter', config: registry.config, ...order },
  { converter: 'EventFormatConverter', about: 'CloudEvents', ...order },
  { converter: 'EventFormatConverter', about: 'raw', config: { reader: 'raw', writer: 'raw' }, ...order },
  { converter: 'SimpleHeaderConverter', about: 'text', value: 'customer-20481' },
  { converter: 'SimpleHeaderConverter', about: 'number', value: 20_481 },
  { converter: 'StringConverter', value: 'customer-20481' },
  { converter: 'ByteArrayConverter', value: Buffer.from('customer-20481') },
  { converter: 'LongConverter', value: 1_745_400_600_000 },
  { converter: 'DoubleConverter', value: 2.75 },
]

function nanos(work: () => unknown): number {
  const results: unknown[] = []
  let least = Infinity
  for (let round = 0; round < 6; round++) {
    const start = process.cpuUsage()
    for (let index = 0; index < 30_000; index++) results[index % 64] = work()
    const { user, system } = process.cpuUsage(start)
    least = Math.min(least, (user + system) / 30)
  }
  return Math.round(least)
}

const from = { topic: 'topic', timestamp: 0, headers: [] }
const record = { topic: 'topic', key: null, value: null, headers: [], event: { id: '1', type: 'job', source: '/jobs' } }
const table: Record<string, string | number>[] = []
const requests: object[] = []
for (const { converter: name, about = '', config, value, schema } of rows) {
  const opened = await TestConverter.open(name, config)
  const bytes = (await opened.write(value, schema))!
  const typed = await opened.read(bytes)
  await opened.write(typed.value, typed.schema)
  const read = nanos(() => opened.converter.read(bytes, from))
  const write = nanos(() => opened.converter.write(typed.value, typed.schema, { record, headers: [] }))
  table.push({ name, about, bytes: bytes.length, read, write })
  // Java Connect has no event formats, so its JsonConverter gets the same bytes. Bare Avro is less than a converter does.
  const events = name === 'EventFormatConverter'
  const java = {
    converter: converterNamed(events ? 'JsonConverter' : name).name,
    config: events ? { 'schemas.enable': 'false' } : config,
  }
  requests.push({
    ...(name === 'AvroConverter' ? { avro: registry.schemaOf(bytes) } : java),
    bytes: bytes.toString('base64'),
  })
}

// The tests' JVM stops at the quick compiler, and this variable is the one way to override a command line.
process.env._JAVA_OPTIONS = '-XX:TieredStopAtLevel=4'
const source = fileURLToPath(new URL('MeasureDriver.java', import.meta.url))
const coordinates = ['org.apache.avro:avro:1.12.2', ...kafkaJars('connect-json', 'connect-api', 'connect-runtime')]
// The first two passes only let the compiler finish.
const passes = [requests, requests, requests].flat()
const java = (await runConnectDriver<{ read: number; write: number }>({ source, coordinates }, passes)).slice(
  -rows.length,
)
console.log('Nanoseconds of CPU time per record')
console.table(table.map((row, index) => ({ ...row, 'Java read': java[index]!.read, 'Java write': java[index]!.write })))
await cleanUp()
