import { RecordError, type Value, compileDatePattern, isDate, kindOf } from '../../api/index.ts'
import { scalarText } from './convert.ts'
import { formatTime, quickTime } from './rfc3339.ts'
import { parseTimeText } from './time-text.ts'

/** Reads trimmed text as RFC 3339 in UTC, or gives undefined if it is not of this format. */
type TimeFormat = (text: string) => string | undefined

const MAX_TIME_LENGTH = 100
const NUMBER = /^([+-]?)(\d+)(?:\.(\d+))?(?:e([+-]?\d\d?))?$/i
/** Year, month, day and perhaps the time, with nothing between them. */
const CALENDAR_DIGITS = /^(?:1[89]|2[01])\d\d(?:\d{4}|\d{8}|\d{10}(?:\.\d+)?)?$/
/** How many decimal places each unit lies below a second. */
const UNITS = new Map(Object.entries({ seconds: 0, milliseconds: 3, microseconds: 6, nanoseconds: 9 }))

export function compileTimeFormat(format: string): TimeFormat {
  const places = UNITS.get(format.toLowerCase())
  if (places !== undefined) return (text) => parseEpoch(text, places)
  const pattern = compileDatePattern(format)
  return (text) => {
    try {
      return formatTime(pattern.parse(text))
    } catch {
      return undefined
    }
  }
}

/** Makes the conversion of a timestamp field. Blank text counts as no time. */
export function timeConverter(format: TimeFormat | undefined, setting: string): (value: Value) => string | undefined {
  const advice = format ? `It does not fit ${setting} either` : `Set ${setting} to its date pattern or its unit`
  return (value) => {
    const quick = format ? undefined : commonTime(value)
    if (quick) return quick
    if (isDate(value)) return formatTime(value.getTime())
    const text = scalarText(value)?.trim()
    if (text === undefined) throw new RecordError(`expected a time, but found ${kindOf(value)}`)
    if (text === '') return undefined
    const time = text.length > MAX_TIME_LENGTH ? undefined : (format?.(text) ?? parseAnyTime(text))
    if (time === undefined) throw new RecordError(`${whyUnreadable(text)}. ${advice}`)
    return time
  }
}

function commonTime(value: Value): string | undefined {
  if (typeof value === 'string') return quickTime(value)
  if (typeof value !== 'number' || !Number.isInteger(value)) return undefined
  if (value >= 1e12 && value < 1e13) return formatTime(value)
  return value >= 1e9 && value < 1e10 ? formatTime(value * 1000) : undefined
}

function parseAnyTime(text: string): string | undefined {
  if (!NUMBER.test(text)) return parseTimeText(text)
  return (CALENDAR_DIGITS.test(text) ? parseTimeText(text) : undefined) ?? parseEpoch(text)
}

/** Works on the digits, since nanoseconds do not fit a double. With no unit, only the years 1973 to 2286 are read. */
function parseEpoch(text: string, unit?: number): string | undefined {
  const [, sign, whole, fraction = '', exponent = '0'] = NUMBER.exec(text) ?? []
  if (whole === undefined) return undefined
  const length = whole.length + Number(exponent)
  const places = unit ?? [...UNITS.values()].find((places) => length - places === 9 || length - places === 10)
  if (places === undefined || (unit === undefined && (sign === '-' || whole.startsWith('0')))) return undefined
  const nanoLength = Math.max(0, length - places + 9)
  const nanos = BigInt(`${sign}0${(whole + fraction).padEnd(nanoLength, '0').slice(0, nanoLength)}`)
  const finer = ((nanos % 1_000_000n) + 1_000_000n) % 1_000_000n
  return formatTime(Number((nanos - finer) / 1_000_000n), String(finer).padStart(6, '0'))
}

function whyUnreadable(text: string): string {
  if (text.length > MAX_TIME_LENGTH) return 'the text is too long for a time'
  if (NUMBER.test(text)) return 'the number does not show whether it counts seconds or a smaller unit'
  if (/^\d\d?[-/. ]\d\d?[-/. ]\d\d/.test(text)) return 'the date starts with its day or its month, which is ambiguous'
  return 'the value is not a valid time in a known spelling and zone'
}
