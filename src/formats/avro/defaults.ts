import { Logical, type Schema, type Value, getMember, isBytes, isDate, narrowFloat } from '../../api/index.ts'
import { scaleOf, unscaledBytes } from '../decimals.ts'
import * as scalars from '../scalars.ts'
import { type AvroType, mapEntryOf, presentBranches } from './avro-type.ts'
import { logicalTypeOf } from './logical.ts'

// A schema holds its defaults as JSON, with bytes as Latin-1 text and logical types as what is stored.

/** The value of a default, or undefined if there is none or it does not fit its type: registries hold such schemas. */
export function defaultValue(type: AvroType, json: Value | undefined): Value | undefined {
  try {
    return json === undefined ? undefined : fromJson(type, json)
  } catch {
    return undefined
  }
}

function fromJson(type: AvroType, json: Value): Value {
  if (json === null) return null
  const stored = storedValue(type, json)
  return logicalTypeOf(type)?.decode(stored, '') ?? stored
}

function storedValue(type: AvroType, json: Value): Value {
  switch (type.kind) {
    case 'null':
      return null
    case 'boolean':
      return scalars.asBoolean(json, '')
    case 'int':
    case 'long':
      return scalars.asInteger(json, 'int64', '')
    case 'float':
      return narrowFloat(scalars.asFloat(json, 'float32', ''))
    case 'double':
      return scalars.asFloat(json, 'float64', '')
    case 'string':
    case 'enum':
      return scalars.asString(json, '')
    case 'bytes':
    case 'fixed':
      return Buffer.from(scalars.asString(json, ''), 'latin1')
    case 'union':
      return fromJson(presentBranches(type)[0]!, json)
    case 'map':
      return Object.fromEntries(scalars.asEntries(json, '').map(([key, item]) => [key, fromJson(type.values, item)]))
    case 'array': {
      const items = scalars.asArray(json, '').map((item) => fromJson(type.items, item))
      return mapEntryOf(type) ? entriesToMap(items) : items
    }
    case 'record': {
      const object = scalars.asObject(json, '')
      // A field's own default is not followed, since a record that contains itself would never end.
      return Object.fromEntries(
        type.fields.map(({ name, type }) => [name, fromJson(type, getMember(object, name) ?? null)]),
      )
    }
  }
}

/** From key and value records. Text keys give a plain object. */
export function entriesToMap(entries: Value[], textKeys = false): Value {
  const pairs = (entries as { key: Value; value: Value }[]).map(({ key, value }) => [key, value] as const)
  return textKeys && pairs.every(([key]) => typeof key === 'string') ? Object.fromEntries(pairs) : new Map(pairs)
}

export function hasTextKeys(schema: Schema): boolean {
  return schema.keys!.type === 'string' && !schema.keys!.optional
}

export function defaultJson(schema: Schema, value: Value): Value {
  if (value === null) return null
  if (schema.name === Logical.decimal) {
    return unscaledBytes(scalars.asUnscaled(value, scaleOf(schema), '(default)')).toString('latin1')
  }
  if (isDate(value)) return scalars.asTicks(value, scalars.clockOf(schema) ?? scalars.CLOCKS.timestamp, '(default)')
  if (isBytes(value)) return Buffer.from(value).toString('latin1')
  const { items, keys, values, fields } = schema
  if (items) return scalars.asArray(value, '(default)').map((item) => defaultJson(items, item))
  if (fields) {
    const struct = scalars.asObject(value, '(default)')
    return Object.fromEntries(
      fields.map(({ name, schema }) => [name, defaultJson(schema, getMember(struct, name) ?? null)]),
    )
  }
  if (!keys || !values) return value
  const pairs = scalars
    .asEntries(value, '(default)')
    .map(([key, item]) => [defaultJson(keys, key), defaultJson(values, item)] as const)
  return hasTextKeys(schema) ? Object.fromEntries(pairs) : pairs.map(([key, value]) => ({ key, value }))
}
