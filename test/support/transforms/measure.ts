// Prints the CPU time per record of five-step chains, here and in Java: npx tsx test/support/transforms/measure.ts
import { deepStrictEqual } from 'node:assert'
import { type ConnectRecord, type Schema, type Value, parseJson, stringifyJson } from '../../../src/api/index.ts'
import { cleanUp } from '../cleanup.ts'
import { runConnectDriver } from '../connect-data/driver.ts'
import { sinkRecord } from '../plugin.ts'
import { struct } from './change-events.ts'
import { type RecordWire, comparable, recordToWire, transformDriver } from './oracle.ts'
import { type Step, openTransform, pluginNamed } from './steps.ts'

const ROUNDS = 8
const COUNT = 50_000

const CHAINS: Record<string, Step[]> = {
  mixed: [
    { name: 'ReplaceField$Value', config: { exclude: 'note', renames: 'qty:quantity' } },
    { name: 'MaskField$Value', config: { fields: 'email' } },
    {
      name: 'TimestampConverter$Value',
      config: { field: 'at', 'target.type': 'string', format: 'yyyy-MM-dd HH:mm:ss' },
    },
    { name: 'InsertField$Value', config: { 'topic.field': 'topic', 'offset.field': 'offset' } },
    { name: 'RegexRouter', config: { regex: 'shop\\.(.*)', replacement: '$1' } },
  ],
  parsing: [
    {
      name: 'TimestampConverter$Value',
      config: { field: 'note', 'target.type': 'unix', format: "yyyy-MM-dd'T'HH:mm:ss.SSSXXX" },
    },
    { name: 'HeaderFrom$Value', config: { fields: 'email', headers: 'email', operation: 'move' } },
    { name: 'InsertHeader', config: { header: 'site', 'value.literal': 'north' } },
    { name: 'ExtractField$Value', config: { field: 'to' } },
    { name: 'TimestampRouter', config: {} },
  ],
  fields: [
    { name: 'Flatten$Value', config: { delimiter: '_' } },
    { name: 'Cast$Value', config: { spec: 'id:string,qty:int32' } },
    { name: 'MaskField$Value', config: { fields: 'email' } },
    { name: 'InsertField$Value', config: { 'static.field': 'site', 'static.value': 'north' } },
    { name: 'ValueToKey', config: { fields: 'id' } },
  ],
}

function order(width: number, withSchema: boolean): ConnectRecord {
  const extra = Array.from({ length: width - 6 }, (_, index) => [`column${index}`, index % 2 ? 'text' : index])
  const fields = {
    id: 7,
    qty: 2,
    email: 'a@example.com',
    note: '2025-04-23T09:30:00.500+02:00',
    at: 1_745_400_600_000,
    to: { zip: '1', city: 'c' },
  }
  const value = parseJson(stringifyJson({ ...fields, ...Object.fromEntries(extra) }))
  return sinkRecord({ topic: 'shop.orders', value, valueSchema: withSchema ? schemaOf(value) : undefined })
}

function schemaOf(value: Value): Schema {
  if (typeof value !== 'object') return { type: typeof value === 'string' ? 'string' : 'int64' }
  return struct(Object.fromEntries(Object.entries(value!).map(([name, member]) => [name, schemaOf(member)])))
}

async function measureHere(steps: Step[], record: ConnectRecord): Promise<{ ns: number; record: ConnectRecord }> {
  const chain = await Promise.all(steps.map(({ name, config }) => openTransform(name, config)))
  const results = Array.from({ length: 64 }, () => record)
  let least = Infinity
  for (let round = 0; round < ROUNDS; round++) {
    const start = process.cpuUsage()
    for (let index = 0; index < COUNT; index++) {
      let result = record
      let fresh
      for (const transform of chain) {
        result = transform(result, fresh)!
        fresh = transform.fresh
      }
      results[index % results.length] = result
    }
    const { user, system } = process.cpuUsage(start)
    least = Math.min(least, user + system)
  }
  return { ns: Math.round((least * 1000) / COUNT), record: results[0]! }
}

const rows = Object.entries(CHAINS).flatMap(([chain, steps]) =>
  [10, 30].flatMap((width) =>
    [false, true].map((schema) => ({ chain, width, schema, steps, record: order(width, schema) })),
  ),
)
// The tests' JVM stops at the quick compiler, and this variable is the one way to override a command line.
process.env._JAVA_OPTIONS = '-XX:TieredStopAtLevel=4'
const java = await runConnectDriver<{ ns: number; record: RecordWire }>(
  transformDriver(),
  rows.map(({ steps, record }) => ({
    chain: steps.map(({ name, config }) => ({ type: pluginNamed(name).name, config })),
    record: recordToWire(record),
    rounds: ROUNDS,
    count: COUNT,
  })),
)
const table = []
for (const [index, { chain, width, schema, steps, record }] of rows.entries()) {
  const here = await measureHere(steps, record)
  deepStrictEqual(comparable(recordToWire(here.record)), comparable(java[index]!.record))
  table.push({ chain, fields: width, schema, 'Millrace ns': here.ns, 'Java ns': java[index]!.ns })
}
console.table(table)
await cleanUp()
