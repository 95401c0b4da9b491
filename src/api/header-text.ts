import { DAY_MS } from './date-fields.ts'
import { Decimal, isDecimal } from './decimal.ts'
import { javaNumber, narrowFloat } from './java-text.ts'
import { parseJson, parseNumber } from './json.ts'
import { Logical, type Schema } from './schema.ts'
import { type Value, type ValueObject, asBuffer, getMember, isBytes, isDate, isMap, isObject } from './values.ts'

export interface Inferred {
  readonly value: Value
  /** Absent for an array or map of mixed content. */
  readonly schema?: Schema
}

const STRING: Schema = { type: 'string' }
const BOOLEAN: Schema = { type: 'boolean' }
const INT8: Schema = { type: 'int8' }
const INT16: Schema = { type: 'int16' }
const INT32: Schema = { type: 'int32' }
const INT64: Schema = { type: 'int64' }
const FLOAT32: Schema = { type: 'float32' }
const FLOAT64: Schema = { type: 'float64' }
const WHOLE_DECIMAL: Schema = { type: 'bytes', name: Logical.decimal, version: 1, parameters: { scale: '0' } }
const DATE: Schema = { type: 'int32', name: Logical.date, version: 1 }
const TIME: Schema = { type: 'int32', name: Logical.time, version: 1 }
const TIMESTAMP: Schema = { type: 'int64', name: Logical.timestamp, version: 1 }
const WIDENING = [
  [INT8, INT16, INT32, INT64],
  [FLOAT32, FLOAT64],
]
const TEMPORAL = /^(?:\d{4}-\d\d-\d\d|(?:\d{4}-\d\d-\d\dT)?\d\d:\d\d:\d\d\.\d{3}Z)$/

/** A value as SimpleHeaderConverter writes it: bytes as base64, times in ISO 8601, collections much like JSON. */
export function headerText(value: Value, schema?: Schema): string {
  if (typeof value === 'string') return value
  if (value === null || typeof value === 'boolean') return String(value)
  if (typeof value !== 'object' || isDecimal(value)) return javaNumber(value, schema)
  if (Array.isArray(value)) return `[${value.map((item) => embedded(item, schema?.items)).join(',')}]`
  if (isBytes(value)) return asBuffer(value).toString('base64')
  if (isDate(value)) return temporalText(value)
  return `{${members(value, schema).join(',')}}`
}

function members(value: ValueObject | Map<Value, Value>, schema: Schema | undefined): string[] {
  if (!isMap(value) && schema?.fields) {
    return schema.fields.map(
      ({ name, schema }) => `${embedded(name)}:${embedded(getMember(value, name) ?? schema.default ?? null, schema)}`,
    )
  }
  const entries = isMap(value) ? [...value] : Object.entries(value)
  return entries.map(([key, item]) => `${embedded(key, schema?.keys)}:${embedded(item, schema?.values)}`)
}

function embedded(value: Value, schema?: Schema): string {
  const text = headerText(value, schema)
  return typeof value === 'string' || isBytes(value) ? `"${text.replace(/["\\]/g, '\\$&')}"` : text
}

/** As in Java, the instant decides the form. Unlike there, a day before 1970 is not taken for a time of day. */
function temporalText(date: Date): string {
  const ms = date.getTime()
  const text = date.toISOString()
  if (ms >= 0 && ms < DAY_MS) return text.slice(-13)
  return ms % DAY_MS === 0 ? text.slice(0, -14) : text
}

/**
 * Reads text as a boolean, number, date, time, array or map, as Java does for headers, but only if `headerText` gives
 * the same text back. So `7` is a number, while `007`, `1.50` and `1.0` stay text.
 */
export function inferValue(text: string): Inferred {
  const inferred = guess(text)
  return inferred && headerText(inferred.value, inferred.schema) === text ? inferred : { value: text, schema: STRING }
}

function guess(text: string): Inferred | undefined {
  if (text === 'true' || text === 'false') return { value: text === 'true', schema: BOOLEAN }
  const first = text.charAt(0)
  if (first === '[' || first === '{') return guessCollection(text)
  if (first !== '-' && (first < '0' || first > '9')) return undefined
  const number = parseNumber(text)
  if (number === undefined) return TEMPORAL.test(text) ? guessTemporal(text) : undefined
  // A mapping that uses the number as an id must get the same text too.
  if (isDecimal(number) || String(number) !== text) return undefined
  const schema = schemaOf(number)
  return schema ? { value: number, schema } : { value: new Decimal(text), schema: WHOLE_DECIMAL }
}

function guessTemporal(text: string): Inferred | undefined {
  const schema = text.includes('T') ? TIMESTAMP : text.includes(':') ? TIME : DATE
  const value = new Date(schema === TIME ? `1970-01-01T${text}` : text)
  return Number.isNaN(value.getTime()) ? undefined : { value, schema }
}

function guessCollection(text: string): Inferred | undefined {
  try {
    const value = parseJson(text)
    return { value, schema: schemaOf(value) }
  } catch {
    return undefined
  }
}

function schemaOf(value: Value): Schema | undefined {
  if (typeof value === 'string') return STRING
  if (typeof value === 'boolean') return BOOLEAN
  if (typeof value === 'bigint') return BigInt.asIntN(64, value) === value ? INT64 : undefined
  if (typeof value === 'number') return numberSchema(value)
  if (!Array.isArray(value) && !isObject(value)) return undefined
  const shared = sharedSchema(Object.values(value))
  if (!shared) return undefined
  return Array.isArray(value) ? { type: 'array', items: shared } : { type: 'map', keys: STRING, values: shared }
}

function numberSchema(value: number): Schema {
  if (!Number.isInteger(value)) return narrowFloat(value) === value ? FLOAT32 : FLOAT64
  if ((value << 24) >> 24 === value) return INT8
  if ((value << 16) >> 16 === value) return INT16
  return (value | 0) === value ? INT32 : INT64
}

function sharedSchema(values: Value[]): Schema | undefined {
  const schemas = [...new Set(values.map(schemaOf))]
  if (schemas.length <= 1) return schemas[0]
  const family = WIDENING.find((family) => schemas.every((schema) => family.includes(schema!)))
  return family?.findLast((schema) => schemas.includes(schema))
}
