import { useState } from 'preact/hooks'
import { api } from '../api/index.ts'
import type { DeadLetter, DeadLetterPage, StoredRecord } from '../api/types.ts'
import { type Loaded, POLL_MS, useLoad } from '../hooks.ts'

export interface Letters extends Loaded<DeadLetterPage | undefined> {
  /** Those of this page that are still to be delivered. */
  readonly unsettled: readonly DeadLetter[]
  readonly badge: string | undefined
  /** Each is set if there is such a page. */
  readonly older?: () => void
  readonly newer?: () => void
}

/** Without the context headers, which say what the letter's other members do. */
export function ownHeaders({ headers }: StoredRecord): StoredRecord['headers'] {
  return headers.filter(({ key }) => !key.startsWith('__connect.errors.'))
}

/** One page of a sink's dead letters, kept up to date. */
export function useLetters(name: string, isSink: boolean): Letters {
  const [cursors, setCursors] = useState<string[]>([])
  const before = cursors.at(-1)
  const page = useLoad(
    (signal) => (isSink ? api.deadLetters(name, before, signal) : undefined),
    `${isSink} ${before}`,
    {
      everyMs: POLL_MS,
    },
  )
  const next = page.data?.next
  const unsettled = page.data?.letters.filter(({ state }) => state !== 'replayed') ?? []
  return {
    ...page,
    unsettled,
    badge: unsettled.length > 0 ? `${unsettled.length}${next || before ? '+' : ''}` : undefined,
    older: next && !page.stale ? () => setCursors([...cursors, next]) : undefined,
    newer: before ? () => setCursors(cursors.slice(0, -1)) : undefined,
  }
}
