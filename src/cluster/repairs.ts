import type { RecordMark } from '../runtime/refusal.ts'
import type { Range } from '../runtime/sink/done-ranges.ts'

/** What operators have done about a sink's refused records. Like its offsets, it outlives the connector. */
export interface Repairs {
  /** Records to pass over, the latest last. */
  readonly skips: readonly RecordMark[]
  /** The replay under way, and when, in epoch milliseconds, others may take over from it. */
  readonly claim?: { readonly id: string; readonly until: number }
  readonly replays?: Replays
}

export interface Replays {
  /** Of the dead-letter topic that the rest is about. */
  readonly topicId: string
  /** By partition: the letters that need no replay any more. */
  readonly done: Readonly<Record<number, readonly Range[]>>
  /** By letter id: why the last replay failed, and what is left of an array record that was stored in part. */
  readonly failed: Readonly<Record<string, { readonly reason?: string; readonly elements?: readonly number[] }>>
}

export const NO_REPAIRS: Repairs = { skips: [] }
