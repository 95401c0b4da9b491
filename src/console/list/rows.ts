import type { ProgressSummary, Status } from '../api/types.ts'
import { type Health, healthOf, isProblem, worstFirst } from '../health.ts'

export interface Row extends Health {
  readonly status: Status
  readonly progress: ProgressSummary | undefined
}

export const FILTERS = {
  All: (): boolean => true,
  Problems: ({ condition }: Row): boolean => isProblem(condition),
  Running: ({ condition }: Row): boolean => condition === 'running' || condition === 'restarting',
  'Paused or stopped': ({ condition }: Row): boolean => condition === 'paused' || condition === 'stopped',
}
export type Filter = keyof typeof FILTERS

const names = new Intl.Collator('en', { numeric: true })

/** Problems first, then by name. Lag plays no part, or rows would move about under the pointer. */
export function rowsOf(statuses: readonly Status[], summaries?: ReadonlyMap<string, ProgressSummary>): Row[] {
  return statuses
    .map((status) => {
      const progress = summaries?.get(status.name)
      return { status, progress, ...healthOf(status, progress) }
    })
    .sort((a, b) => worstFirst(a.condition, b.condition) || names.compare(a.status.name, b.status.name))
}

/** The rows whose names hold every word. */
export function search(rows: readonly Row[], text: string): Row[] {
  const words = text.toLowerCase().split(/\s+/)
  return rows.filter(({ status }) => words.every((word) => status.name.toLowerCase().includes(word)))
}
