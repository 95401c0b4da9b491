import { type Position, RecordError, errorKind, errorMessage } from '../api/index.ts'

/** Java's names, as they appear in dead letters. */
export type Stage =
  'KEY_CONVERTER' | 'VALUE_CONVERTER' | 'HEADER_CONVERTER' | 'TRANSFORMATION' | 'TASK_PUT' | 'KAFKA_PRODUCE'

/** Why one record was refused, and by whom. */
export class Refusal extends RecordError {
  constructor(
    readonly stage: Stage,
    readonly plugin: string,
    message: string,
    cause: unknown,
  ) {
    super(message, { cause })
  }
}

/** Whatever a converter or transform throws refuses the record, unless it says that the fault lies elsewhere. */
export function blame(error: unknown, stage: Stage, plugin: string, what: string): unknown {
  const kind = errorKind(error)
  if (kind === 'retriable' || kind === 'config') return error
  return new Refusal(stage, plugin, `${what}: ${errorMessage(error)}`, error)
}

export function describePosition({ topic, partition, offset }: Position): string {
  return `topic ${topic}, partition ${partition}, offset ${offset}`
}

/** In a source's trace, this is followed by the topic and the reason. */
export const SOURCE_REFUSAL = 'Refused a record for topic'

/** Names one record. The timestamp tells it from a record at the same place in a topic that was made anew. */
export type RecordMark = Position & { readonly timestamp: number }

const culprits = new WeakMap<object, RecordMark>()

/** Notes which record an error that fails the task is about, so that an operator can skip it. */
export function stoppedBy({ topic, partition, offset, timestamp }: RecordMark, error: Error): Error {
  culprits.set(error, { topic, partition, offset, timestamp })
  return error
}

export function culpritOf(error: unknown): RecordMark | undefined {
  return culprits.get(error as object)
}

export function isSamePosition(a: Position, b: Position): boolean {
  return a.offset === b.offset && a.partition === b.partition && a.topic === b.topic
}
