import { type Value, stringifyJson } from '../../api/index.ts'
import { isBefore } from './rfc3339.ts'

/** A user or an item, which replaces the stored one. */
export interface Row {
  readonly group: 'user' | 'item'
  readonly key: string
  readonly json: string
}

export interface Feedback {
  readonly group: 'feedback'
  /** The type, user and item, as they stand in the row's JSON. */
  readonly key: string
  readonly value: number
  /** The earliest and the latest time of the feedback that this entry sums up. */
  readonly first: string
  readonly last: string
  /** The labels and the comment, as JSON members. */
  readonly rest: string
}

/** What a tombstone does. Deleting a user or an item deletes its feedback too, so nothing may overtake it. */
export interface Removal {
  readonly barrier: true
  readonly group: Row['group'] | Feedback['group']
  readonly method: 'DELETE' | 'PATCH'
  readonly path: string
  readonly body?: string
}

export type GorseEntry = Row | Feedback | Removal

/** Gorse's router takes these for parts of the path, even when they are percent-encoded. */
export const UNADDRESSABLE = /\/|^\.\.?$|\p{Cs}/u

export function isRemoval(entry: GorseEntry): entry is Removal {
  return 'barrier' in entry
}

export function sizeOf(entry: GorseEntry): number {
  if (isRemoval(entry)) return entry.path.length
  return entry.key.length + (entry.group === 'feedback' ? entry.rest : entry.json).length
}

/** A JSON member to follow others, or nothing for a missing value. */
export function member(name: string, value: Value | undefined): string {
  return value === undefined ? '' : `,"${name}":${stringifyJson(value)}`
}

const NEEDS_ESCAPE = /[^ !#-[\]-\ud7ff]/

/** The inside of a JSON string. Most ids need no escapes, and testing for that is cheaper than JSON.stringify. */
function escape(text: string): string {
  return NEEDS_ESCAPE.test(text) ? JSON.stringify(text).slice(1, -1) : text
}

export function feedbackKey(type: string, user: string, item: string): string {
  return `${escape(type)}","UserId":"${escape(user)}","ItemId":"${escape(item)}`
}

export function feedbackIds({ key }: Feedback): Record<'FeedbackType' | 'UserId' | 'ItemId', string> {
  return JSON.parse(`{"FeedbackType":"${key}"}`)
}

export function feedbackJson({ key, rest }: Feedback, value: number, time: string): string {
  return `{"FeedbackType":"${key}","Value":${value},"Timestamp":"${time}"${rest}}`
}

/** Does what Gorse does with two requests, since within one request it keeps only the first row of a key. */
export function addFeedback(earlier: Feedback, later: Feedback): Feedback | undefined {
  const value = earlier.value + later.value
  if (!Number.isFinite(value)) return undefined
  const first = isBefore(later.first, earlier.first) ? later.first : earlier.first
  const last = isBefore(earlier.last, later.last) ? later.last : earlier.last
  return { group: 'feedback', key: later.key, value, first, last, rest: later.rest }
}
