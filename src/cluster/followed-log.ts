import { RetriableError, errorKind } from '../api/index.ts'
import { type ClientOptions, type LogOptions, type LogReader, createLogReader } from '../kafka/index.ts'

const READ_PATIENCE_MS = 1000
const PATIENCE_MS = 4000

/** An internal topic that the worker follows, with the ways in which requests wait for it. */
export class FollowedLog {
  private opened?: LogReader
  private stall?: string

  constructor(
    private readonly client: ClientOptions,
    private readonly topic: string,
    private readonly onRecord: LogOptions['onRecord'],
    private readonly onProgress?: LogOptions['onProgress'],
  ) {}

  /** Following begins with the first wait, by when the topic exists. */
  private get reader(): LogReader {
    const { client, topic, onRecord, onProgress } = this
    return (this.opened ??= createLogReader({
      ...client,
      topic,
      onRecord,
      onProgress,
      onStall: (reason) => (this.stall = reason),
    }))
  }

  /** Rejects with a RetriableError if Kafka is away. */
  async catchUp(signal = AbortSignal.timeout(PATIENCE_MS)): Promise<void> {
    try {
      await this.reader.catchUp(signal)
    } catch (error) {
      if (errorKind(error) !== 'retriable') throw error
      throw new RetriableError(`Kafka is not answering${this.stall ? `: ${this.stall}` : ''}`)
    }
  }

  /** Catches up if Kafka is there; otherwise what is in memory has to do. */
  async refresh(): Promise<void> {
    if (!this.stall) await this.reader.catchUp(AbortSignal.timeout(READ_PATIENCE_MS)).catch(() => {})
  }

  async close(): Promise<void> {
    await this.opened?.close()
  }
}
