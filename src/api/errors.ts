/** What an error asks of the runtime. Any error without a kind fails the task, which then restarts by itself. */
export type ErrorKind = 'record' | 'retriable' | 'outcome-unknown' | 'config'

// A registered symbol rather than instanceof, because a plugin may bundle its own copy of this module.
const KIND = Symbol.for('millrace.error-kind')

abstract class KindedError extends Error {
  constructor(kind: ErrorKind, name: string, message: string, options?: ErrorOptions) {
    super(message, options)
    this.name = name
    Object.defineProperty(this, KIND, { value: kind })
  }
}

/** This content can never succeed, and nothing was written. The connector's `errors.*` settings apply. */
export class RecordError extends KindedError {
  constructor(message: string, options?: ErrorOptions) {
    super('record', 'RecordError', message, options)
  }
}

/** The other side is away or busy, and a repeat is safe. Retried for as long as it takes. */
export class RetriableError extends KindedError {
  constructor(message: string, options?: ErrorOptions) {
    super('retriable', 'RetriableError', message, options)
  }
}

/** A write that is not safe to repeat may have been stored. Repeated a few times, and counted. */
export class OutcomeUnknownError extends KindedError {
  constructor(message: string, options?: ErrorOptions) {
    super('outcome-unknown', 'OutcomeUnknownError', message, options)
  }
}

/** Only a change of config helps, so the task fails and does not restart by itself. */
export class ConfigError extends KindedError {
  constructor(message: string, options?: ErrorOptions) {
    super('config', 'ConfigError', message, options)
  }
}

export function errorKind(error: unknown): ErrorKind | undefined {
  return (error as { [KIND]?: ErrorKind } | null | undefined)?.[KIND]
}

/** The text of anything thrown. Node's connection errors can have an empty message and only a code. */
export function errorMessage(error: unknown): string {
  const { message, code } = (error ?? {}) as { message?: string; code?: string }
  return message || code || String(error)
}
