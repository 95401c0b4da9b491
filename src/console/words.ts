import type { Place } from './api/types.ts'

const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 })
const brief = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 })
const clock = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' })
const relative = new Intl.RelativeTimeFormat('en')
const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
  ['second', 1],
] as const

export const NONE = '–'

export function count(number: number | null | undefined): string {
  return typeof number === 'number' ? whole.format(number) : NONE
}

export function rate(perSecond: number | undefined): string {
  return perSecond === undefined ? NONE : `${brief.format(perSecond)}/s`
}

export function plural(number: number, noun: string): string {
  return `${count(number)} ${noun}${number === 1 ? '' : 's'}`
}

/** A record's timestamp is whatever its producer wrote, which may be no date at all. */
export function moment(time: number): string {
  return time < 0 || Number.isNaN(new Date(time).getTime()) ? NONE : clock.format(time)
}

export function ago(time: number, now = Date.now()): string {
  const seconds = (now - time) / 1000
  if (seconds < 5) return 'just now'
  const [unit, size] = UNITS.find(([, length]) => seconds >= length)!
  return relative.format(-Math.floor(seconds / size), unit)
}

export function place({ topic, partition, offset }: Place): string {
  return `${topic}, partition ${partition}, offset ${offset}`
}

export function shortName(plugin: string): string {
  return plugin.slice(plugin.lastIndexOf('.') + 1)
}

export function capitalized(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1).toLowerCase()
}
