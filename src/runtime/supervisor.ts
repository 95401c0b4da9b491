import { type Logger, backoffMs, errorKind, errorMessage, pause } from '../api/index.ts'
import type { Logging } from '../config/logging.ts'
import type { Scrub } from '../config/secrets.ts'
import type { Config } from '../config/settings.ts'
import { isAccessDenied } from '../kafka/index.ts'
import { TaskStats } from '../metrics/task-stats.ts'
import { Attempt } from './attempt.ts'
import type { Plan } from './plan/plan.ts'
import { type RecordMark, culpritOf } from './refusal.ts'
import type { TaskHost, TaskId } from './task.ts'
import { aborted, onAbortDuring, unlessAborted } from './waiting.ts'

export interface Goal {
  readonly config: Config
  /** Changes whenever the config does. */
  readonly revision: number
  readonly paused: boolean
}

export interface TaskReport {
  readonly state: 'UNASSIGNED' | 'RUNNING' | 'PAUSED' | 'FAILED' | 'RESTARTING'
  readonly trace?: string
  /** The record that has failed the task, if one has. */
  readonly record?: RecordMark
  /** The goal that this is about. */
  readonly revision: number
}

const FIRST_RESTART_MS = 1000
const LONGEST_RESTART_MS = 60_000
const PROVIDER_POLL_MS = 3000
const TRACE_CHARACTERS = 8000

/** Keeps one task at its goal for as long as this worker owns it, restarting it as needed. */
export class Supervisor {
  readonly stats = new TaskStats()
  /** Resolves once the task has been stopped and has ended. */
  readonly done: Promise<void>
  report: TaskReport
  /** The plan of the latest start, if its config was valid. */
  plan?: Plan
  private readonly log: Logger
  private attempt?: Attempt
  /** Aborts to end the current start, or the wait for the next. */
  private turn = new AbortController()
  private stopped = false
  private failures = 0
  private fingerprint!: Promise<string | undefined>

  constructor(
    readonly id: TaskId,
    public goal: Goal,
    private readonly host: TaskHost,
    logging: Logging,
    private readonly onReport: () => void,
  ) {
    this.log = logging.logger('task', id, this.scrub)
    this.report = { state: 'UNASSIGNED', revision: goal.revision }
    this.done = this.supervise()
  }

  readonly scrub: Scrub = (text) => this.plan?.scrub(text) ?? text

  get stopping(): boolean {
    return this.stopped
  }

  get stalledSince(): number | undefined {
    return this.attempt?.stalls.since
  }

  update(goal: Goal): void {
    const changed = goal.revision !== this.goal.revision
    this.goal = goal
    if (changed) this.restart()
    else this.attempt?.setPaused(goal.paused)
  }

  restart(): void {
    if (this.stopped) return
    this.failures = 0
    this.turn.abort()
    this.say({ state: 'RESTARTING', revision: this.goal.revision })
  }

  stop(): void {
    this.stopped = true
    this.turn.abort()
  }

  /** Restarts the task if a value from a config provider has changed. */
  async reload(): Promise<void> {
    const { turn } = this
    const [before, now] = await Promise.all([this.fingerprint, this.host.planner.fingerprint(this.goal.config)])
    if (now === undefined || now === before || turn.signal.aborted) return
    this.log.info('A value from a config provider, or a key file, has changed')
    this.restart()
  }

  private async supervise(): Promise<void> {
    while (!this.stopped) {
      this.turn = new AbortController()
      const watch = this.watchProviders()
      await this.takeTurn(this.goal, this.turn.signal)
      this.turn.abort()
      clearInterval(watch)
      if (!this.stopped) this.stats.restarts++
    }
    this.log.info('Stopped')
  }

  private watchProviders(): NodeJS.Timeout | undefined {
    const { planner } = this.host
    const { config } = this.goal
    this.fingerprint = planner.fingerprint(config)
    const provided = [config, planner.worker.written]
      .flatMap((each) => Object.entries(each))
      .some(([key, value]) => value.includes('${') || key.endsWith('store.location'))
    if (!provided || config['config.action.reload']?.trim().toLowerCase() === 'none') return undefined
    return setInterval(() => void this.reload(), PROVIDER_POLL_MS).unref()
  }

  private async takeTurn({ config, revision }: Goal, signal: AbortSignal): Promise<void> {
    const started = Date.now()
    const { starts } = this.stats
    try {
      // Taken first, so that a value which changes while the task starts is seen to have changed.
      await unlessAborted(this.fingerprint, signal)
      const checked = await unlessAborted(this.host.planner.require(config), signal)
      if (!checked) return
      const { plan, problems } = checked
      this.plan = plan
      if (this.id.task === 0) for (const { message } of problems) this.log.warn(message)
      const attempt = new Attempt(this.id, this.host, this.log, this.stats, this.goal.paused, (state, trace) => {
        if (!signal.aborted) this.say({ state, trace, revision })
      })
      this.attempt = attempt
      await onAbortDuring(
        signal,
        () => attempt.stop(),
        () => attempt.run(plan),
      )
    } catch (error) {
      if (signal.aborted) return this.log.warn(`While stopping: ${errorMessage(error)}`)
      if (this.stats.starts === starts) this.stats.startFailures++
      if (Date.now() - started > LONGEST_RESTART_MS) this.failures = 0
      await this.fail(error, revision, signal)
    }
  }

  /** Reports the failure, then waits until the next start is due. */
  private async fail(error: unknown, revision: number, signal: AbortSignal): Promise<void> {
    const kind = errorKind(error)
    // Access is granted on the broker, with no change of config that would restart the task.
    const hopeless = kind !== undefined && kind !== 'retriable' && !isAccessDenied(error)
    const waitMs = backoffMs(++this.failures, FIRST_RESTART_MS, LONGEST_RESTART_MS)
    const cause = kind ? errorMessage(error) : ((error as Error | undefined)?.stack ?? errorMessage(error))
    const next = hopeless
      ? 'The task waits for a change of config or a restart.'
      : `The task restarts by itself at ${new Date(Date.now() + waitMs).toISOString()}.`
    const hint = kind === 'config' && this.plan?.clientHint
    const trace = [this.scrub(cause).slice(0, TRACE_CHARACTERS), hint, next].filter(Boolean).join('\n')
    this.say({ state: 'FAILED', trace, revision, record: culpritOf(error) })
    await (hopeless ? aborted(signal) : pause(waitMs, signal))
  }

  private say(report: TaskReport): void {
    if (report.state === 'FAILED') this.log.error(`Failed: ${report.trace}`)
    else if (report.state !== this.report.state) this.log.info(`Now ${report.state}`)
    this.stats.enter(report.state)
    this.report = { ...report, trace: report.trace && this.scrub(report.trace) }
    this.onReport()
  }
}
