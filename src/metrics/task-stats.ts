import { Distribution } from './distribution.ts'
import { Pulse } from './pulse.ts'

export type Outcome = 'ok' | 'record' | 'retriable' | 'outcome-unknown' | 'failed'
export type ClientRole = 'consumer' | 'producer' | 'admin'

export interface PartitionLag {
  readonly topic: string
  readonly partition: number
  readonly lag: number
}

interface ClientStats {
  readonly id: string
  connections: number
  incomingBytes: number
  outgoingBytes: number
}

const CALL_SECONDS = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10]
const AGE_SECONDS = [0.01, 0.05, 0.25, 1, 5, 30, 300, 3600, 86_400]

/** What a task counts, as plain numbers that are read only when metrics are scraped. Outlives the task's restarts. */
export class TaskStats {
  /** When the task came to this worker, on the monotonic clock. */
  readonly since = performance.now()
  /** Records read from Kafka by a sink, or handed over by a source. */
  read = 0
  /** Records stored in the target, or acknowledged by Kafka. */
  delivered = 0
  /** Records read and not yet settled. */
  active = 0
  /** Records dropped by a transform, and records that a sink mapped to nothing. */
  filtered = 0
  ignored = 0
  /** Refused records, and those of them that were passed over. */
  refused = 0
  tolerated = 0
  errorsLogged = 0
  lastErrorAt = 0
  retries = 0
  /** Entries written again after a write of unknown outcome. */
  possibleRepeats = 0
  deadLetters = 0
  deadLetterFailures = 0
  commitsSkipped = 0
  /** Starts that succeeded, and those that did not. */
  starts = 0
  startFailures = 0
  restarts = 0
  readonly pulse = new Pulse()
  readonly commitMs = new Distribution()
  readonly batchSize = new Distribution()
  readonly ageSeconds = new Distribution(AGE_SECONDS)
  readonly callSeconds = new Distribution(CALL_SECONDS)
  readonly calls: Record<Outcome, number> = { ok: 0, record: 0, retriable: 0, 'outcome-unknown': 0, failed: 0 }
  readonly clients: Partial<Record<ClientRole, ClientStats>> = {}
  /** Counters that the connector declared. */
  readonly counters = new Map<string, { readonly help: string; value: number }>()
  /** Set by a sink while it has partitions. */
  lag?: () => PartitionLag[]
  private readonly stateMs = new Map<string, number>()
  private state = { name: '', since: this.since }

  observeCall(outcome: Outcome, seconds: number): void {
    this.calls[outcome]++
    this.callSeconds.observe(seconds)
  }

  client(role: ClientRole, id: string): ClientStats {
    return (this.clients[role] ??= { id, connections: 0, incomingBytes: 0, outgoingBytes: 0 })
  }

  counter(name: string, help: string): (amount?: number) => void {
    if (!/^[a-z][a-z0-9_]*$/.test(name)) throw new Error(`A counter's name must be in snake case, unlike ${name}`)
    // Prometheus drops a whole scrape that declares one name twice.
    if (name.startsWith('task_'))
      throw new Error(`Counter names that start with task_ are the worker's: rename ${name}`)
    const counter = this.counters.get(name) ?? { help, value: 0 }
    this.counters.set(name, counter)
    return (amount = 1) => void (counter.value += amount)
  }

  enter(state: string): void {
    const now = performance.now()
    this.stateMs.set(this.state.name, this.msIn(this.state.name, now))
    this.state = { name: state, since: now }
  }

  /** The part of its time on this worker that the task has spent in a state. */
  shareOf(state: string): number {
    const now = performance.now()
    return this.msIn(state, now) / (now - this.since)
  }

  private msIn(state: string, now: number): number {
    return (this.stateMs.get(state) ?? 0) + (state === this.state.name ? now - this.state.since : 0)
  }
}
