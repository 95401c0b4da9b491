import type { RecordError } from './errors.ts'
import type { Awaitable, Connected, Definition, TaskContext } from './plugin.ts'
import type { SinkRecord } from './records.ts'
import type { SettingsDeclaration } from './settings.ts'
import type { Value } from './values.ts'

/** One thing to store. Add your own members; these tell the runtime how to batch and order it. */
export interface Entry {
  /** One of the sink's `groups`. A write holds entries of one group. */
  readonly group?: string
  /** Within a group, one entry per key is in flight at a time, in record order, retries included. */
  readonly key?: string
  /** Written alone, after all entries before it and before all after it. */
  readonly barrier?: boolean
}

export interface BatchLimits {
  /** Most entries in one write. Default 1. */
  readonly entries?: number
  /** Most bytes in one write, going by the size of the records. Default 4 MiB. */
  readonly bytes?: number
  /** How long a batch that is not full waits for more. Default 5. */
  readonly ageMs?: number
  /** Most writes at a time. Default 1. */
  readonly inFlight?: number
}

export interface Sink<E extends Entry = Entry> extends Connected {
  readonly batch?: BatchLimits
  /** An entry is written only once every earlier entry of the groups listed before its own is stored. */
  readonly groups?: readonly string[]
  /**
   * Maps a record to entries, with no side effects. Nothing, or an empty array, skips the record and counts it.
   * Throw a RecordError to refuse the record, or put one in the array to refuse only that element of it.
   */
  prepare(record: SinkRecord): E | readonly (E | RecordError)[] | undefined
  /** Roughly the bytes that an entry holds. Give it if that can be far more than its record, to keep memory bounded. */
  sizeOf?(entry: E): number
  /** Folds two waiting entries of one key into a new one, or gives undefined if they must be written in turn. */
  merge?(earlier: E, later: E): E | undefined
  /** One request to the target, which resolves once all is stored. The kind of error decides what follows. */
  write(entries: readonly E[], signal: AbortSignal): Promise<void>
  /** What a preview shows for an entry. By default, the entry as JSON. */
  describe?(entry: E): Value
  /** Whether writing a topic's records again would count them twice. With transforms, the topic is not known. */
  addsUp?(topic: string | undefined): boolean
  /** Rejects unless the target is ready. Asked before repeating a write of unknown outcome. */
  ready?(signal: AbortSignal): Awaitable<void>
}

export interface SinkPlugin<
  D extends SettingsDeclaration = SettingsDeclaration,
  E extends Entry = Entry,
> extends Definition<D, TaskContext, Sink<E>> {
  readonly kind: 'sink'
}

export function defineSink<const D extends SettingsDeclaration, E extends object>(
  definition: Definition<D, TaskContext, Sink<E & Entry>>,
): SinkPlugin<D, E & Entry> {
  return { ...definition, kind: 'sink' }
}
