import type { Distribution } from './distribution.ts'
import type { TaskStats } from './task-stats.ts'

export interface PluginInfo {
  readonly class: string
  readonly version: string
}

export interface TaskState {
  readonly connector: string
  readonly task: number
  readonly state: string
}

export interface TaskSnapshot extends TaskState {
  readonly type: 'sink' | 'source' | 'unknown'
  readonly stalledSince?: number
  readonly stats: TaskStats
  /** Known once the config has passed its checks. */
  readonly plugins?: Readonly<Record<'connector' | 'key' | 'value' | 'header', PluginInfo>>
}

export interface ConnectorSnapshot extends PluginInfo {
  readonly name: string
  readonly type: string
  readonly state: string
}

export interface Starts {
  succeeded: number
  failed: number
}

/** What the metrics show of a worker. Each task and connector of the cluster is in one worker's snapshot. */
export interface WorkerSnapshot {
  readonly version: string
  readonly clientId: string
  /** Undefined while the worker is not in its group. */
  readonly group?: { readonly leader: string; readonly generation: number }
  readonly connected: boolean
  readonly rebalancing: boolean
  readonly rebalanceMs: Distribution
  readonly lastRebalanceAt: number
  readonly fileProblems: number
  /** Since the worker started, so with those of tasks that have left. */
  readonly starts: Readonly<Record<'task' | 'connector', Starts>>
  readonly connectors: readonly ConnectorSnapshot[]
  readonly tasks: readonly TaskSnapshot[]
  /** On the leader: tasks that no worker has. */
  readonly unassigned: readonly TaskState[]
}
