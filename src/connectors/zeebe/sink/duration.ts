import { RecordError, type Value, isNumeric, kindOf } from '../../../api/index.ts'

const AMOUNT = String.raw`(\d{1,16}(?:[.,]\d{1,9})?)`
const ISO_DURATION = new RegExp(
  `^P(?!$)(?:${AMOUNT}W)?(?:${AMOUNT}D)?(?:T(?!$)(?:${AMOUNT}H)?(?:${AMOUNT}M)?(?:${AMOUNT}S)?)?$`,
  'i',
)
const UNITS_MS = [604_800_000, 86_400_000, 3_600_000, 60_000, 1000]
const NUMBER = /^[+-]?\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i

/**
 * Reads milliseconds or an ISO 8601 duration. Less than nothing is 0. The top is some 285,000 years, because Zeebe
 * adds the time of day to this in 64 bits.
 */
export function durationMs(value: Value): number {
  const ms = typeof value === 'string' ? readText(value.trim()) : isNumeric(value) ? Number(value) : Number.NaN
  if (!Number.isNaN(ms)) return Math.min(Math.max(0, Math.trunc(ms)), Number.MAX_SAFE_INTEGER)
  throw new RecordError(
    `found ${typeof value === 'string' ? 'other text' : kindOf(value)} where milliseconds or an ISO 8601 duration ` +
      'such as PT30M or P2D is needed; months and years have no fixed length',
  )
}

function readText(text: string): number {
  if (NUMBER.test(text)) return Number(text)
  const amounts = ISO_DURATION.exec(text)?.slice(1)
  if (!amounts) return Number.NaN
  return Math.round(UNITS_MS.reduce((sum, unit, at) => sum + unit * Number(amounts[at]?.replace(',', '.') ?? 0), 0))
}
