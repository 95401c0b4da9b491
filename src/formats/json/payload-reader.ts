import {
  Decimal,
  Logical,
  type Schema,
  type Value,
  type ValueObject,
  getMember,
  isNumeric,
  narrowFloat,
  setMember,
} from '../../api/index.ts'
import { Allowance, weightOf } from '../allowance.ts'
import { decimalFromBytes, fromUnscaled, scaleOf, toUnscaled } from '../decimals.ts'
import * as scalars from '../scalars.ts'

type Read = (json: Value) => Value
export type PayloadReader = (json: Value | undefined) => Value

/** Java writes these as text, since JSON has no such numbers. */
const NON_FINITE = new Set<Value>(['NaN', 'Infinity', '-Infinity'])

interface Reading {
  readonly useDefaults: boolean
  readonly allowance: Allowance
}

/** Compiles the reading of parsed JSON under a schema. */
export function payloadReader(schema: Schema, useDefaults: boolean): PayloadReader {
  const allowance = new Allowance()
  const read = valueReader(schema, { useDefaults, allowance }, '')
  return (json) => {
    allowance.renew()
    return read(json)
  }
}

/** Reads a schema's default. All the defaults of one schema share an allowance. */
export function readDefault(schema: Schema, json: Value, allowance: Allowance, path: string): Value {
  return valueReader(schema, { useDefaults: true, allowance }, `${path}(default)`)(json)
}

function valueReader(schema: Schema, reading: Reading, path: string): PayloadReader {
  // Compiled on first use, or a default at every level would compile all below it again.
  let read: Read | undefined
  const fallback = reading.useDefaults ? (schema.default ?? null) : null
  const weight = fallback === null ? 0 : weightOf(fallback)
  return (json) => {
    if (json !== null && json !== undefined) return (read ??= presentReader(schema, reading, path))(json)
    reading.allowance.spend(weight)
    if (fallback !== null || schema.optional) return fallback
    throw scalars.refusal(path, `is required by the schema, but is ${json === null ? 'null' : 'missing'}`)
  }
}

function presentReader(schema: Schema, reading: Reading, path: string): Read {
  if (schema.name === Logical.decimal) return decimalReader(scaleOf(schema), path)
  const clock = scalars.clockOf(schema)
  if (clock) return (json) => scalars.fromTicks(scalars.asInteger(json, 'int64', path), clock, path)
  const { type } = schema
  switch (type) {
    case 'boolean':
      return (json) => scalars.asBoolean(json, path)
    case 'string':
      return (json) => scalars.asString(json, path)
    case 'bytes':
      return (json) => scalars.fromBase64(json, path)
    case 'float32':
      return (json) => narrowFloat(readFloat(json, type, path))
    case 'float64':
      return (json) => readFloat(json, type, path)
    case 'array': {
      const readItem = valueReader(schema.items!, reading, `${path}[]`)
      return (json) => scalars.asArray(json, path).map(readItem)
    }
    case 'map':
      return mapReader(schema, reading, path)
    case 'struct':
      return structReader(schema, reading, path)
    default:
      return (json) => scalars.asInteger(json, type, path)
  }
}

function readFloat(json: Value, type: 'float32' | 'float64', path: string): number {
  return typeof json === 'string' && NON_FINITE.has(json) ? Number(json) : scalars.asFloat(json, type, path)
}

function decimalReader(scale: number, path: string): Read {
  return (json) => {
    if (!isNumeric(json)) return decimalFromBytes(scalars.fromBase64(json, path), scale)
    const unscaled = toUnscaled(json, scale)
    // As in Java, a number with more digits than the scale keeps them.
    return unscaled === undefined ? new Decimal(String(json)) : fromUnscaled(unscaled, scale)
  }
}

function mapReader(schema: Schema, reading: Reading, path: string): Read {
  const readValue = valueReader(schema.values!, reading, `${path}[]`)
  if (schema.keys!.type === 'string') {
    return (json) => {
      const object = scalars.asObject(json, path)
      const map: ValueObject = {}
      for (const key in object) setMember(map, key, readValue(object[key]))
      return map
    }
  }
  const readKey = valueReader(schema.keys!, reading, `${path}[key]`)
  const readPair = (pair: Value): [Value, Value] => {
    if (Array.isArray(pair) && pair.length === 2) return [readKey(pair[0]), readValue(pair[1])]
    throw scalars.refusal(path, 'must hold [key, value] pairs, because its keys are not text')
  }
  return (json) => new Map(scalars.asArray(json, path).map(readPair))
}

function structReader({ fields = [] }: Schema, reading: Reading, path: string): Read {
  const readers = fields.map(({ name, schema }) => ({
    name,
    read: valueReader(schema, reading, scalars.memberPath(path, name)),
  }))
  const weight = weightOf(fields.map(({ name }) => name))
  return (json) => {
    reading.allowance.spend(weight)
    const object = scalars.asObject(json, path)
    const struct: ValueObject = {}
    for (const { name, read } of readers) setMember(struct, name, read(getMember(object, name)))
    return struct
  }
}
