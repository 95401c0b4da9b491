import { type DateField, type DatePart, FIELDS, NAMES, isNamed, isZone } from './date-fields.ts'
import { compileDateReader } from './date-reader.ts'
import { RecordError } from './errors.ts'

export interface DatePattern {
  /** Gives milliseconds since the epoch. Throws a RecordError unless the whole text is a real time in this pattern. */
  parse(this: void, text: string): number
  format(this: void, ms: number): string
}

const MAX_LENGTH = 1000

/** Compiles a pattern of Java's SimpleDateFormat, in UTC and US English. Throws if it is not valid. */
export function compileDatePattern(pattern: string): DatePattern {
  const parts = splitPattern(pattern)
  const writers = parts.map((part) => (typeof part === 'string' ? () => part : fieldWriter(part)))
  return {
    parse: compileDateReader(parts, pattern),
    format(ms) {
      const date = new Date(ms)
      if (Number.isNaN(date.getTime())) throw new RecordError('The time is more than 270,000 years from 1970')
      let text = ''
      for (const write of writers) text += write(date)
      return text
    },
  }
}

function splitPattern(pattern: string): DatePart[] {
  if (pattern.length > MAX_LENGTH) throw new Error(`A date pattern may have at most ${MAX_LENGTH} characters`)
  return [...pattern.matchAll(/([a-zA-Z])\1*|''|'((?:[^']|'')*)'(?!')|[^a-zA-Z']+|'/g)].map(
    ([token, letter, quoted]) => {
      if (token === "'") throw new Error('The date pattern opens a quote and does not close it')
      if (letter === undefined) return (quoted ?? token).replaceAll("''", "'")
      const field = { letter: letter === 'L' ? 'M' : letter, width: token.length }
      if (!(field.letter in FIELDS) && !isZone(field)) {
        throw new Error(`${letter} is not a date pattern letter. Put plain text in quotes: '${letter}'`)
      }
      if (letter === 'X' && field.width > 3) throw new Error('A date pattern takes X, XX or XXX for the zone')
      return field
    },
  )
}

function fieldWriter(field: DateField): (date: Date) => string {
  const { letter, width } = field
  if (isZone(field)) {
    const zone = letter === 'X' ? 'Z' : letter === 'Z' ? '+0000' : width < 4 ? 'UTC' : 'Coordinated Universal Time'
    return () => zone
  }
  const read = FIELDS[letter]!
  if (isNamed(field)) {
    const names = NAMES[letter]!.map((name) => (width < 4 ? name.slice(0, 3) : name))
    return letter === 'M' ? (date) => names[read(date) - 1]! : (date) => names[read(date)]!
  }
  if (width === 2 && 'yY'.includes(letter)) return (date) => String(read(date) % 100).padStart(2, '0')
  return (date) => String(read(date)).padStart(width, '0')
}
