import { setMaxListeners } from 'node:events'
import { type Closeable, type Logger, errorMessage } from '../api/index.ts'
import type { TaskStats } from '../metrics/task-stats.ts'
import { openTask } from './open-task.ts'
import type { Plan } from './plan/plan.ts'
import { Stalls } from './stalls.ts'
import type { Task, TaskHost, TaskId, TaskScope } from './task.ts'
import { aborted, finishesWithin, unlessAborted } from './waiting.ts'

const OPEN_DEADLINE_MS = 30_000
/** On top of the grace period, for the last commit; and again for closing clients. */
const CLOSE_DEADLINE_MS = 2000

/** One start of a task: opens it, runs it through its phases, and closes all that it opened, whatever it does. */
export class Attempt implements TaskScope {
  readonly stalls: Stalls
  readonly graceMs: number
  private readonly closing = new AbortController()
  readonly closed: AbortSignal = this.closing.signal
  private readonly resources: Closeable[] = []
  private readonly stopping = new AbortController()
  private phase = new AbortController()
  private state?: 'RUNNING' | 'PAUSED'

  constructor(
    readonly id: TaskId,
    readonly host: TaskHost,
    readonly log: Logger,
    readonly stats: TaskStats,
    private paused: boolean,
    private readonly report: (state: 'RUNNING' | 'PAUSED', trace?: string) => void,
  ) {
    setMaxListeners(0, this.closed)
    this.graceMs = host.planner.worker.settings['task.shutdown.graceful.timeout.ms']
    this.stalls = new Stalls(log, (trace) => this.state && report(this.state, trace))
  }

  /** Resolves once stopped, and rejects if the task fails. */
  async run(plan: Plan): Promise<void> {
    try {
      const task = await this.open(plan)
      while (task && !this.stopping.signal.aborted) await this.runPhase(task)
    } finally {
      this.state = undefined
      this.closing.abort()
      await finishesWithin(Promise.all(this.resources.map((resource) => this.close(resource))), CLOSE_DEADLINE_MS)
      this.stalls.clear()
    }
  }

  setPaused(paused: boolean): void {
    if (paused === this.paused) return
    this.paused = paused
    this.phase.abort()
  }

  stop(): void {
    this.stopping.abort()
    this.phase.abort()
  }

  own<T extends Closeable>(resource: T): T {
    if (this.closed.aborted) void this.close(resource)
    else this.resources.push(resource)
    return resource
  }

  private async open(plan: Plan): Promise<Task | undefined> {
    const opening = unlessAborted(openTask(plan, this), this.stopping.signal)
    if (!(await finishesWithin(opening, OPEN_DEADLINE_MS))) {
      throw new Error(`The task's plugins did not open within ${OPEN_DEADLINE_MS / 1000} s`)
    }
    this.stats.starts++
    return opening
  }

  private async runPhase(task: Task): Promise<void> {
    this.phase = new AbortController()
    const ended = this.phase.signal
    setMaxListeners(0, ended)
    this.state = this.paused ? 'PAUSED' : 'RUNNING'
    this.report(this.state)
    const work = task.run({ paused: this.paused, ended })
    await Promise.race([work, aborted(ended)])
    if (!(await finishesWithin(work, this.graceMs + CLOSE_DEADLINE_MS))) {
      throw new Error(`The task did not wind up within task.shutdown.graceful.timeout.ms (${this.graceMs})`)
    }
  }

  private async close(resource: Closeable): Promise<void> {
    try {
      await resource.close?.()
    } catch (error) {
      this.log.warn(`Closing failed: ${errorMessage(error)}`)
    }
  }
}
