// The bodies of the routes that Kafka Connect lacks, as types that the console shares. Times are epoch milliseconds.

export interface Place {
  readonly topic: string
  readonly partition: number
  readonly offset: number
}

/** Bytes as a record holds them: `text` if they are UTF-8, otherwise `base64`. Only their start if `cut`. */
export interface Content {
  readonly text?: string
  readonly base64?: string
  readonly cut?: true
}

export interface StoredRecord {
  readonly key: Content | null
  readonly value: Content | null
  readonly headers: readonly { readonly key: string; readonly value: Content | null }[]
}

/** A record as transforms see it. Keys and values are JSON text, so that any client keeps their digits. */
export interface ShownRecord {
  readonly topic: string
  readonly timestamp?: number
  readonly key: string
  readonly value: string
  readonly headers: readonly { readonly key: string; readonly value: string }[]
}

export interface PreviewedRecord {
  readonly input: Place & StoredRecord
  /** After the converters (for a sink) and after each transform. The record is null once it is filtered out. */
  readonly steps: readonly { readonly name: string; readonly record: ShownRecord | null }[]
  /** For a sink: what would be sent, as JSON text, or why one element of an array is refused. */
  readonly entries: readonly { readonly json?: string; readonly error?: string }[]
  /** For a source: what would be written to Kafka. */
  readonly output?: StoredRecord & { readonly topic: string }
  readonly error?: string
}

export interface Preview {
  readonly records: readonly PreviewedRecord[]
  /** How many of them have an error. */
  readonly refused: number
  readonly warnings?: readonly string[]
}

export interface ConnectionTest {
  readonly status: 'ok' | 'failed' | 'untested'
  readonly message: string
}

export interface ProgressSummary {
  /** Records not yet delivered. Null for a source, or if it is not known. */
  readonly lag: number | null
  /** Records a second, over the last few seconds. */
  readonly rate: number
  readonly last_delivery: number | null
  /** Why it is not delivering; empty if nothing holds it up. */
  readonly waiting_on: readonly string[]
}

export interface Progress extends ProgressSummary {
  readonly partitions: readonly {
    readonly topic: string
    readonly partition: number
    readonly committed: number | null
    readonly end: number
    readonly lag: number
  }[]
  /** The records that have stopped tasks, and can be skipped. */
  readonly stopped_at: readonly (Place & { readonly task: number })[]
}

export interface DeadLetter {
  /** `<partition>:<offset>` in the dead-letter topic. */
  readonly id: string
  readonly timestamp: number
  /** Null if the letter has no context headers, and so cannot be replayed. */
  readonly origin: Place | null
  readonly stage: string | null
  /** `held`: its record stopped the task, which will read it again. `failed`: a replay was refused too. */
  readonly state: 'waiting' | 'replayed' | 'failed' | 'held'
  /** The elements of an array record that are not stored, if others are. */
  readonly elements?: readonly number[]
  /** These three are left out for the read-only role. */
  readonly reason?: string | null
  readonly replay_error?: string
  readonly record?: StoredRecord
}

export interface DeadLetterPage {
  /** Null if the connector has no dead-letter topic. */
  readonly topic: string | null
  /** Newest first. */
  readonly letters: readonly DeadLetter[]
  /** Pass it as `before` for older ones. */
  readonly next: string | null
}

export interface Replay {
  readonly delivered: number
  readonly failed: number
  /** Replayed before, or held. */
  readonly passed_over: number
  /** The first thousand, failures first. */
  readonly outcomes: readonly {
    readonly id: string
    readonly outcome: 'delivered' | 'failed' | 'passed_over'
    readonly reason?: string
  }[]
  /** Set if the replay stopped early. Pass it as `from` to go on. */
  readonly next: string | null
  readonly stopped_because?: string
}

export interface Skip {
  readonly skipped: readonly Place[]
}

export interface Rewind {
  readonly partitions: readonly (Place & { readonly from: number | null })[]
}

export interface Caller {
  readonly name: string | null
  readonly role: 'admin' | 'read-only'
}
