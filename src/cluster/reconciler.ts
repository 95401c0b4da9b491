import { EventEmitter } from 'node:events'
import type { Logging } from '../config/logging.ts'
import { type Goal, Supervisor } from '../runtime/supervisor.ts'
import type { TaskHost } from '../runtime/task.ts'
import type { Restart } from './config-records.ts'
import type { ConfigState } from './config-state.ts'
import type { View } from './membership.ts'
import { parseTaskKey } from './placement.ts'

/** Compares the tasks that this worker should run with those that it runs, and starts and stops the difference. */
export class Reconciler extends EventEmitter<{ report: [Supervisor]; ended: [Supervisor] }> {
  /** Includes those that are winding up. */
  readonly tasks = new Map<string, Supervisor>()
  /** The tasks that the group has seated here. */
  granted = new Set<string>()
  private closed = false

  constructor(
    private readonly state: ConfigState,
    private readonly host: TaskHost,
    private readonly logging: Logging,
  ) {
    super()
  }

  get draining(): string[] {
    return [...this.tasks.keys()].filter((key) => !this.granted.has(key))
  }

  reconcile(view: View | undefined): void {
    const seats = view ? Object.entries(view.seats) : []
    this.granted = new Set(seats.filter(([, seat]) => seat.member === view?.memberId).map(([key]) => key))
    for (const [key, task] of this.tasks) {
      const goal = this.goalOf(key)
      if (goal) task.update(goal)
      else task.stop()
    }
    // Starting from an older config than the leader saw could bring back what has been replaced.
    if (!view || this.state.offset < view.configOffset) return
    for (const key of this.granted) {
      const goal = this.tasks.has(key) ? undefined : this.goalOf(key)
      if (goal) this.start(key, goal)
    }
  }

  restart(connector: string, { includeTasks, onlyFailed, task: only }: Restart): void {
    for (const task of this.tasks.values()) {
      if (task.id.connector !== connector) continue
      const named = only === undefined ? includeTasks : only === task.id.task
      if (named && (!onlyFailed || task.report.state === 'FAILED')) task.restart()
      else if (only === undefined) void task.reload()
    }
  }

  /** Stops every task, for good. */
  async close(): Promise<void> {
    this.closed = true
    const tasks = [...this.tasks.values()]
    for (const task of tasks) task.stop()
    await Promise.all(tasks.map(({ done }) => done))
  }

  private goalOf(key: string): Goal | undefined {
    const { connector, task } = parseTaskKey(key)
    const stored = this.state.connectors.get(connector)
    if (this.closed || !stored || task >= stored.tasks || !this.granted.has(key)) return undefined
    return { config: stored.config, revision: stored.revision, paused: stored.target === 'PAUSED' }
  }

  private start(key: string, goal: Goal): void {
    const task: Supervisor = new Supervisor(parseTaskKey(key), goal, this.host, this.logging, () =>
      this.emit('report', task),
    )
    this.tasks.set(key, task)
    void task.done.then(() => {
      this.tasks.delete(key)
      this.emit('ended', task)
    })
  }
}
