import type { Closeable, Logger, SourceMark } from '../api/index.ts'
import type { Lease } from '../kafka/index.ts'
import type { TaskStats } from '../metrics/task-stats.ts'
import type { Planner } from './plan/planner.ts'
import type { RecordMark } from './refusal.ts'
import type { Stalls } from './stalls.ts'

export interface TaskId {
  readonly connector: string
  readonly task: number
}

/** A source connector's stored offsets. */
export interface SourceOffsets {
  get(partition: SourceMark): SourceMark | undefined
  /** Resolves once stored. A null offset deletes. */
  put(partition: SourceMark, offset: SourceMark | null): Promise<void>
}

/** What the worker lends to every task. */
export interface TaskHost {
  readonly planner: Planner
  /** The worker's lease in its group. */
  readonly lease: Lease
  /** Reads the offset topics to their ends first. */
  sourceOffsets(connector: string, ownTopic: string | undefined, signal: AbortSignal): Promise<SourceOffsets>
  /** The records of a sink that operators have asked to skip. */
  skips(connector: string): readonly RecordMark[]
  /** Cheap enough to call for every record. */
  useTopic(id: TaskId, topic: string): void
}

/** A stretch of a task's life in which it is either running or paused. */
export interface Phase {
  readonly paused: boolean
  /** Aborts when the task must wind up, to pause, resume or stop. */
  readonly ended: AbortSignal
}

/** What one start of a task works with. */
export interface TaskScope {
  readonly id: TaskId
  readonly host: TaskHost
  readonly log: Logger
  readonly stats: TaskStats
  readonly stalls: Stalls
  /** How long winding up may take. */
  readonly graceMs: number
  /** Aborts when the task has ended or overrun its deadline, and loses its clients. */
  readonly closed: AbortSignal
  /** Has something closed when the task ends, however it ends. */
  own<T extends Closeable>(resource: T): T
}

/** A task that has opened its plugins. */
export interface Task {
  /** Works until the phase ends, then winds up. A rejection fails the task. */
  run(phase: Phase): Promise<void>
}
