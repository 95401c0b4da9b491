import {
  type Awaitable,
  type Outgoing,
  type RawHeader,
  type Schema,
  type SourceRecord,
  type Value,
  kindOf,
} from '../../api/index.ts'
import type { OutgoingRecord } from '../../kafka/index.ts'
import { type OpenConverter, type Stages, converterFailure } from '../stages.ts'

/** Takes a source's record through the transforms and converters. Null if it was filtered out. */
export async function encode(stages: Stages, source: SourceRecord): Promise<OutgoingRecord | null> {
  let record = stages.transform({
    topic: source.topic,
    partition: source.partition,
    timestamp: source.timestamp,
    key: source.key ?? null,
    keySchema: source.keySchema,
    value: source.value,
    valueSchema: source.valueSchema,
    headers: source.headers ?? [],
    event: source.event,
  })
  if (record === null) return null
  // The event's own data would bring back whatever a transform has masked or removed.
  if (record.event && record.value !== source.value) record = { ...record, event: { ...record.event, data: undefined } }
  const headers: RawHeader[] = []
  const to = { record, headers }
  for (const { key, value, schema } of record.headers) {
    headers.push({ key, value: await write(stages.header, value, schema, to) })
  }
  const key = await write(stages.key, record.key, record.keySchema, to)
  const value = await write(stages.value, record.value, record.valueSchema, to)
  return { topic: record.topic, partition: record.partition, timestamp: record.timestamp, key, value, headers }
}

function write(open: OpenConverter, value: Value, schema: Schema | undefined, to: Outgoing): Awaitable<Buffer | null> {
  const refuse = (error: unknown): never => {
    throw converterFailure(error, open, `write the ${open.role} (${kindOf(value)})`)
  }
  try {
    const bytes = open.converter.write(value, schema, to)
    return bytes instanceof Promise ? bytes.catch(refuse) : bytes
  } catch (error) {
    return refuse(error)
  }
}
