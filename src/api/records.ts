import type { Schema } from './schema.ts'
import type { Value } from './values.ts'

/** A header as Kafka stores it. Headers are ordered, and a key may repeat. */
export interface RawHeader {
  readonly key: string
  readonly value: Buffer | null
}

export interface Header {
  readonly key: string
  readonly value: Value
  readonly schema?: Schema
}

/** Where a record is stored in Kafka. */
export interface Position {
  readonly topic: string
  readonly partition: number
  readonly offset: number
}

/** What an event format needs in order to wrap a source's value. */
export interface EventHint {
  /** Stays the same when the same thing is sent again. */
  readonly id: string
  readonly type: string
  readonly source: string
  /** The event's data, if not the record's value. Used only while transforms leave the value as it was. */
  readonly data?: () => Value
}

/** A record between converter and connector. Never change one: a transform returns a copy. */
export interface ConnectRecord {
  readonly topic: string
  readonly partition?: number
  /** Milliseconds since the epoch. */
  readonly timestamp?: number
  readonly key: Value
  readonly keySchema?: Schema
  readonly value: Value
  readonly valueSchema?: Schema
  readonly headers: readonly Header[]
  /** Set on a sink's records, and unaffected by transforms. */
  readonly origin?: Position
  readonly event?: EventHint
}

export interface SinkRecord extends ConnectRecord {
  readonly origin: Position
}

/** A flat map of primitives that names a part of a source, or a place in that part. */
export type SourceMark = Readonly<Record<string, string | number | bigint | boolean | null>>

export interface SourceRecord extends Partial<Omit<ConnectRecord, 'origin'>> {
  readonly topic: string
  readonly value: Value
  /** With `sourceOffset`: stored once this record and all before it in that partition are acknowledged. */
  readonly sourcePartition?: SourceMark
  readonly sourceOffset?: SourceMark
}

/** A null value marks a deletion, unless the record is a CloudEvent that has no data. */
export function isTombstone({ value, headers }: Pick<ConnectRecord, 'value' | 'headers'>): boolean {
  return value === null && !headers.some(({ key }) => /^ce_(?:specversion|id|type)$/i.test(key))
}
