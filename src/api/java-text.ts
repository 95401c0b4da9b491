import { type Decimal, isDecimal } from './decimal.ts'
import { Logical, type Schema } from './schema.ts'
import { type Value, type ValueObject, asBuffer, getMember, isBytes, isDate, isMap } from './values.ts'

const SMALLEST_NORMAL_FLOAT = 2 ** -126
const EXACT_POWERS = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`))

/**
 * A float32 in its usual form: the shortest decimal that names it, so 0.1 rather than 0.10000000149011612.
 * `Math.fround` gives its exact value.
 */
export function narrowFloat(value: number): number {
  const exact = Math.fround(value)
  if (exact === 0 || !Number.isFinite(exact)) return exact
  const size = Math.abs(exact)
  const wholeDigits = Math.floor(Math.log10(size)) + 1
  // A normal float tells all decimals of six digits apart, so shorter ones are found among them.
  for (let digits = size < SMALLEST_NORMAL_FLOAT ? 2 : 6; ; digits++) {
    const power = EXACT_POWERS[digits - wholeDigits]
    const near = power === undefined ? Number(size.toPrecision(digits)) : roundHalfEven(size * power) / power
    if (Math.fround(near) === size) return exact < 0 ? -near : near
  }
}

function roundHalfEven(value: number): number {
  const up = Math.round(value)
  return up - value === 0.5 && up % 2 === 1 ? up - 1 : up
}

/** As Java's `Double.toString`: `1.0`, `1.0E7`, `2.5E-4`. */
export function javaDouble(value: number): string {
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0'
  const size = Math.abs(value)
  if (size >= 1e-3 && size < 1e7) return Number.isInteger(value) ? `${value}.0` : String(value)
  if (!Number.isFinite(value)) return String(value)
  const [digits = '', exponent] = value.toExponential().split('e')
  return `${digits}${digits.includes('.') ? '' : '.0'}E${Number(exponent)}`
}

/** As Java's `Float.toString`. */
export function javaFloat(value: number): string {
  return javaDouble(narrowFloat(value))
}

/** A number as Java prints the type that it would have there. Digits that a double cannot hold are kept. */
export function javaNumber(value: number | bigint | Decimal, schema?: Schema): string {
  if (schema?.type === 'float32') return javaFloat(Number(value))
  if (schema?.type === 'float64') return javaDouble(Number(value))
  if (typeof value === 'number') return Number.isSafeInteger(value) ? String(value) : javaDouble(value)
  if (typeof value === 'bigint' || schema?.name === Logical.decimal) return String(value)
  const near = javaDouble(Number(value))
  return significantDigits(near) === significantDigits(value.text) ? near : value.text
}

function significantDigits(text: string): string {
  return /[1-9](?:\d*[1-9])?|Infinity/.exec(text.replace(/[eE].*|\./g, ''))?.[0] ?? ''
}

/**
 * A value as Java's `toString` gives it: `Struct{a=1,b=x}`, `{a=1, b=x}`, `[1, 2]`, `Tue Jun 03 06:15:00 UTC 2025`.
 * Maps keep their order. Bytes become base64, where Java prints an address.
 */
export function javaText(value: Value, schema?: Schema): string {
  if (typeof value === 'string') return value
  if (value === null || typeof value === 'boolean') return String(value)
  if (typeof value !== 'object' || isDecimal(value)) return javaNumber(value, schema)
  if (Array.isArray(value)) return `[${value.map((item) => javaText(item, schema?.items)).join(', ')}]`
  if (isBytes(value)) return asBuffer(value).toString('base64')
  if (isDate(value)) return dateText(value)
  if (!isMap(value) && schema?.fields) return structText(value, schema)
  const entries = isMap(value) ? [...value] : Object.entries(value)
  return `{${entries.map(([key, item]) => `${javaText(key, schema?.keys)}=${javaText(item, schema?.values)}`).join(', ')}}`
}

function structText(struct: ValueObject, { fields = [] }: Schema): string {
  let text = ''
  for (const { name, schema } of fields) {
    const member = getMember(struct, name) ?? null
    if (member !== null) text += `${text && ','}${name}=${javaText(member, schema)}`
  }
  return `Struct{${text}}`
}

function dateText(date: Date): string {
  const [weekday, day, month, year, time] = date.toUTCString().split(/,? /)
  return `${weekday} ${month} ${day} ${time} UTC ${Number(year)}`
}
