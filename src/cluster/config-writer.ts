import { randomUUID } from 'node:crypto'
import { type Awaitable, RetriableError, backoffMs, errorKind, errorMessage, pause } from '../api/index.ts'
import type { FencedWriter } from '../kafka/index.ts'
import { deferred, finishesWithin } from '../runtime/waiting.ts'
import { type ConfigLog, WRITE_HEADER } from './config-log.ts'
import { type ConfigEvent, encodeEvent } from './config-records.ts'
import type { StoredConnector } from './config-state.ts'
import { RequestError } from './errors.ts'
import { toBytes } from './json-record.ts'

/** Looks at a connector as it is stored, and says what to write. Throws to refuse. May be asked more than once. */
type Decide = (stored: StoredConnector | undefined) => Awaitable<ConfigEvent[]>

interface Change {
  readonly name: string
  readonly decide: Decide
  readonly deadline: number
  /** The latest decision, and what it was based on. */
  basis: StoredConnector | undefined
  events: ConfigEvent[]
  resolve(this: void): void
  reject(this: void, error: unknown): void
}

const CONTENTION_LIMIT_MS = 60_000
const CLAIM_TRIES = 4
/** A live worker's transaction is over long before. */
const ABANDONED_AFTER_MS = 1000
/** One transaction must fit in one record batch. */
const MOST_BYTES = 900_000

/**
 * Writes config changes so that none that was acknowledged is lost (promise 1). All workers share one transactional
 * id. A worker takes it, reads the log to its end, decides, and commits; if another took the id meanwhile, Kafka
 * refuses the commit and the worker starts over. Waiting changes to different connectors share a transaction.
 */
export class ConfigWriter {
  private queue: Change[] = []
  private working = false
  private claimed = false

  constructor(
    private readonly configs: ConfigLog,
    private readonly writer: FencedWriter,
  ) {}

  /** Resolves once the change is committed and this worker has read it back. */
  async change(name: string, decide: Decide): Promise<void> {
    await this.catchUp()
    // Deciding first means that a refusal, or a change of nothing, fences nobody.
    const basis = this.configs.state.connectors.get(name)
    const events = await decide(basis)
    if (events.length === 0) return
    const { promise, resolve, reject } = deferred()
    this.queue.push({ name, decide, basis, events, resolve, reject, deadline: Date.now() + CONTENTION_LIMIT_MS })
    if (!this.working) void this.work()
    return promise
  }

  /** A transaction that a dead worker left open hides the end of the log. Taking the id aborts it. */
  private async catchUp(): Promise<void> {
    const read = this.configs.log.catchUp()
    if (!(await finishesWithin(read, ABANDONED_AFTER_MS)) && !this.working) {
      this.claimed = false
      void this.work()
    }
    await read
  }

  private async work(): Promise<void> {
    this.working = true
    for (let conflicts = 0, first = true; first || this.queue.length > 0; first = false) {
      try {
        conflicts = (await this.round()) ? 0 : conflicts + 1
      } catch (error) {
        this.claimed = false
        for (const change of this.queue.splice(0)) change.reject(unavailable(error))
      }
      if (conflicts === 0) continue
      this.remove(
        this.queue.filter(({ deadline }) => Date.now() > deadline),
        (change) =>
          change.reject(
            new RequestError(503, 'Other workers kept changing configs, so this change was not written. Try again'),
          ),
      )
      // The first conflict is usually just an id that another worker took long ago.
      if (conflicts > 1) await pause(backoffMs(conflicts - 1, 60, 1500) * 2 * Math.random())
    }
    this.working = false
  }

  /** False if another writer came between. */
  private async round(): Promise<boolean> {
    await this.claim()
    const batch = await this.nextBatch()
    if (batch.length === 0) return true
    try {
      if (!(await this.commit(batch.flatMap(({ events }) => events)))) return false
      this.remove(batch, (change) => change.resolve())
    } catch (error) {
      this.claimed = false
      this.remove(batch, (change) => change.reject(unavailable(error, true)))
    }
    return true
  }

  private async claim(): Promise<void> {
    for (let tries = 1; !this.claimed; tries++) {
      try {
        await this.writer.claim()
        this.claimed = true
      } catch (error) {
        if (errorKind(error) !== 'retriable' || tries === CLAIM_TRIES) throw error
        // A busy coordinator is worth waiting for, but only while the rest of Kafka answers.
        await this.configs.log.catchUp()
      }
    }
    await this.configs.log.catchUp()
  }

  private async nextBatch(): Promise<Change[]> {
    const batch = new Map<string, Change>()
    let bytes = 0
    for (const change of this.queue.slice()) {
      if (batch.has(change.name) || !(await this.reconsider(change))) continue
      bytes += Buffer.byteLength(JSON.stringify(change.events))
      if (bytes > MOST_BYTES && batch.size > 0) break
      batch.set(change.name, change)
    }
    return [...batch.values()]
  }

  /** Decides again if the connector has changed. False if that settles the change. */
  private async reconsider(change: Change): Promise<boolean> {
    const stored = this.configs.state.connectors.get(change.name)
    try {
      if (stored !== change.basis) change.events = await change.decide(stored)
      change.basis = stored
      if (change.events.length > 0) return true
      this.remove([change], () => change.resolve())
    } catch (error) {
      this.remove([change], () => change.reject(error))
    }
    return false
  }

  private async commit(events: readonly ConfigEvent[]): Promise<boolean> {
    const id = randomUUID()
    const records = events.flatMap(encodeEvent).map(toBytes)
    const marked = { ...records.pop()!, headers: [{ key: WRITE_HEADER, value: Buffer.from(id) }] }
    let landed = false
    const watch = (seen: string): void => void (landed ||= seen === id)
    this.configs.on('write', watch)
    try {
      const outcome = await this.writer.write([...records, marked])
      this.claimed = outcome === 'committed'
      if (outcome === 'fenced') return false
      // Taking the id settles the transaction one way or the other.
      if (outcome === 'unknown') await this.claim()
      else await this.readBack(() => landed)
      return landed
    } finally {
      this.configs.off('write', watch)
    }
  }

  /** A commit is answered a moment before its marker makes it readable. */
  private async readBack(landed: () => boolean): Promise<void> {
    const signal = AbortSignal.timeout(10_000)
    while (!landed()) {
      await this.configs.log.catchUp(signal)
      if (signal.aborted) throw new RetriableError('The change was committed, but could not be read back')
      if (!landed()) await pause(2)
    }
  }

  private remove(changes: readonly Change[], settle: (change: Change) => void): void {
    const gone = new Set(changes)
    this.queue = this.queue.filter((change) => !gone.has(change))
    changes.forEach(settle)
  }
}

function unavailable(error: unknown, sent = false): RequestError {
  const reason = errorMessage(error)
  if (errorKind(error) === 'record') return new RequestError(400, `Kafka refused the config: ${reason}`)
  if (errorKind(error) === 'config') {
    return new RequestError(
      503,
      `Configs cannot be written: ${reason}. Where transactions are not to be had, set config.storage.fencing=none`,
    )
  }
  return new RequestError(
    503,
    `${sent ? 'The change may or may not have been stored' : 'The change was not stored'}: ${reason}`,
  )
}
