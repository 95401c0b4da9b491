import { ConfigError, type Logger, errorMessage, pause } from '../api/index.ts'
import { unlessAborted } from '../runtime/waiting.ts'
import type { Cluster } from './cluster.ts'
import { type ConnectorFiles, folderStamp, readConnectorFiles } from './connector-files.ts'
import type { Connectors } from './connectors.ts'

const POLL_MS = 1000
const RETRY_MS = 10_000

/**
 * Keeps the connectors in step with the files in `connectors.path`. One worker applies them, and only while all that
 * have a folder see the same files, so old and new workers cannot undo each other during a rolling update.
 */
export class DeclaredConnectors {
  private files!: ConnectorFiles
  private stamp?: string
  /** What is left to do for the present files, by connector name, and why it last failed. */
  private pending = new Map<string, string | undefined>()
  private retryAt = 0
  private lastNotice?: string

  constructor(
    private readonly folder: string,
    private readonly cluster: Cluster,
    private readonly connectors: Connectors,
    private readonly log: Logger,
  ) {}

  /** Resolves once the folder has been read, and goes on until the signal aborts. */
  async watch(signal: AbortSignal): Promise<void> {
    await this.read().catch((error: unknown) => {
      throw new ConfigError(`Cannot read connectors.path: ${errorMessage(error)}`)
    })
    void this.poll(signal)
  }

  private async poll(signal: AbortSignal): Promise<void> {
    await unlessAborted(this.cluster.changes.wait(), signal)
    while (!signal.aborted) {
      try {
        if (await this.read()) this.cluster.membership.rejoin()
        await this.applyIfDue()
      } catch (error) {
        this.notice(`Cannot read connectors.path, so its connectors stay as they are: ${errorMessage(error)}`)
      }
      const refused = this.chosen ? [...this.pending.values()].filter(Boolean).length : 0
      this.cluster.fileProblems = this.files.problems.length + refused + (this.lastNotice ? 1 : 0)
      await pause(POLL_MS, signal)
    }
  }

  private get chosen(): boolean {
    const { view } = this.cluster.membership
    return view?.applier?.member === view?.memberId && view?.applier?.files === this.files.digest
  }

  /** Whether the files say something new. */
  private async read(): Promise<boolean> {
    const stamp = await folderStamp(this.folder)
    if (stamp === this.stamp) return false
    this.files = await readConnectorFiles(this.folder)
    this.stamp = stamp
    for (const problem of this.files.problems) this.log.error(problem)
    if (this.files.digest === this.cluster.files) return false
    this.cluster.files = this.files.digest
    this.startOver()
    return true
  }

  private startOver(): void {
    this.pending = new Map(this.files.declarations.map(({ name }) => [name, undefined]))
    this.retryAt = 0
  }

  private async applyIfDue(): Promise<void> {
    const { view, lease } = this.cluster.membership
    // Another worker may apply other files meanwhile, so nothing counts as done when the turn comes back.
    if (!this.chosen) this.startOver()
    if (view && !view.applier)
      return this.notice('Workers see different files in connectors.path, so none are applied yet')
    this.lastNotice = undefined
    if (!this.chosen || !lease.held || Date.now() < this.retryAt) return
    const { declarations, problems } = this.files
    const names = new Set(declarations.map(({ name }) => name))
    // A file that cannot be read may be the one that declares a connector.
    const stored = problems.length > 0 ? [] : [...this.cluster.configs.state.connectors.values()]
    const done = await Promise.all([
      ...declarations
        .filter(({ name }) => this.pending.has(name))
        .map(({ name, config, target }) =>
          this.attempt(name, 'Applied', this.connectors.declare(name, config, target)),
        ),
      ...stored
        .filter(({ name, declared }) => declared && !names.has(name))
        .map(({ name }) => this.attempt(name, 'Deleted', this.connectors.delete(name))),
    ])
    this.retryAt = done.every(Boolean) ? Infinity : Date.now() + RETRY_MS
  }

  private async attempt(name: string, verb: string, change: Promise<unknown>): Promise<boolean> {
    try {
      await change
      this.pending.delete(name)
      this.log.info(`${verb} ${name}, following ${this.folder}`)
      return true
    } catch (error) {
      const reason = errorMessage(error)
      if (this.pending.get(name) !== reason) this.log.error(`Cannot apply the file of ${name}: ${reason}`)
      this.pending.set(name, reason)
      return false
    }
  }

  private notice(message: string): void {
    if (message !== this.lastNotice) this.log.warn(message)
    this.lastNotice = message
  }
}
