import { type Awaitable, type Entry, type Sink, type SinkRecord, errorKind, errorMessage } from '../../api/index.ts'
import type { KafkaRecord } from '../../kafka/index.ts'
import { describePosition, stoppedBy } from '../refusal.ts'
import { retrying } from '../retry.ts'
import type { Stages } from '../stages.ts'
import type { TaskScope } from '../task.ts'
import { decode } from './decode.ts'

/** What a record is mapped to: entries, and errors in the place of what is refused. */
export type Parts = readonly (Entry | Error)[]

/** Takes a Kafka record through the converters, the transforms and the sink's `prepare`. */
export class Mapper {
  constructor(
    private readonly stages: Stages,
    private readonly sink: Sink,
    private readonly scope: Pick<TaskScope, 'stats' | 'stalls'>,
    private readonly signal: AbortSignal,
  ) {}

  /** Undefined if the signal aborted during a passing fault. Throws an error that must fail the task. */
  map(raw: KafkaRecord): Awaitable<Parts | undefined> {
    try {
      const record = decode(this.stages, raw)
      if (!(record instanceof Promise)) return this.prepare(record)
      return record.then((decoded) => this.prepare(decoded)).catch((error: unknown) => this.recover(raw, error))
    } catch (error) {
      return this.recover(raw, error)
    }
  }

  private prepare(record: SinkRecord | null): Parts {
    const { stats } = this.scope
    if (record === null) {
      stats.filtered++
      return []
    }
    const parts = partsOf(this.sink, record)
    if (parts.length === 0) stats.ignored++
    return parts
  }

  private recover(raw: KafkaRecord, error: unknown): Awaitable<Parts | undefined> {
    const kind = errorKind(error)
    if (kind === 'record') return [error as Error]
    if (kind === 'config') throw stoppedBy(raw, error as Error)
    if (kind !== 'retriable') {
      const detail = (error as Error | undefined)?.stack ?? errorMessage(error)
      throw stoppedBy(raw, new Error(`Mapping the record at ${describePosition(raw)} failed: ${detail}`))
    }
    const again = async (): Promise<Parts> => this.prepare(await decode(this.stages, raw))
    return retrying('mapping', again, this.scope, this.signal).catch((last: unknown) => this.recover(raw, last))
  }
}

export function partsOf(sink: Sink, record: SinkRecord): Parts {
  const prepared = sink.prepare(record) ?? []
  return Array.isArray(prepared) ? (prepared as Parts) : [prepared as Entry]
}
