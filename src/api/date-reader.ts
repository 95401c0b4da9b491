import { DAY_MS, type DateField, type DatePart, FIELDS, NAMES, isNamed, isZone, startOfDay } from './date-fields.ts'
import { RecordError } from './errors.ts'

/** What the text said, by pattern letter. `Z` is the zone's offset in minutes. */
type Found = Record<string, number | undefined>

/** Reads one part at a position, and gives the position after it or -1. */
type Step = (text: string, at: number, found: Found) => number

/** Hours from UTC. Names that several zones share, such as IST and BST, are left out. */
const ZONES = new Map([
  ...['Z', 'UTC', 'GMT', 'WET', 'COORDINATED UNIVERSAL TIME'].map((name) => [name, 0] as const),
  ...Object.entries({ EST: -5, EDT: -4, CST: -6, CDT: -5, MST: -7, MDT: -6, PST: -8, PDT: -7 }),
  ...Object.entries({ WEST: 1, CET: 1, CEST: 2, EET: 2, EEST: 3, JST: 9 }),
])
const ZONE = /(?:GMT|UTC)?([+-])(2[0-3]|[01]\d|\d(?=:))(?::?([0-5]\d))?|Coordinated Universal Time|[a-z]{1,4}/iy

export function compileDateReader(parts: readonly DatePart[], pattern: string): (text: string) => number {
  const fields = parts.filter((part) => typeof part !== 'string')
  const has = (letter: string): boolean => fields.some((field) => field.letter === letter)
  // Without AM or PM, the hour can only be on a 24-hour clock.
  const meant = parts.map((part) =>
    typeof part !== 'string' && 'hK'.includes(part.letter) && !has('a') ? { ...part, letter: 'H' } : part,
  )
  const steps = meant.map((part, index) => compileStep(part, meant[index - 1], meant[index + 1]))
  const checked = meant.flatMap((part) => (typeof part === 'string' || isZone(part) ? [] : part.letter))
  const weekYearAlone = has('Y') && !has('w') && !has('y')
  const refuse = (reason: string): RecordError =>
    new RecordError(`The text is not a time in the format ${pattern}: ${reason}`)

  return (input) => {
    if (weekYearAlone) throw refuse('Y is the year of a week, and the calendar year is y')
    const text = input.trim()
    const found: Found = {}
    let at = 0
    for (const step of steps) {
      const next = step(text, at, found)
      if (next < 0) throw refuse(`it stops fitting at character ${at + 1}`)
      at = next
    }
    if (at < text.length) throw refuse(`more follows after character ${at}`)
    // A field that is out of range, or at odds with another, does not come back from the time they add up to.
    const local = new Date(dayOf(found) + timeOf(found))
    const wrong = checked.findLast((letter) => FIELDS[letter]!(local) !== found[letter])
    if (wrong !== undefined) throw refuse(`there is no such date or time (see ${wrong})`)
    return local.getTime() - (found.Z ?? 0) * 60_000
  }
}

function dayOf({ G, y = 1970, Y, M, w, D, d, E, u }: Found): number {
  const year = G === 0 ? 1 - y : y
  if (d !== undefined || (D === undefined && w === undefined)) return startOfDay(year, M ?? 1, d ?? 1)
  if (D !== undefined) return startOfDay(year, 1, D)
  const newYear = startOfDay(Y ?? year, 1, 1)
  return newYear + ((w! - 1) * 7 + (E ?? (u ?? 0) % 7) - new Date(newYear).getUTCDay()) * DAY_MS
}

function timeOf({ a = 0, H, k, K, h, m = 0, s = 0, S = 0 }: Found): number {
  const hour = H ?? (k === undefined ? ((K ?? h ?? 0) % 12) + a * 12 : k % 24)
  return ((hour * 60 + m) * 60 + s) * 1000 + S
}

function compileStep(part: DatePart, before: DatePart | undefined, after: DatePart | undefined): Step {
  if (typeof part === 'string') {
    // The text is trimmed, so a literal at either end must be too.
    const start = before === undefined ? part.trimStart() : part
    const literal = after === undefined ? start.trimEnd() : start
    return (text, at) => (text.startsWith(literal, at) ? at + literal.length : -1)
  }
  if (isZone(part)) return readZone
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
    found[letter] = shortYear && length === 2 ? nearYear(value) : value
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
  const spelling = new RegExp([...names, ...names.map((name) => name.slice(0, 3))].join('|'), 'iy')
  return (text, at, found) => {
    spelling.lastIndex = skipSpaces(text, at)
    const word = spelling.exec(text)?.[0].toLowerCase()
    if (word === undefined) return -1
    found[letter] = names.findIndex((name) => name.startsWith(word)) + (letter === 'M' ? 1 : 0)
    return spelling.lastIndex
  }
}

function readZone(text: string, at: number, found: Found): number {
  ZONE.lastIndex = skipSpaces(text, at)
  const [name = '', sign, hours, minutes = 0] = ZONE.exec(text) ?? []
  const offset = sign === undefined ? ZONES.get(name.toUpperCase()) : Number(hours)
  if (offset === undefined) return -1
  found.Z = (offset * 60 + Number(minutes)) * (sign === '-' ? -1 : 1)
  return ZONE.lastIndex
}
