import type { ProgressSummary, Status, Task } from './api/types.ts'

/** Worst first. */
const TONES = {
  failed: 'bad',
  stalled: 'warn',
  unassigned: 'warn',
  restarting: 'idle',
  running: 'good',
  paused: 'idle',
  stopped: 'idle',
} as const
const ORDER = Object.keys(TONES) as Condition[]

export type Condition = keyof typeof TONES
export type Tone = (typeof TONES)[Condition]

export interface Health {
  readonly condition: Condition
  readonly reasons: readonly string[]
}

export function toneOf(condition: Condition): Tone {
  return TONES[condition]
}

export function isProblem(condition: Condition): boolean {
  return TONES[condition] === 'bad' || TONES[condition] === 'warn'
}

export function worstFirst(a: Condition, b: Condition): number {
  return ORDER.indexOf(a) - ORDER.indexOf(b)
}

/** Kafka Connect has no state for a task that runs but cannot deliver. Millrace gives such a task a trace. */
export function conditionOf({ state, trace }: Pick<Task, 'state' | 'trace'>): Condition {
  if (state === 'RUNNING' && trace) return 'stalled'
  return ORDER.find((condition) => condition === state.toLowerCase()) ?? 'unassigned'
}

/** A connector is as well as its worst task. */
export function healthOf({ connector, tasks }: Status, progress?: ProgressSummary): Health {
  const parts = [...tasks, connector].sort((a, b) => worstFirst(conditionOf(a), conditionOf(b)))
  const traces = parts.flatMap(({ trace }) => trace ?? [])
  const condition = conditionOf(parts[0]!)
  const waits = connector.state === 'RUNNING' ? (progress?.waiting_on ?? []) : []
  return { condition, reasons: [...new Set(traces.length > 0 ? traces : waits)] }
}
