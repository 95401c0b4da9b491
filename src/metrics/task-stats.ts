import { Distribution } from './distribution.ts'

export type Outcome = 'ok' | 'record' | 'retriable' | 'outcome-unknown' | 'failed'

export interface PartitionLag {
  readonly topic: string
  readonly partition: number
  readonly lag: number
}

const CALL_SECONDS = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10]
const AGE_SECONDS = [0.01, 0.05, 0.25, 1, 5, 30, 300, 3600, 86_400]

export class ClientStats {
  connections = 0
  incomingBytes = 0
  outgoingBytes = 0
}

/** What a task counts, as plain numbers that are read only when metrics are scraped. Outlives the task's restarts. */
export class TaskStats {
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
  starts = 0
  startFailures = 0
  restarts = 0
  readonly commitMs = new Distribution()
  readonly batchSize = new Distribution()
  readonly ageSeconds = new Distribution(AGE_SECONDS)
  readonly callSeconds = new Map<Outcome, Distribution>()
  readonly clients = { consumer: new ClientStats(), producer: new ClientStats(), admin: new ClientStats() }
  /** Counters that the connector declared. */
  readonly counters = new Map<string, { readonly help: string; value: number }>()
  /** Set by a sink while it has partitions. */
  lag?: () => PartitionLag[]

  observeCall(outcome: Outcome, seconds: number): void {
    if (!this.callSeconds.has(outcome)) this.callSeconds.set(outcome, new Distribution(CALL_SECONDS))
    this.callSeconds.get(outcome)!.observe(seconds)
  }

  counter(name: string, help: string): (amount?: number) => void {
    if (!/^[a-z][a-z0-9_]*$/.test(name)) throw new Error(`A counter's name must be in snake case, unlike ${name}`)
    const counter = this.counters.get(name) ?? { help, value: 0 }
    this.counters.set(name, counter)
    return (amount = 1) => void (counter.value += amount)
  }
}
