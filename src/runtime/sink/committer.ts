import type { ConsumerSession } from '../../kafka/index.ts'
import type { TaskStats } from '../../metrics/task-stats.ts'
import type { Ledger } from './ledger.ts'

const COMMIT_DELAY_MS = 200

/** Commits a session's ledgers shortly after they move, one request at a time. */
export class Committer {
  /** Every partition is committed once at the start, so that a reset to `latest` cannot move again. */
  private readonly committed = new Map<Ledger, string>()
  private timer?: NodeJS.Timeout
  private running: Promise<void> = Promise.resolve()
  private finished = false

  constructor(
    private readonly session: ConsumerSession,
    private readonly ledgers: readonly Ledger[],
    private readonly stats: TaskStats,
    private readonly onError: (error: unknown) => void,
  ) {}

  soon(): void {
    if (this.timer || this.finished) return
    this.timer = setTimeout(() => this.enqueue(), COMMIT_DELAY_MS)
  }

  /** The session's last commit. */
  async finish(): Promise<void> {
    this.finished = true
    clearTimeout(this.timer)
    this.enqueue()
    await this.running
  }

  private enqueue(): void {
    this.running = this.running.then(() => this.commit()).catch(this.onError)
  }

  private async commit(): Promise<void> {
    this.timer = undefined
    const moved = this.ledgers
      .map((ledger) => ({ ledger, at: ledger.commit() }))
      .map(({ ledger, at }) => ({ ledger, at, mark: `${at.offset} ${at.metadata}` }))
      .filter(({ ledger, mark }) => this.committed.get(ledger) !== mark)
    if (moved.length === 0) return
    const began = performance.now()
    if (await this.session.commit(moved.map(({ at }) => at))) {
      for (const { ledger, mark } of moved) this.committed.set(ledger, mark)
      this.stats.commitMs.observe(performance.now() - began)
    } else {
      this.stats.commitsSkipped++
    }
  }
}
