import {
  Logical,
  RecordError,
  type Schema,
  type Value,
  type ValueObject,
  asBuffer,
  isBytes,
  isDate,
  isMap,
  isNumeric,
  isObject,
  kindOf,
  narrowInteger,
} from '../api/index.ts'
import { toUnscaled } from './decimals.ts'

// Each function here takes a value as one type of a schema, or refuses it. None wraps, truncates or guesses.
// `path` names the place in the record, and is empty for the whole key or value.

const DAY_MS = 86_400_000
const BITS = { int8: 8, int16: 16, int32: 32, int64: 64 }
const LIMITS = { int8: 2 ** 7, int16: 2 ** 15, int32: 2 ** 31, int64: 2 ** 53 }
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/

type IntegerType = keyof typeof BITS

export function refusal(path: string, problem: string): RecordError {
  return new RecordError(`${path === '' ? 'It' : `Field ${path}`} ${problem}`)
}

export function mismatch(path: string, wanted: string, value: Value | undefined): RecordError {
  return refusal(path, `must be ${wanted}, but is ${value === undefined ? 'missing' : kindOf(value)}`)
}

export function memberPath(path: string, name: string): string {
  return path === '' ? name : `${path}.${name}`
}

export function asInteger(value: Value, type: IntegerType, path: string): number | bigint {
  // Adding zero turns -0 into 0.
  if (typeof value === 'number' && Number.isInteger(value) && Math.abs(value) < LIMITS[type]) return value + 0
  if (!isNumeric(value)) throw mismatch(path, `an ${type}`, value)
  const whole = typeof value === 'bigint' ? value : toUnscaled(value, 0)
  if (whole === undefined) throw refusal(path, `must be an ${type}, but is not a whole number in its range`)
  if (BigInt.asIntN(BITS[type], whole) !== whole) throw refusal(path, `is out of the range of an ${type}`)
  return narrowInteger(whole)
}

export function asFloat(value: Value, type: 'float32' | 'float64', path: string): number {
  if (!isNumeric(value)) throw mismatch(path, `a ${type}`, value)
  const near = Number(value)
  const overflows = !Number.isFinite(type === 'float32' ? Math.fround(near) : near)
  if (overflows && (typeof value !== 'number' || Number.isFinite(value))) {
    throw refusal(path, `is out of the range of a ${type}`)
  }
  return near
}

export function asBoolean(value: Value, path: string): boolean {
  if (typeof value !== 'boolean') throw mismatch(path, 'a boolean', value)
  return value
}

export function asString(value: Value, path: string): string {
  if (typeof value !== 'string') throw mismatch(path, 'text', value)
  return value
}

export function asBytes(value: Value, path: string): Buffer {
  if (!isBytes(value)) throw mismatch(path, 'bytes', value)
  return asBuffer(value)
}

/** Node skips what is not base64 without a word, so the text is checked first. */
export function fromBase64(value: Value, path: string): Buffer {
  if (typeof value !== 'string') throw mismatch(path, 'base64 text', value)
  const text = value.replace(/\s/g, '')
  if (!BASE64.test(text) || text.length % 4 === 1) throw refusal(path, 'is not valid base64')
  return Buffer.from(text, 'base64')
}

export function asUnscaled(value: Value, scale: number, path: string): bigint {
  if (!isNumeric(value)) throw mismatch(path, 'a decimal', value)
  const unscaled = toUnscaled(value, scale)
  if (unscaled === undefined) throw refusal(path, `cannot be written exactly as a decimal of scale ${scale}`)
  return unscaled
}

/** How a logical type counts time. */
interface Clock {
  readonly unitMs: number
  readonly what: string
  holds(ms: number): boolean
}

export const CLOCKS = {
  date: { unitMs: DAY_MS, what: 'a date with no time of day', holds: (ms) => ms % DAY_MS === 0 },
  time: { unitMs: 1, what: 'a time of day', holds: (ms) => ms >= 0 && ms <= DAY_MS },
  timestamp: { unitMs: 1, what: 'a time within 270,000 years of 1970', holds: (ms) => !Number.isNaN(ms) },
} satisfies Record<string, Clock>

export function fromTicks(ticks: number | bigint, clock: Clock, path: string): Date {
  const date = new Date(Number(ticks) * clock.unitMs)
  if (!clock.holds(date.getTime())) throw refusal(path, `must be ${clock.what}`)
  return date
}

export function asTicks(value: Value, clock: Clock, path: string): number {
  if (!isDate(value)) throw mismatch(path, clock.what, value)
  if (!clock.holds(value.getTime())) throw refusal(path, `must be ${clock.what}`)
  return value.getTime() / clock.unitMs
}

const LOGICAL_CLOCKS = new Map<string | undefined, Clock>([
  [Logical.date, CLOCKS.date],
  [Logical.time, CLOCKS.time],
  [Logical.timestamp, CLOCKS.timestamp],
])

export function clockOf(schema: Schema): Clock | undefined {
  return LOGICAL_CLOCKS.get(schema.name)
}

export function asArray(value: Value, path: string): Value[] {
  if (!Array.isArray(value)) throw mismatch(path, 'an array', value)
  return value
}

export function asObject(value: Value, path: string): ValueObject {
  if (!isObject(value)) throw mismatch(path, 'an object', value)
  return value
}

export function asEntries(value: Value, path: string): [Value, Value][] {
  return isMap(value) ? [...value] : Object.entries(asObject(value, path))
}
