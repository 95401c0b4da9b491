/** The fields of a time in UTC, by their SimpleDateFormat letters. Names and weeks are those of US English. */

export const DAY_MS = 86_400_000

export const NAMES: Readonly<Record<string, readonly string[]>> = {
  G: ['BC', 'AD'],
  M: 'January February March April May June July August September October November December'.split(' '),
  E: 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' '),
  a: ['AM', 'PM'],
}

export const FIELDS: Readonly<Record<string, (date: Date) => number>> = {
  G: (date) => (date.getUTCFullYear() > 0 ? 1 : 0),
  y: (date) => yearOfEra(date.getUTCFullYear()),
  Y: (date) => endOfWeek(date).getUTCFullYear(),
  M: (date) => date.getUTCMonth() + 1,
  w: (date) => Math.ceil(dayOfYear(endOfWeek(date)) / 7),
  W: (date) => Math.ceil((date.getUTCDate() + 6 - date.getUTCDay()) / 7),
  D: dayOfYear,
  d: (date) => date.getUTCDate(),
  F: (date) => Math.ceil(date.getUTCDate() / 7),
  E: (date) => date.getUTCDay(),
  u: (date) => date.getUTCDay() || 7,
  a: (date) => (date.getUTCHours() < 12 ? 0 : 1),
  H: (date) => date.getUTCHours(),
  k: (date) => date.getUTCHours() || 24,
  K: (date) => date.getUTCHours() % 12,
  h: (date) => date.getUTCHours() % 12 || 12,
  m: (date) => date.getUTCMinutes(),
  s: (date) => date.getUTCSeconds(),
  S: (date) => date.getUTCMilliseconds(),
}

/** A run of one pattern letter. */
export interface DateField {
  readonly letter: string
  readonly width: number
}

export type DatePart = DateField | string

export function isZone(field: DateField): boolean {
  return 'zZX'.includes(field.letter)
}

export function isNamed({ letter, width }: DateField): boolean {
  return letter in NAMES && (letter !== 'M' || width > 2)
}

/** Date.UTC would read the years 0 to 99 as 1900 to 1999. */
export function startOfDay(year: number, month: number, day: number): number {
  return year >= 100 ? Date.UTC(year, month - 1, day) : new Date(0).setUTCFullYear(year, month - 1, day)
}

function yearOfEra(year: number): number {
  return year > 0 ? year : 1 - year
}

function dayOfYear(date: Date): number {
  return Math.floor((date.getTime() - startOfDay(date.getUTCFullYear(), 1, 1)) / DAY_MS) + 1
}

function endOfWeek(date: Date): Date {
  return new Date(date.getTime() + (6 - date.getUTCDay()) * DAY_MS)
}
