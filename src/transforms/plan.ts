import type { ConnectRecord, Header, Schema, Transform, Value } from '../api/index.ts'

/** What a transform does to the values of one schema, or to schemaless values. */
export interface Plan {
  readonly schema?: Schema
  /** The record is absent when a schema's default is being converted. With `own`, the value may be changed in place. */
  apply(this: void, value: Value, record?: ConnectRecord, own?: boolean): Value
}

export type Planner = (schema: Schema | undefined) => Plan

export function perSchema<T extends object>(
  make: (schema: Schema | undefined) => T,
): (schema: Schema | undefined) => T {
  const made = new WeakMap<Schema, T>()
  let schemaless: T | undefined
  return (schema) => {
    if (schema === undefined) return (schemaless ??= make(undefined))
    let result = made.get(schema)
    if (result === undefined) made.set(schema, (result = make(schema)))
    return result
  }
}

const MAX_TOPICS = 20_000

export function perTopic<T extends string | boolean>(compute: (topic: string) => T): (topic: string) => T {
  const known = new Map<string, T>()
  return (topic) => {
    let result = known.get(topic)
    if (result !== undefined) return result
    if (known.size === MAX_TOPICS) known.clear()
    known.set(topic, (result = compute(topic)))
    return result
  }
}

type Draft = { -readonly [K in keyof ConnectRecord]: ConnectRecord[K] }

/** Spelled out, because a spread is many times slower once it has seen records of several shapes. */
function draft(record: ConnectRecord): Draft {
  const { topic, partition, timestamp, key, keySchema, value, valueSchema, headers, origin, event } = record
  return { topic, partition, timestamp, key, keySchema, value, valueSchema, headers, origin, event }
}

export function withTopic(record: ConnectRecord, topic: string): ConnectRecord {
  const copy = draft(record)
  copy.topic = topic
  return copy
}

export function withHeaders(record: ConnectRecord, headers: readonly Header[]): ConnectRecord {
  const copy = draft(record)
  copy.headers = headers
  return copy
}

/** A record's key or its value. */
export interface Side {
  readonly name: 'key' | 'value'
  value(record: ConnectRecord): Value
  schema(record: ConnectRecord): Schema | undefined
  with(record: ConnectRecord, value: Value, schema: Schema | undefined): ConnectRecord
}

export const KEY: Side = {
  name: 'key',
  value: (record) => record.key,
  schema: (record) => record.keySchema,
  with(record, value, schema) {
    const copy = draft(record)
    copy.key = value
    copy.keySchema = schema
    return copy
  },
}

export const VALUE: Side = {
  name: 'value',
  value: (record) => record.value,
  schema: (record) => record.valueSchema,
  with(record, value, schema) {
    const copy = draft(record)
    copy.value = value
    copy.valueSchema = schema
    return copy
  },
}

/** Rewrites one side of each record. A null leaves the record as it is, unless the plan is to see nulls too. */
export function rewrite(side: Side, planner: Planner, nulls: 'skip' | 'include' = 'skip'): Transform {
  const planFor = perSchema(planner)
  return (record, fresh) => {
    const value = side.value(record)
    if (value === null && nulls === 'skip') return record
    const plan = planFor(side.schema(record))
    return side.with(record, plan.apply(value, record, fresh === side.name), plan.schema)
  }
}

/** As `rewrite`, for plans that never give an object that is in use elsewhere. That spares the next transform a copy. */
export function rebuild(side: Side, planner: Planner, nulls?: 'include'): Transform {
  return Object.assign(rewrite(side, planner, nulls), { fresh: side.name })
}
