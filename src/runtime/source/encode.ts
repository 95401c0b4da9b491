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

/** Takes a source's record through the transforms and converters. Null if filtered out; a promise only if need be. */
export function encode(stages: Stages, source: SourceRecord): Awaitable<OutgoingRecord | null> {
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
    headers.push({ key, value: write(stages.header, value, schema, to) as Buffer | null })
  }
  const key = write(stages.key, record.key, record.keySchema, to)
  return key instanceof Promise ? key.then((bytes) => withValue(stages, bytes, to)) : withValue(stages, key, to)
}

function withValue(stages: Stages, key: Buffer | null, to: Outgoing): Awaitable<OutgoingRecord> {
  const { topic, partition, timestamp, value, valueSchema } = to.record
  const finish = (value: Buffer | null): OutgoingRecord => ({
    topic,
    partition,
    timestamp,
    key,
    value,
    headers: to.headers,
  })
  const bytes = write(stages.value, value, valueSchema, to)
  return bytes instanceof Promise ? bytes.then(finish) : finish(bytes)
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
