import type { Decimal } from '../../../api/index.ts'

export type Numeric = number | bigint | Decimal

/** Orders two numbers by all their digits: negative, zero or positive, and NaN if either is NaN. */
export function compareNumbers(a: Numeric, b: Numeric): number {
  const [nearA, nearB] = [Number(a), Number(b)]
  if (nearA !== nearB) return nearA - nearB
  if (typeof a === 'number' && typeof b === 'number') return 0
  const [x, y] = [split(a), split(b)]
  if (x.sign !== y.sign || x.sign === 0) return x.sign - y.sign
  return x.sign * (x.magnitude - y.magnitude || compareTexts(x.digits, y.digits))
}

/** Orders by UTF-16 code units, as Java does. */
export function compareTexts(a: string, b: string): number {
  return a < b ? -1 : Number(a > b)
}

/** The number as sign × 0.digits × 10^magnitude, which never spells out an exponent such as 1e999999999. */
function split(number: Numeric): { sign: number; digits: string; magnitude: number } {
  const [mantissa = '', exponent = '0'] = String(number).split(/e/i)
  const [whole = '', fraction = ''] = mantissa.replace('-', '').split('.')
  const significant = (whole + fraction).replace(/^0+/, '')
  return {
    sign: significant === '' ? 0 : mantissa.startsWith('-') ? -1 : 1,
    digits: significant.replace(/(?<!0)0+$/, ''),
    magnitude: significant.length - fraction.length + Number(exponent),
  }
}
