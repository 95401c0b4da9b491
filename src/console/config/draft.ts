import { useState } from 'preact/hooks'
import type { Config } from '../api/types.ts'

/** What the user has changed; null removes a key. Only this is saved, so others' changes to other keys survive. */
type Changes = ReadonlyMap<string, string | null>

const DEAD_LETTER_TOPIC = 'errors.deadletterqueue.topic.name'
const CONTEXT_HEADERS = 'errors.deadletterqueue.context.headers.enable'

/** Unsaved changes by connector, which outlive a visit to another page. They may hold secrets, so are not stored. */
const drafts = new Map<string, Changes>()

export function hasDrafts(): boolean {
  return drafts.size > 0
}

export function discardDraft(name: string): void {
  drafts.delete(name)
}

export function discardDrafts(): void {
  drafts.clear()
}

export function applied(base: Config, changes: Changes): Config {
  return new Map([...new Map([...base, ...changes])].filter((entry): entry is [string, string] => entry[1] !== null))
}

export function difference(base: Config, next: Config): Changes {
  const keys = [...new Set([...base.keys(), ...next.keys()])]
  return new Map(keys.filter((key) => base.get(key) !== next.get(key)).map((key) => [key, next.get(key) ?? null]))
}

/** Naming a dead-letter topic switches its context headers on, since replay needs them. */
export function edited(config: Config, key: string, value: string | null): Config {
  const changes = new Map([[key, value]])
  if (key === DEAD_LETTER_TOPIC && value && !config.has(CONTEXT_HEADERS)) changes.set(CONTEXT_HEADERS, 'true')
  return applied(config, changes)
}

export function toJson(config: Config): string {
  return JSON.stringify(Object.fromEntries(config), null, 2)
}

/** Takes a config, or the `{ name, config }` that creates a connector. */
export function fromJson(text: string): Config {
  const keepDigits = (_: string, value: unknown, context?: { source?: string }): unknown =>
    typeof value === 'number' ? (context?.source ?? value) : value
  const parsed: unknown = JSON.parse(text.trim(), keepDigits)
  if (!isObject(parsed)) throw new Error('A config is a JSON object')
  const settings = isObject(parsed.config)
    ? { ...('name' in parsed && { name: parsed.name }), ...parsed.config }
    : parsed
  return new Map(
    Object.entries(settings).map(([key, value]) => {
      if (typeof value === 'object') throw new Error(`The value of ${key} must be text, a number or a boolean`)
      return [key, `${value as string | number | boolean}`]
    }),
  )
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export interface Draft {
  readonly config: Config
  readonly changes: Changes
  replace(this: void, next: Config): void
  discard(this: void): void
}

/** A new connector's draft has the empty name. */
export function useDraft(name: string, base: Config): Draft {
  const [, redraw] = useState({})
  const config = applied(base, drafts.get(name) ?? new Map())
  const replace = (next: Config): void => {
    const changes = difference(base, next)
    if (changes.size > 0) drafts.set(name, changes)
    else drafts.delete(name)
    redraw({})
  }
  return { config, changes: difference(base, config), replace, discard: () => replace(base) }
}
