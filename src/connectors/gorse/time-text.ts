import { formatTime } from './rfc3339.ts'

const MONTHS = 'january february march april may june july august september october november december'.split(' ')

/** Hours east of UTC. Names with several meanings, such as CST, IST and BST, are left out. */
const ZONES = new Map([
  ...Object.entries({ ut: 0, utc: 0, gmt: 0, wet: 0, west: 1, cet: 1, cest: 2, eet: 2, eest: 3, jst: 9, kst: 9 }),
  ...Object.entries({ est: -5, edt: -4, cdt: -5, mst: -7, mdt: -6, pst: -8, pdt: -7 }),
])

const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /
const COMPACT = /^(\d{4})(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)?(?=$|[.z+-]))?/
/** Splits text into the date, the time of day and what follows. */
const CLOCK = /^(.+?)(?:t|,? (?:at )?|:)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?: ?([ap]m))? ?(.*)$/
/** A zone's name after its offset, as Java, Go and JavaScript print it, adds nothing. */
const OFFSET = /^(?:z|(?:gmt|utc)?([+-])([01]?\d)(?::?([0-5]\d))?)(?:\[.+\]| \(.+\)| [a-z]+)?$/
/** The year comes last in what Unix and Java's Date print. */
const LATE_YEAR = /^(.*?) ?(?<![\d+-])(\d{4})$/

/** Only dates that cannot be read in two ways: the year comes first, or the month has a name. */
const DATES = [
  /^(?<year>\d{4})(?:[-/.](?<month>\d\d?|[a-z]+)(?:[-/.](?<day>\d\d?))?)?$/,
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?<month>[a-z]+)[.,]?[-/ ]?(?<year>\d{4})$/,
  /^(?<month>[a-z]+)\.?[-/ ](?<day>\d\d?)(?:st|nd|rd|th)?,?[-/ ](?<year>\d{4})$/,
]

/** Reads a calendar time in the usual spellings as RFC 3339, or gives undefined. With no zone, it is in UTC. */
export function parseTimeText(input: string): string | undefined {
  const text = input.toLowerCase().replace(/\s+/g, ' ').replace(WEEKDAY, '').replace(COMPACT, spellOut)
  const [, date = text, hour = '0', minute = '0', second = '0', fraction = '', half, tail = ''] = CLOCK.exec(text) ?? []
  const [, zone = tail, year] = LATE_YEAR.exec(tail) ?? []
  const seconds = secondsOfDay(Number(hour), Number(minute), Number(second), half) - offsetSeconds(zone)
  const ms = midnight(year ? `${date} ${year}` : date) + seconds * 1000 + Number(fraction.padEnd(3, '0').slice(0, 3))
  return Number.isNaN(ms) ? undefined : formatTime(ms, fraction.slice(3))
}

function spellOut(_: string, year: string, month: string, day: string, hour = '', minute = '', second = '00'): string {
  return `${year}-${month}-${day}${hour && ` ${hour}:${minute}:${second}`}`
}

// Each of these gives NaN for what is not valid.

function midnight(text: string): number {
  const parts = DATES.find((shape) => shape.test(text))?.exec(text)?.groups
  if (!parts) return NaN
  const { year, month = '1', day = '1' } = parts
  const index = month.length < 3 ? Number(month) - 1 : MONTHS.findIndex((name) => name.startsWith(month))
  const date = new Date(0)
  date.setUTCFullYear(Number(year), index, Number(day))
  return date.getUTCMonth() === index ? date.getTime() : NaN
}

function secondsOfDay(hour: number, minute: number, second: number, half: string | undefined): number {
  if (hour > (half ? 12 : 23) || minute > 59 || second > 60) return NaN
  const hours = half ? (hour % 12) + (half === 'pm' ? 12 : 0) : hour
  return hours * 3600 + minute * 60 + second
}

function offsetSeconds(zone: string): number {
  if (zone === '') return 0
  const match = OFFSET.exec(zone)
  if (!match) return (ZONES.get(zone) ?? NaN) * 3600
  const [, sign, hours = '0', minutes = '0'] = match
  return (sign === '-' ? -60 : 60) * (Number(hours) * 60 + Number(minutes))
}
