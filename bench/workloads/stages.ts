// What converters and transforms cost inside a worker, between Kafka and connectors that do next to nothing.
import { PLAIN_JSON, JSON_WITH_SCHEMA, clickJson, countingSink, repeatingSource } from '../connectors.ts'
import { CPU, type Pass, runPass, times } from '../pass.ts'
import { Target } from '../target/index.ts'
import type { Config, Worker } from '../worker.ts'
import type { Bench, Workload } from '../workload.ts'
import { type Format, clickFormats, withSchema } from './formats.ts'

/** All rows of a workload share a worker, so only the first has much to compile. */
const FIRST_WARM_UP_MS = 6000
const WARM_UP_MS = 1000

interface Row {
  readonly title: string
  readonly alone?: boolean
  pass(worker: Worker): Promise<Pass>
}

function compare(id: string, rowsOf: (bench: Bench, target: Target) => Promise<Row[]>): Workload {
  return {
    id,
    plugins: 'twins',
    async run(bench) {
      const rows = await rowsOf(bench, await Target.start())
      for (const side of bench.sides) {
        await bench.withWorker(side, async (worker) => {
          for (const [index, row] of rows.filter(({ alone }) => !alone || !side.isJava).entries()) {
            const results = await bench.repeat(index === 0 ? FIRST_WARM_UP_MS : WARM_UP_MS, () => row.pass(worker))
            bench.note(row.title, side, results, { cpu: times(CPU, 1) })
          }
        })
      }
    },
  }
}

async function reading(bench: Bench, target: Target, formats: readonly Format[], count: number): Promise<Row[]> {
  const records = bench.scaled(count)
  const rows: Row[] = []
  for (const format of formats) {
    const config = {
      ...countingSink(target, await bench.topics.fill({ ...format, records }), records),
      ...format.config,
    }
    rows.push({ ...format, pass: (worker) => runPass(worker, target, config, { records, summed: true }) })
  }
  return rows
}

const WIDTHS = { Boolean: 1, Short: 2, Integer: 4, Long: 8, Float: 4, Double: 8 }

function binary(name: string, value: Format['value']): Format {
  return { title: name, config: { 'value.converter': `org.apache.kafka.connect.converters.${name}Converter` }, value }
}

export const converters = compare('converters', async (bench, target) => {
  const headers: Format = {
    title: 'String, with three headers',
    config: {},
    value: clickJson,
    headers: (number) => ({ trace: `trace-${number}`, attempt: String(number % 3), site: 'north' }),
  }
  const scalars = [
    binary('ByteArray', clickJson),
    ...Object.entries(WIDTHS).map(([name, width]) => binary(name, (number) => Buffer.alloc(width, number % 2))),
  ]
  const rows = [
    ...(await reading(bench, target, [...(await clickFormats()), headers], 200_000)),
    ...(await reading(bench, target, scalars, 500_000)),
  ]
  return rows.map((row) => ({ ...row, title: `Read ${row.title}` }))
})

export const writers = compare('writers', async (bench, target) => {
  const records = bench.scaled(150_000)
  const topic = await bench.topics.create()
  return (await clickFormats()).map(({ title, alone, config }) => ({
    title: `Write ${title}`,
    alone,
    pass: (worker) =>
      runPass(worker, target, { ...repeatingSource(target, topic, records), ...config }, { records, summed: true }),
  }))
})

type Chain = Record<string, Config>

export const MIXED_CHAIN: Chain = {
  ReplaceField$Value: { exclude: 'note', renames: 'qty:quantity' },
  MaskField$Value: { fields: 'email' },
  TimestampConverter$Value: { field: 'at', 'target.type': 'string', format: 'yyyy-MM-dd HH:mm:ss' },
  InsertField$Value: { 'topic.field': 'topic', 'offset.field': 'offset' },
  RegexRouter: { regex: 'bench-(.*)', replacement: '$1' },
}
const FIELD_CHAIN: Chain = {
  Flatten$Value: { delimiter: '_' },
  Cast$Value: { spec: 'id:string,qty:int32' },
  MaskField$Value: { fields: 'email' },
  InsertField$Value: { 'static.field': 'site', 'static.value': 'north' },
  ValueToKey: { fields: 'id' },
}
const HEADER_CHAIN: Chain = {
  TimestampConverter$Value: { field: 'note', 'target.type': 'unix', format: "yyyy-MM-dd'T'HH:mm:ss.SSSXXX" },
  HeaderFrom$Value: { fields: 'email', headers: 'email', operation: 'move' },
  InsertHeader: { header: 'site', 'value.literal': 'north' },
  ExtractField$Value: { field: 'to' },
  TimestampRouter: {},
}

export function chainConfig(chain: Chain): Config {
  const steps = Object.entries(chain).map(([name, config]) => ({
    type: `org.apache.kafka.connect.transforms.${name}`,
    ...config,
  }))
  const keys = steps.flatMap((step, index) =>
    Object.entries(step).map(([key, value]) => [`transforms.step${index}.${key}`, value] as const),
  )
  return { transforms: steps.map((_, index) => `step${index}`).join(','), ...Object.fromEntries(keys) }
}

export function order(number: number): object {
  return {
    id: number,
    qty: number % 9,
    email: `user-${number}@example.com`,
    note: '2025-04-23T09:30:00.500+02:00',
    at: 1_745_400_600_000 + number,
    to: { zip: '10115', city: 'Berlin' },
  }
}

export const chains = compare('chains', (bench, target) => {
  const plain = (title: string, chain: Chain): Format => ({
    title: `JSON, five transforms: ${title}`,
    config: { ...PLAIN_JSON, ...chainConfig(chain) },
    value: (number) => JSON.stringify(order(number)),
  })
  const typed: Format = {
    title: 'JSON with schema, five transforms: mixed',
    config: { ...JSON_WITH_SCHEMA, ...chainConfig(MIXED_CHAIN) },
    value: (number) => withSchema(order(number)),
  }
  const formats = [plain('mixed', MIXED_CHAIN), plain('fields', FIELD_CHAIN), plain('times, headers', HEADER_CHAIN)]
  return reading(bench, target, [...formats, typed], 150_000)
})
