import type { Awaitable, Converted, Header, SinkRecord } from '../../api/index.ts'
import type { KafkaRecord } from '../../kafka/index.ts'
import { type OpenConverter, type Stages, converterFailure } from '../stages.ts'
import { describeBytes } from './describe-bytes.ts'
import { refuseOversized } from './record-size.ts'

const NO_HEADERS: readonly Header[] = []

/** Takes a Kafka record through the converters and transforms. Null if it was filtered out; a promise only if need be. */
export function decode(stages: Stages, raw: KafkaRecord): Awaitable<SinkRecord | null> {
  refuseOversized(raw, stages)
  const key = read(stages.key, raw.key, raw)
  if (key instanceof Promise) {
    return key.then(async (converted) => finish(stages, raw, converted, await read(stages.value, raw.value, raw)))
  }
  const value = read(stages.value, raw.value, raw)
  return value instanceof Promise
    ? value.then((converted) => finish(stages, raw, key, converted))
    : finish(stages, raw, key, value)
}

function finish(stages: Stages, raw: KafkaRecord, key: Converted, value: Converted): SinkRecord | null {
  const { topic, partition, offset, timestamp } = raw
  const origin = { topic, partition, offset }
  const record = stages.transform({
    topic,
    partition,
    timestamp: timestamp < 0 ? undefined : timestamp,
    key: key.value,
    keySchema: key.schema,
    value: value.value,
    valueSchema: value.schema,
    headers: readHeaders(stages.header, raw, value.headers),
    origin,
  })
  return record === null || record.origin === origin ? (record as SinkRecord | null) : { ...record, origin }
}

function readHeaders(converter: OpenConverter, raw: KafkaRecord, found = NO_HEADERS): readonly Header[] {
  if (raw.headers.length === 0) return found
  const headers: Header[] = []
  for (const { key, value: bytes } of raw.headers) {
    if (found.some((header) => header.key === key)) continue
    const { value, schema } = read(converter, bytes, raw, key) as Converted
    headers.push({ key, value, schema })
  }
  return found.length === 0 ? headers : [...headers, ...found]
}

function read(open: OpenConverter, bytes: Buffer | null, raw: KafkaRecord, header?: string): Awaitable<Converted> {
  try {
    const converted = open.converter.read(bytes, raw)
    if (!(converted instanceof Promise)) return converted
    return converted.catch((error: unknown) => Promise.reject(unreadable(error, open, bytes, header)))
  } catch (error) {
    throw unreadable(error, open, bytes, header)
  }
}

function unreadable(error: unknown, open: OpenConverter, bytes: Buffer | null, header?: string): unknown {
  return converterFailure(error, open, `read the ${open.role}${header ? ` ${header}` : ''} (${describeBytes(bytes)})`)
}
