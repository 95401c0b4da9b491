import { type Logger, RecordError } from '../api/index.ts'
import type { TaskStats } from '../metrics/task-stats.ts'
import type { CommonSettings } from './plan/connector-settings.ts'

const QUIET_MS = 10_000
const LOGGED_CHARACTERS = 2000

/** Applies the `errors.*` settings to refused records. */
export class Tolerance {
  /** Kept apart, because records are mapped long before those ahead of them are written. */
  private readonly inARow = { mapping: 0, writing: 0 }
  private quietUntil = 0

  constructor(
    private readonly settings: CommonSettings,
    private readonly keepsDeadLetters: boolean,
    private readonly stats: TaskStats,
    private readonly log: Logger,
  ) {}

  passed(step: 'mapping' | 'writing'): void {
    // This runs for every record, and a lookup by name is slow.
    if (step === 'mapping') this.inARow.mapping = 0
    else this.inARow.writing = 0
  }

  /** Counts and logs a refusal. Gives the error that must fail the task, or undefined if the record is passed over. */
  judge(step: 'mapping' | 'writing', message: string, content: () => string): RecordError | undefined {
    this.stats.refused++
    this.stats.lastErrorAt = Date.now()
    this.report(message, content)
    if (this.settings['errors.tolerance'] === 'none') return new RecordError(message)
    const limit = this.settings['errors.max.in.a.row']
    if (++this.inARow[step] >= limit && limit > 0 && !this.keepsDeadLetters) {
      return new RecordError(
        `${limit} records in a row were refused, which points to a wrong mapping or converter. ` +
          `Fix that, or set a dead-letter topic or errors.max.in.a.row. The last: ${message}`,
      )
    }
    this.stats.tolerated++
    return undefined
  }

  private report(message: string, content: () => string): void {
    if (this.settings['errors.log.enable']) {
      const included = this.settings['errors.log.include.messages']
      this.log.error(included ? `${message}. Content: ${content().slice(0, LOGGED_CHARACTERS)}` : message)
      this.stats.errorsLogged++
    } else if (Date.now() >= this.quietUntil) {
      this.quietUntil = Date.now() + QUIET_MS
      this.log.warn(`${message} (${this.stats.refused} refused so far; errors.log.enable=true logs each one)`)
    }
  }
}
