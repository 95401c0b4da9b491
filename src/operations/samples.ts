import { Ajv } from 'ajv'
import { ConfigError, type Value, type ValueObject, stringifyJson } from '../api/index.ts'
import type { KafkaRecord } from '../kafka/index.ts'
import type { Plan } from '../runtime/plan/plan.ts'
import type { Shelf } from './workbench.ts'

export const MOST_SAMPLES = 100
/** Transaction markers take up offsets too. */
const SPARE_OFFSETS = 3
const MOST_PARTITIONS = 50

/** A record as a user writes it. A string is its text, and any other JSON is written as JSON. */
export interface Sample {
  readonly topic?: string
  readonly key?: Value
  readonly value?: Value
  readonly value_base64?: string
  readonly headers?: ValueObject
  readonly timestamp?: number
}

export const sampleSchema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    topic: { type: 'string' },
    key: { description: 'A string is the text itself; other JSON is written as JSON.' },
    value: { description: 'Like the key. Null or absent is a tombstone.' },
    value_base64: { type: 'string' },
    headers: { type: 'object' },
    timestamp: { type: 'integer', minimum: 0, maximum: 8.64e15 },
  },
}

/** For samples that did not come through the REST API, which applies the same schema. */
export function checkedSamples(items: readonly Value[]): Sample[] {
  const isSample = new Ajv().compile<Sample>(sampleSchema)
  return items.map((item, index) => {
    if (isSample(item)) return item
    const { instancePath, message } = isSample.errors![0]!
    throw new ConfigError(
      instancePath
        ? `The ${instancePath.slice(1)} of record ${index + 1} ${message}`
        : `Record ${index + 1} must be an object with only ${Object.keys(sampleSchema.properties).join(', ')}`,
    )
  })
}

function bytesOf(value: Value = null): Buffer | null {
  return value === null ? null : Buffer.from(typeof value === 'string' ? value : stringifyJson(value))
}

export function recordOf(sample: Sample, index: number, plan: Plan): KafkaRecord {
  const topics = plan.type === 'sink' ? plan.sink.topics : ['preview']
  const topic = sample.topic ?? (topics?.length === 1 ? topics[0] : undefined)
  if (topic === undefined)
    throw new ConfigError(`Sample ${index + 1} needs a topic, since the connector may read several`)
  if (/[^\w\s+/=-]/.test(sample.value_base64 ?? ''))
    throw new ConfigError(`The value_base64 of sample ${index + 1} is not base64`)
  if (sample.value_base64 !== undefined && sample.value !== undefined)
    throw new ConfigError(`Sample ${index + 1} has both value and value_base64`)
  const headers = Object.entries(sample.headers ?? {})
  return {
    topic,
    partition: 0,
    offset: index,
    timestamp: sample.timestamp ?? Date.now(),
    key: bytesOf(sample.key),
    value: sample.value_base64 === undefined ? bytesOf(sample.value) : Buffer.from(sample.value_base64, 'base64'),
    headers: headers.map(([key, value]) => ({ key, value: bytesOf(value) })),
  }
}

/** The newest records of a browser's topics, oldest first. */
export async function lastRecords({ browser, extents }: Shelf, count: number): Promise<KafkaRecord[]> {
  const filled = extents.filter(({ start, end }) => end > start)
  let newest: KafkaRecord[] = []
  for (const extent of filled.slice(0, MOST_PARTITIONS)) {
    const start = Math.max(extent.start, extent.end - count * SPARE_OFFSETS)
    const tail: KafkaRecord[] = []
    for await (const record of browser.read({ ...extent, start })) if (tail.push(record) > count) tail.shift()
    newest = [...newest, ...tail].sort((a, b) => a.timestamp - b.timestamp).slice(-count)
  }
  return newest
}
