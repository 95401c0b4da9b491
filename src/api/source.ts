import type { Connected, Definition, TaskContext } from './plugin.ts'
import type { SourceMark, SourceRecord } from './records.ts'
import type { SettingsDeclaration } from './settings.ts'

export interface SourceRun {
  /**
   * Resolves once Kafka has acknowledged the record, or a transform has filtered it out. Records keep the order of
   * the calls, and a Kafka outage only delays them. Rejects with a RecordError if this record can never be stored
   * (a bad topic, too large, not convertible): catch that to report it at the origin, or else `errors.*` applies.
   * The source partition's offset moves past such a record only under `errors.tolerance=all`.
   */
  send(this: void, record: SourceRecord): Promise<void>
  /** Resolves when more work may be taken on: there is room, the rate limit allows it and this worker owns the task. */
  ready(this: void): Promise<void>
  /** The offset last stored for a source partition. */
  offsets(this: void, partition: SourceMark): SourceMark | undefined
  /** Shows in the task's status why `what` is not getting through. Call it without a reason once it does. */
  stalled(this: void, what: string, reason?: string): void
  /** Asks `run` to take on nothing new, finish what it has sent, and return. `send` works until it does. */
  readonly signal: AbortSignal
}

export interface Source extends Connected {
  /**
   * Runs until `signal` aborts. After a RetriableError, or a rejected `send` under `errors.tolerance=all`, it is
   * called again. `close` follows the last run, or comes early if that overruns the stop deadline.
   */
  run(run: SourceRun): Promise<void>
}

export interface SourcePlugin<D extends SettingsDeclaration = SettingsDeclaration> extends Definition<
  D,
  TaskContext,
  Source
> {
  readonly kind: 'source'
}

export function defineSource<const D extends SettingsDeclaration>(
  definition: Definition<D, TaskContext, Source>,
): SourcePlugin<D> {
  return { ...definition, kind: 'source' }
}
