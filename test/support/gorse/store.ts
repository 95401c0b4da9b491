import { type Feedback, type Item, NO_TIME, type User } from './api.ts'

export type Row = Record<string, unknown>

/** What Gorse answers with 400. */
export class BadRequest extends Error {}

/** Gorse 0.5 on an SQL store: a request is checked whole, and of its rows with one key only the first counts. */
export class GorseStore {
  readonly users = new Map<string, User>()
  readonly items = new Map<string, Item>()
  /** By `type/user/item`, each percent-encoded. */
  readonly feedback = new Map<string, Feedback>()

  constructor(private readonly autoInsert: boolean) {}

  insertUsers(rows: Row[]): void {
    for (const [id, user] of firstOfEach(rows.map(toUser), (user) => user.UserId)) this.users.set(id, user)
  }

  insertItems(rows: Row[]): void {
    for (const [id, item] of firstOfEach(rows.map(toItem), (item) => item.ItemId)) this.items.set(id, item)
  }

  insertFeedback(rows: Row[], overwrite: boolean): void {
    const keyOf = (row: Feedback) => feedbackKey([row.FeedbackType, row.UserId, row.ItemId])
    for (const [key, row] of firstOfEach(rows.map(toFeedback), keyOf)) {
      const { UserId, ItemId } = row
      if (this.autoInsert && !this.users.has(UserId)) this.insertUsers([{ UserId }])
      if (this.autoInsert && !this.items.has(ItemId)) this.insertItems([{ ItemId }])
      if (!this.users.has(UserId) || !this.items.has(ItemId)) continue
      const stored = overwrite ? undefined : this.feedback.get(key)
      this.feedback.set(key, stored ? added(stored, row) : row)
    }
  }

  hideItem(id: string, hidden: boolean): void {
    const item = this.items.get(id)
    if (item) item.IsHidden = hidden
  }

  deleteWithFeedback(field: 'UserId' | 'ItemId', id: string): void {
    ;(field === 'UserId' ? this.users : this.items).delete(id)
    for (const [key, row] of this.feedback) if (row[field] === id) this.feedback.delete(key)
  }

  deleteFeedback(ids: string[]): number {
    return Number(this.feedback.delete(feedbackKey(ids)))
  }
}

function feedbackKey(ids: string[]): string {
  return ids.map(encodeURIComponent).join('/')
}

function firstOfEach<T>(rows: T[], keyOf: (row: T) => string): Map<string, T> {
  const firsts = new Map<string, T>()
  for (const row of rows) if (!firsts.has(keyOf(row))) firsts.set(keyOf(row), row)
  return firsts
}

function added(stored: Feedback, row: Feedback): Feedback {
  const isBefore = (a: string, b: string) => a.slice(0, -1) < b.slice(0, -1)
  return {
    ...row,
    Value: stored.Value + row.Value,
    Timestamp: isBefore(stored.Timestamp, row.Timestamp) ? stored.Timestamp : row.Timestamp,
    Updated: isBefore(stored.Updated, row.Updated) ? row.Updated : stored.Updated,
  }
}

function toUser(row: Row): User {
  return { UserId: typed(row, 'UserId', ''), Labels: labels(row.Labels), Comment: typed(row, 'Comment', '') }
}

function toItem(row: Row): Item {
  const categories = row.Categories ?? null
  if (categories !== null && !isListOf('string', categories)) throw new BadRequest('cannot unmarshal Categories')
  return {
    ItemId: typed(row, 'ItemId', ''),
    IsHidden: typed(row, 'IsHidden', false),
    Categories: categories as string[] | null,
    Timestamp: time(row),
    Labels: labels(row.Labels),
    Comment: typed(row, 'Comment', ''),
  }
}

function toFeedback(row: Row): Feedback {
  const at = time(row)
  return {
    FeedbackType: typed(row, 'FeedbackType', ''),
    UserId: typed(row, 'UserId', ''),
    ItemId: typed(row, 'ItemId', ''),
    Value: typed(row, 'Value', 0),
    Timestamp: at,
    Updated: at,
    Comment: typed(row, 'Comment', ''),
  }
}

function typed<T>(row: Row, name: string, zero: T): T {
  const value = row[name] ?? zero
  if (typeof value !== typeof zero) throw new BadRequest(`cannot unmarshal ${typeof value} into ${name}`)
  return value as T
}

/** Stricter than Gorse, which reads many spellings: the sink must send only RFC 3339 in UTC. */
function time(row: Row): string {
  const text = typed(row, 'Timestamp', '') || NO_TIME
  if (!/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z$/.test(text))
    throw new BadRequest(`Could not find format for ${text}`)
  return text.includes('.') ? text.replace(/\.?0*Z$/, 'Z') : text
}

function labels(value: unknown): unknown {
  if (typeof value === 'boolean') throw new BadRequest('unsupported type in labels: bool')
  if (Array.isArray(value)) {
    if (isListOf('string', value) || isListOf('number', value)) return value
    throw new BadRequest(`unsupported labels: ${JSON.stringify(value)}`)
  }
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(labels)
  return value ?? null
}

function isListOf(type: string, value: unknown): boolean {
  return Array.isArray(value) && value.every((entry) => typeof entry === type)
}
