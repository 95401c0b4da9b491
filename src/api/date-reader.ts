import { DAY_MS, type DateField, type DatePart, FIELDS, NAMES, isNamed, isZone, startOfDay } from './date-fields.ts'
import { RecordError } from './errors.ts'

/** What the text said. Each pattern letter has a slot, and `Z` holds the zone's offset in minutes. */
type Found = (number | undefined)[]
const LETTERS = [...Object.keys(FIELDS), 'Z']
const SLOT = Object.fromEntries(LETTERS.map((letter, slot) => [letter, slot]))

/** Reads one part at a position, and gives the position after it or -1. */
type Step = (text: string, at: number, found: Found) => number

/** Hours from UTC. Names that several zones share, such as IST and BST, are left out. */
const ZONES = new Map([
  ...['Z', 'UTC', 'GMT', 'WET', 'COORDINATED UNIVERSAL TIME'].map((name) => [name, 0] as const),
  ...Object.entries({ EST: -5, EDT: -4, CST: -6, CDT: -5, MST: -7, MDT: -6, PST: -8, PDT: -7 }),
  ...Object.entries({ WEST: 1, CET: 1, CEST: 2, EET: 2, EEST: 3, JST: 9 }),
])
const ZONE =
  /^[ \t]*(?:(?:GMT|UTC)?([+-])(2[0-3]|[01]\d|\d(?=:))(?::?([0-5]\d))?|Coordinated Universal Time|[a-z]{1,4})/i

export function compileDateReader(parts: readonly DatePart[], pattern: string): (text: string) => number {
  const fields = parts.filter((part) => typeof part !== 'string')
  const has = (letter: string): boolean => fields.some((field) => field.letter === letter)
  // Without AM or PM, the hour can only be on a 24-hour clock.
  const meant = parts.map((part) =>
    typeof part !== 'string' && 'hK'.includes(part.letter) && !has('a') ? { ...part, letter: 'H' } : part,
  )
  const steps = meant.map((part, index) => compileStep(part, meant[index - 1], meant[index + 1]))
  const checked = meant
    .flatMap((part) =>
      typeof part === 'string' || isZone(part)
        ? []
        : { letter: part.letter, slot: SLOT[part.letter]!, read: FIELDS[part.letter]! },
    )
    .reverse()
  const blank: Found = LETTERS.map(() => undefined)
  const weekYearAlone = has('Y') && !has('w') && !has('y')
  const refuse = (reason: string): RecordError =>
    new RecordError(`The text is not a time in the format ${pattern}: ${reason}`)

  return (input) => {
    if (weekYearAlone) throw refuse('Y is the year of a week, and the calendar year is y')
    const text = input.trim()
    const found = blank.slice()
    let at = 0
    for (const step of steps) {
      const next = step(text, at, found)
      if (next < 0) throw refuse(`it stops fitting at character ${at + 1}`)
      at = next
    }
    if (at < text.length) throw refuse(`more follows after character ${at}`)
    // A field that is out of range, or at odds with another, does not come back from the time they add up to.
    const local = new Date(dayOf(found) + timeOf(found))
    for (const { letter, slot, read } of checked) {
      if (read(local) !== found[slot]) throw refuse(`there is no such date or time (see ${letter})`)
    }
    return local.getTime() - (found[SLOT.Z!] ?? 0) * 60_000
  }
}

function dayOf(found: Found): number {
  const yearOfEra = found[SLOT.y!] ?? 1970
  const year = found[SLOT.G!] === 0 ? 1 - yearOfEra : yearOfEra
  const [day, dayOfYear, week] = [found[SLOT.d!], found[SLOT.D!], found[SLOT.w!]]
  if (day !== undefined || (dayOfYear ?? week) === undefined) return startOfDay(year, found[SLOT.M!] ?? 1, day ?? 1)
  if (dayOfYear !== undefined) return startOfDay(year, 1, dayOfYear)
  const newYear = startOfDay(found[SLOT.Y!] ?? year, 1, 1)
  const weekday = found[SLOT.E!] ?? (found[SLOT.u!] ?? 0) % 7
  return newYear + ((week! - 1) * 7 + weekday - new Date(newYear).getUTCDay()) * DAY_MS
}

function timeOf(found: Found): number {
  const onClockFace = ((found[SLOT.K!] ?? found[SLOT.h!] ?? 0) % 12) + (found[SLOT.a!] ?? 0) * 12
  const hour = found[SLOT.H!] ?? (found[SLOT.k!] ?? onClockFace) % 24
  return ((hour * 60 + (found[SLOT.m!] ?? 0)) * 60 + (found[SLOT.s!] ?? 0)) * 1000 + (found[SLOT.S!] ?? 0)
}

function compileStep(part: DatePart, before: DatePart | undefined, after: DatePart | undefined): Step {
  if (typeof part === 'string') {
    // The text is trimmed, so a literal at either end must be too.
    const start = before === undefined ? part.trimStart() : part
    const literal = after === undefined ? start.trimEnd() : start
    return (text, at) => (text.startsWith(literal, at) ? at + literal.length : -1)
  }
  if (isZone(part)) return zoneStep()
  if (isNamed(part)) return nameStep(part.letter)
  const fraction = part.letter === 'S' && (before === '.' || before === ',')
  const fixed = isNumber(after) || (isNumber(before) && part.width > 1)
  const least = fixed ? part.width : 'yY'.includes(part.letter) && part.width > 2 ? Math.min(part.width, 4) : 1
  return numberStep(part, least, fixed ? part.width : Math.max(part.width, 9), fraction)
}

function isNumber(part: DatePart | undefined): boolean {
  return typeof part === 'object' && !isZone(part) && !isNamed(part)
}

function skipSpaces(text: string, start: number): number {
  let at = start
  while (text.charCodeAt(at) === 0x20 || text.charCodeAt(at) === 0x09) at++
  return at
}

function numberStep({ letter, width }: DateField, least: number, most: number, fraction: boolean): Step {
  const slot = SLOT[letter]!
  const shortYear = 'yY'.includes(letter) && width <= 2
  return (text, from, found) => {
    const start = skipSpaces(text, from)
    let value = 0
    let length = 0
    for (; length < most; length++) {
      const digit = text.charCodeAt(start + length) - 0x30
      if (!(digit >= 0 && digit <= 9)) break
      if (!fraction || length < 3) value = value * 10 + digit
    }
    if (length < least) return -1
    if (fraction && length < 3) value *= 10 ** (3 - length)
    found[slot] = shortYear && length === 2 ? nearYear(value) : value
    return start + length
  }
}

/** A year of two digits lies between 80 years ago and 20 years ahead. */
function nearYear(digits: number): number {
  const earliest = new Date().getUTCFullYear() - 80
  return earliest + ((digits - (earliest % 100) + 100) % 100)
}

function nameStep(letter: string): Step {
  const names = NAMES[letter]!.map((name) => name.toLowerCase())
  const slot = SLOT[letter]!
  const spelling = new RegExp([...names, ...names.map((name) => name.slice(0, 3))].join('|'), 'iy')
  return (text, at, found) => {
    spelling.lastIndex = skipSpaces(text, at)
    const word = spelling.exec(text)?.[0].toLowerCase()
    if (word === undefined) return -1
    found[slot] = names.findIndex((name) => name.startsWith(word)) + (letter === 'M' ? 1 : 0)
    return spelling.lastIndex
  }
}

/** Remembers its last answer, since a topic's times tend to end alike. */
function zoneStep(): Step {
  let rest = ''
  let zone: ReturnType<typeof readZone>
  return (text, at, found) => {
    if (text.length - at !== rest.length || !text.endsWith(rest)) zone = readZone((rest = text.slice(at)))
    found[SLOT.Z!] = zone?.minutes
    return zone ? at + zone.length : -1
  }
}

function readZone(text: string): { minutes: number; length: number } | undefined {
  const [name = '', sign, hours, minutes = 0] = ZONE.exec(text) ?? []
  const offset = sign === undefined ? ZONES.get(name.trim().toUpperCase()) : Number(hours)
  if (offset === undefined) return undefined
  return { minutes: (offset * 60 + Number(minutes)) * (sign === '-' ? -1 : 1), length: name.length }
}
