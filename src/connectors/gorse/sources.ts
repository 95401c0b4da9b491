import {
  type SinkRecord,
  type Value,
  type ValueObject,
  compileRecordRef,
  getMember,
  isObject,
} from '../../api/index.ts'

/** The members that each Gorse field is read from when no setting names others, best first. */
export const DEFAULT_NAMES = {
  feedback_type: ['FeedbackType', 'feedback_type', 'feedbackType', 'type'],
  user_id: ['UserId', 'user_id', 'userId', 'uid'],
  item_id: ['ItemId', 'item_id', 'itemId', 'iid'],
  value: ['Value', 'value', 'score'],
  timestamp: ['Timestamp', 'timestamp', 'time', 'created_at', 'createdAt'],
  labels: ['Labels', 'labels'],
  comment: ['Comment', 'comment'],
  is_hidden: ['IsHidden', 'is_hidden', 'isHidden', 'hidden'],
  categories: ['Categories', 'categories'],
}

export type Field = keyof typeof DEFAULT_NAMES
export const FIELDS = Object.keys(DEFAULT_NAMES) as Field[]

/** One object of a record's value, which becomes one row in Gorse. */
export interface Element {
  readonly record: SinkRecord
  readonly document: ValueObject
  /** What the default names found, in the order of FIELDS. */
  readonly defaults: readonly (Value | undefined)[]
}

/** One entry of a `field.…` setting. */
export interface Source {
  readonly text: string
  /** False for a constant, a header or another part of the record. */
  readonly inValue: boolean
  read(this: void, element: Element): Value | undefined
}

export function parseSources(list: string): Source[] {
  const texts = list.split(',').map((text) => text.trim())
  const sources = texts.filter((text) => text !== '').map(parseSource)
  if (sources.length === 0) throw new Error('must name at least one path')
  return sources
}

function parseSource(text: string): Source {
  const ref = compileRecordRef(text)
  if (ref) return { text, inValue: false, read: ({ record }) => ref(record) }
  if (/^\$[.[]|\[(?:\d+|\*)\]/.test(text)) {
    throw new Error('a path is member names joined by dots, such as user.id, with no $ and no indexes')
  }
  const path = text.split('.')
  return { text, inValue: true, read: ({ document }) => walk(document, path) }
}

function walk(document: ValueObject, path: readonly string[]): Value | undefined {
  let value: Value | undefined = document
  for (const name of path) {
    if (!isObject(value)) return undefined
    value = getMember(value, name)
  }
  return value
}

export function defaultValue(element: Element, field: Field): Value | undefined {
  return element.defaults[FIELDS.indexOf(field)]
}

export function firstValue(sources: readonly Source[], element: Element): Value | undefined {
  for (const source of sources) {
    const value = source.read(element)
    if (value !== undefined && value !== null) return value
  }
  return undefined
}

interface Place {
  readonly field: number
  /** Of two members for one field, the lower rank wins. */
  readonly rank: number
}

/** Makes `UserID`, `USER_ID` and `user-id` alike. A leading underscore stays: `_score` is some tool's own member. */
function fold(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/(?!^)[ _-]/g, '')
}

function placesBy(spell: (name: string) => string, firstRank: number): Map<string, Place> {
  return new Map(
    Object.values(DEFAULT_NAMES).flatMap((names, field) =>
      names.map((name, index) => [spell(name), { field, rank: firstRank + index }] as const),
    ),
  )
}

const EXACT_PLACES = placesBy((name) => name, 0)
const FOLDED_PLACES = placesBy(fold, 10)
const MAX_NAME_LENGTH = 32
const MAX_REMEMBERED_NAMES = 2000
const remembered = new Map<string, Place | null>()

function placeOf(name: string): Place | null {
  let place = remembered.get(name)
  if (place !== undefined) return place
  if (name.length > MAX_NAME_LENGTH) return null
  if (remembered.size >= MAX_REMEMBERED_NAMES) remembered.clear()
  place = EXACT_PLACES.get(name) ?? FOLDED_PLACES.get(fold(name)) ?? null
  remembered.set(name, place)
  return place
}

const NO_DEFAULTS: readonly (Value | undefined)[] = FIELDS.map(() => undefined)
const ranks = new Uint8Array(FIELDS.length)

/** Finds all default names in one pass over the members, which is faster than asking for each name. */
export function toElement(record: SinkRecord, document: ValueObject): Element {
  const defaults = NO_DEFAULTS.slice()
  for (const name in document) {
    const place = placeOf(name)
    const value = document[name]
    if (!place || value === null) continue
    if (defaults[place.field] !== undefined && ranks[place.field]! <= place.rank) continue
    defaults[place.field] = value
    ranks[place.field] = place.rank
  }
  return { record, document, defaults }
}
