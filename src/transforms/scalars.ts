import {
  Decimal,
  Logical,
  RecordError,
  type Schema,
  type Value,
  headerText,
  isBytes,
  isDate,
  isDecimal,
  isNumeric,
  javaDouble,
  kindOf,
  narrowFloat,
  narrowInteger,
} from '../api/index.ts'

export const DAY_MS = 86_400_000
export const SCALAR_TYPES = ['int8', 'int16', 'int32', 'int64', 'float32', 'float64', 'boolean', 'string'] as const
export type ScalarType = (typeof SCALAR_TYPES)[number]

const BITS = { int8: 8, int16: 16, int32: 32, int64: 64 }
const INTEGER = /^[+-]?\d{1,100}$/
const FLOAT = /^[+-]?(?:NaN|Infinity|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?[fFdD]?)$/
const TRUE = new Set(['true', 't', 'yes', 'y', 'on', '1'])
const FALSE = new Set(['false', 'f', 'no', 'n', 'off', '0', ''])

type Numeric = number | bigint | Decimal

/** Converts non-null values of one schema. What the type cannot hold is refused, where Java would wrap it. */
export function converterTo(type: ScalarType, from: Schema | undefined): (value: Value) => Value {
  if (type === 'string') return (value) => toText(value, from)
  if (type === 'boolean') return (value) => toBoolean(value, from)
  if (type === 'float32' || type === 'float64') {
    return from ? (value) => toFloat(value, type, from) : (value) => schemalessFloat(toFloat(value, type, from))
  }
  const limit = 2 ** (BITS[type] - 1)
  return (value) => {
    const whole = typeof value === 'string' ? parseInteger(value) : truncate(toNumeric(value, type, from))
    if (whole >= -limit && whole < limit) return whole
    throw new RecordError(`The number does not fit in ${type}`)
  }
}

/** Without a schema, only its `.0` tells a whole float from an integer. */
function schemalessFloat(value: number): number | Decimal {
  return Number.isInteger(value) ? new Decimal(javaDouble(value)) : value
}

function cannotConvert(value: Value, type: ScalarType): RecordError {
  return new RecordError(`Cannot turn ${kindOf(value)} into ${type}`)
}

function toText(value: Value, from: Schema | undefined): string {
  if (typeof value === 'object' && !isDecimal(value) && !isDate(value) && !isBytes(value)) {
    throw cannotConvert(value, 'string')
  }
  return headerText(value, from)
}

function toNumeric(value: Value, type: ScalarType, from: Schema | undefined): Numeric {
  if (isNumeric(value)) return from?.type === 'float32' ? Math.fround(Number(value)) : value
  if (typeof value === 'boolean') return Number(value)
  if (!isDate(value)) throw cannotConvert(value, type)
  return from?.name === Logical.date ? value.getTime() / DAY_MS : value.getTime()
}

function toBoolean(value: Value, from: Schema | undefined): boolean {
  if (typeof value !== 'string') return Number(toNumeric(value, 'boolean', from)) !== 0
  const word = value.trim().toLowerCase()
  if (TRUE.has(word) || FALSE.has(word)) return TRUE.has(word)
  throw new RecordError('The text is not a boolean such as true, false, yes, no, 1 or 0')
}

function toFloat(value: Value, type: 'float32' | 'float64', from: Schema | undefined): number {
  const source = typeof value === 'string' ? value.trim() : toNumeric(value, type, from)
  if (typeof source === 'string' && !FLOAT.test(source)) throw new RecordError('The text is not a number')
  const near = typeof source === 'string' ? Number.parseFloat(source) : Number(source)
  const result = type === 'float32' ? narrowFloat(near) : near
  if (Math.abs(result) !== Infinity || String(source).endsWith('Infinity')) return result
  throw new RecordError(`The number does not fit in ${type}`)
}

function parseInteger(padded: string): number | bigint {
  const text = padded.trim()
  if (!INTEGER.test(text)) throw new RecordError('The text is not a whole number')
  return text.length < 16 ? Number(text) + 0 : narrowInteger(BigInt(text))
}

/** Cuts off the fraction, and keeps every other digit. */
function truncate(value: Numeric): number | bigint {
  if (typeof value === 'bigint') return value
  const near = Number(value)
  if (Math.abs(near) < 1) return 0
  if (!(Math.abs(near) < 1e19)) return near
  if (typeof value === 'number') return Math.abs(value) < 2 ** 53 ? Math.trunc(value) : BigInt(value)
  const [mantissa = '', exponent = 0] = value.text.split(/e/i)
  const [whole = '', fraction = ''] = mantissa.split('.')
  const shift = BigInt(Number(exponent) - fraction.length)
  const digits = BigInt(whole + fraction)
  return narrowInteger(shift < 0 ? digits / 10n ** -shift : digits * 10n ** shift)
}
