/** What the target is to expect in one pass, and how it behaves meanwhile. */
export interface Plan {
  readonly records: number
  /** How long each answer takes. */
  readonly delayMs?: number
  /** A row's `Value` says how many records it stands for. Otherwise it is the record's number, from 1. */
  readonly summed?: boolean
  /** Makes `records` jobs of these types in turn: all at once, or one every `everyMs`. */
  readonly jobs?: { readonly topic: string; readonly types: readonly string[]; readonly everyMs?: number }
}

export interface Counts {
  arrived: number
  repeats: number
  /** Messages that came before the last one of their key was answered. */
  overtakes: number
  longestSilenceMs: number
  /** From creation to completion, for jobs that are made one at a time. */
  readonly jobMs: number[]
}

export interface Ports {
  readonly http: number
  readonly https?: number
  readonly grpc: number
}

/** Zeebe messages take turns among this many correlation keys. */
export const CORRELATION_KEYS = 6000

/** The target refuses a request that holds this. */
export const POISON = 'poison'
