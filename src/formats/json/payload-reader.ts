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
import { decimalFromBytes, fromUnscaled, scaleOf, toUnscaled } from '../decimals.ts'
import * as scalars from '../scalars.ts'

type Read = (json: Value) => Value
export type PayloadReader = (json: Value | undefined) => Value

/** Java writes these as text, since JSON has no such numbers. */
const NON_FINITE = new Set<Value>(['NaN', 'Infinity', '-Infinity'])

/** Compiles the reading of parsed JSON under a schema. */
export function payloadReader(schema: Schema, useDefaults: boolean, path = ''): PayloadReader {
  const read = presentReader(schema, useDefaults, path)
  const fallback = useDefaults ? (schema.default ?? null) : null
  return (json) => {
    if (json !== null && json !== undefined) return read(json)
    if (fallback !== null || schema.optional) return fallback
    throw scalars.refusal(path, `is required by the schema, but is ${json === null ? 'null' : 'missing'}`)
  }
}

function presentReader(schema: Schema, useDefaults: boolean, path: string): Read {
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
      const readItem = payloadReader(schema.items!, useDefaults, `${path}[]`)
      return (json) => scalars.asArray(json, path).map(readItem)
    }
    case 'map':
      return mapReader(schema, useDefaults, path)
    case 'struct':
      return structReader(schema, useDefaults, path)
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

function mapReader(schema: Schema, useDefaults: boolean, path: string): Read {
  const readValue = payloadReader(schema.values!, useDefaults, `${path}[]`)
  if (schema.keys!.type === 'string') {
    return (json) => {
      const object = scalars.asObject(json, path)
      const map: ValueObject = {}
      for (const key in object) setMember(map, key, readValue(object[key]))
      return map
    }
  }
  const readKey = payloadReader(schema.keys!, useDefaults, `${path}[key]`)
  const readPair = (pair: Value): [Value, Value] => {
    if (Array.isArray(pair) && pair.length === 2) return [readKey(pair[0]), readValue(pair[1])]
    throw scalars.refusal(path, 'must hold [key, value] pairs, because its keys are not text')
  }
  return (json) => new Map(scalars.asArray(json, path).map(readPair))
}

function structReader({ fields = [] }: Schema, useDefaults: boolean, path: string): Read {
  const readers = fields.map(({ name, schema }) => ({
    name,
    read: payloadReader(schema, useDefaults, scalars.memberPath(path, name)),
  }))
  return (json) => {
    const object = scalars.asObject(json, path)
    const struct: ValueObject = {}
    for (const { name, read } of readers) setMember(struct, name, read(getMember(object, name)))
    return struct
  }
}
