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
