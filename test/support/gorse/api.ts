export interface GorseOptions {
  /** Default `api_key`. Empty for a server that checks none. */
  readonly apiKey?: string
  /** Whether feedback creates the users and items that it names, or is dropped without them. Default true. */
  readonly autoInsert?: boolean
}

export interface User {
  UserId: string
  Labels: unknown
  Comment: string
}

export interface Item {
  ItemId: string
  IsHidden: boolean
  Categories: string[] | null
  Timestamp: string
  Labels: unknown
  Comment: string
}

export interface Feedback {
  FeedbackType: string
  UserId: string
  ItemId: string
  Value: number
  Timestamp: string
  Updated: string
  Comment: string
}

export interface Holdings {
  users: User[]
  items: Item[]
  feedback: Feedback[]
}

/** How Gorse shows a time that it was not given. */
export const NO_TIME = '0001-01-01T00:00:00Z'

/** A plain client for the real Gorse and the stand-in alike. */
export class GorseApi {
  constructor(
    readonly url: string,
    readonly apiKey: string,
  ) {}

  get config(): Record<string, string> {
    return { 'gorse.endpoint': this.url, 'gorse.api.key': this.apiKey }
  }

  async call(method: string, path: string, body?: unknown): Promise<{ status: number; text: string }> {
    const headers = { 'Content-Type': 'application/json', 'X-API-Key': this.apiKey }
    const response = await fetch(`${this.url}/api/${path}`, { method, headers, body: JSON.stringify(body) })
    return { status: response.status, text: await response.text() }
  }

  async get<T>(path: string): Promise<T> {
    const { status, text } = await this.call('GET', path)
    if (status !== 200) throw new Error(`GET ${path} answered ${status}: ${text}`)
    return JSON.parse(text) as T
  }

  /** All rows whose user or item id starts with the prefix, sorted, and with the prefix taken off. */
  async holdings(prefix = ''): Promise<Holdings> {
    const [{ Users }, { Items }, { Feedback }] = await Promise.all([
      this.get<{ Users: User[] }>('users?n=1000000'),
      this.get<{ Items: Item[] }>('items?n=1000000'),
      this.get<{ Feedback: Feedback[] }>('feedback?n=1000000'),
    ])
    return {
      users: select(Users, ['UserId'], prefix),
      items: select(Items, ['ItemId'], prefix),
      feedback: select(Feedback, ['UserId', 'ItemId'], prefix),
    }
  }
}

function select<Id extends string, T extends Record<Id, string>>(rows: T[], ids: Id[], prefix: string): T[] {
  const order = (row: T & { FeedbackType?: string }) => JSON.stringify([...ids.map((id) => row[id]), row.FeedbackType])
  return rows
    .filter((row) => ids.every((id) => row[id].startsWith(prefix)))
    .sort((a, b) => (order(a) < order(b) ? -1 : 1))
    .map((row) => ({ ...row, ...Object.fromEntries(ids.map((id) => [id, row[id].slice(prefix.length)])) }))
}
