import { RecordError } from '../../api/index.ts'

const DAY_MS = 86_400_000
/** The years 1 to 9999. */
const FIRST_MS = -62_135_596_800_000
const LAST_MS = 253_402_300_799_999

const TWO_DIGITS = Array.from({ length: 100 }, (_, number) => String(number).padStart(2, '0'))

// Records in a row mostly share their day, and toISOString costs more than all the rest of a mapping.
let lastDay = NaN
let lastDate = ''

/** Writes a time in UTC. `finer` is the digits of the second that follow its milliseconds. */
export function formatTime(ms: number, finer = ''): string {
  if (!(ms >= FIRST_MS && ms <= LAST_MS)) throw new RecordError('the time is outside the years 1 to 9999')
  const day = Math.floor(ms / DAY_MS)
  if (day !== lastDay) [lastDay, lastDate] = [day, new Date(ms).toISOString().slice(0, 11)]
  const ofDay = ms - day * DAY_MS
  const two = (unit: number, count: number): string => TWO_DIGITS[Math.floor(ofDay / unit) % count]!
  const clock = `${lastDate}${two(3_600_000, 24)}:${two(60_000, 60)}:${two(1000, 60)}`
  const rest = finer && finer.slice(0, 6).replace(/0+$/, '')
  return ofDay % 1000 === 0 && !rest ? `${clock}Z` : `${clock}.${two(10, 100)}${ofDay % 10}${rest}Z`
}

/** Only days that exist, and all of them but 29 February. */
const DATE = /[1-9]\d{3}-(?!02-(?:29|3)|(?:0[469]|11)-31)(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])/.source
const CLOCK = /(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?/.source
const UTC_TIME = new RegExp(`^${DATE}T${CLOCK}Z$`)
const OFFSET_TIME = new RegExp(`^${DATE}T${CLOCK}[+-][01]\\d:[0-5]\\d$`)

/** A short cut for RFC 3339, which most times are in. Gives undefined for what needs the general parser. */
export function quickTime(text: string): string | undefined {
  if (UTC_TIME.test(text)) return text
  // This is the one form in which Date.parse has nothing to guess.
  return OFFSET_TIME.test(text) ? formatTime(Date.parse(text), text.slice(23, -6)) : undefined
}

/** Compares two times in UTC. Without the Z, a shorter fraction sorts before a longer one. */
export function isBefore(time: string, other: string): boolean {
  return time.slice(0, -1) < other.slice(0, -1)
}
