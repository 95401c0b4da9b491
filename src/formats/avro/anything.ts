import {
  RecordError,
  type Value,
  type ValueObject,
  isBytes,
  isDate,
  isDecimal,
  isMap,
  javaDouble,
  javaNumber,
} from '../../api/index.ts'
import { CONNECT_NAMESPACE } from './avro-type.ts'
import { entriesToMap } from './defaults.ts'

// Confluent's converter stores a schemaless value in a record that has an optional field for each kind of value.

export const ANYTHING_NAME = `${CONNECT_NAMESPACE}.Anything`

const optional = (name: string, type: Value): Value => ({ name, type: ['null', type], default: null })
const ENTRY = { type: 'record', name: 'MapEntry', fields: ['key', 'value'].map((name) => ({ name, type: 'Anything' })) }

export const ANYTHING: Value = {
  type: 'record',
  name: 'Anything',
  namespace: CONNECT_NAMESPACE,
  fields: [
    ...['boolean', 'bytes', 'double', 'float', 'int', 'long', 'string'].map((name) => optional(name, name)),
    optional('array', { type: 'array', items: 'Anything' }),
    optional('map', { type: 'array', items: ENTRY }),
  ],
}

export function toAnything(value: Value): ValueObject {
  if (value === null) return {}
  if (typeof value === 'boolean') return { boolean: value }
  if (typeof value === 'string') return { string: value }
  if (typeof value === 'bigint') return { long: value }
  if (typeof value === 'number') return Number.isSafeInteger(value) ? { long: value } : { double: value }
  if (isDecimal(value)) {
    if (javaNumber(value) === javaDouble(Number(value))) return { double: Number(value) }
    throw new RecordError('A number has more digits than a double holds. Write it under a schema with a decimal')
  }
  if (Array.isArray(value)) return { array: value.map(toAnything) }
  if (isBytes(value)) return { bytes: value }
  if (isDate(value)) return { string: value.toISOString() }
  const entries = isMap(value) ? [...value] : Object.entries(value)
  return { map: new Map(entries.map(([key, item]) => [toAnything(key), toAnything(item)])) }
}

export function fromAnything(anything: Value): Value {
  const value = Object.values(anything as ValueObject).find((member) => member !== null) ?? null
  if (Array.isArray(value)) return value.map(fromAnything)
  if (!isMap(value)) return value
  return entriesToMap(
    [...value].map(([key, item]) => ({ key: fromAnything(key), value: fromAnything(item) })),
    true,
  )
}
