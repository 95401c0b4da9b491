import { type Source, type SourceMark, type SourceRecord, errorKind, pause, stringifyJson } from '../api/index.ts'
import { markKey } from '../runtime/source/marks.ts'
import type { SourceFixture, Trial } from './trial.ts'

/** Stands in for a worker and its Kafka, across any number of runs of a source. */
export class SourceDriver {
  /** The keys and values that were sent, as text. */
  readonly sent: string[] = []
  /** Whether the source has said that it is not getting through. */
  complained = false
  /** Kafka acknowledges a record once this resolves. */
  acknowledged: Promise<unknown> = Promise.resolve()
  private readonly offsets = new Map<string, SourceMark>()

  constructor(private readonly trial: Trial<SourceFixture>) {}

  /** Opens and runs the source. Gives the function that stops and closes it. */
  async start(): Promise<() => Promise<void>> {
    const source = await this.trial.open<Source>()
    const stopping = new AbortController()
    const running = this.keepRunning(source, stopping.signal)
    running.catch(() => {})
    return async () => {
      stopping.abort()
      await this.trial.promptly('run', running)
      await this.trial.close(source)
    }
  }

  received(count: number): Promise<void> {
    return this.trial.until(
      () => this.sent.length >= count,
      () => `the source sent ${this.sent.length} of ${count} records`,
    )
  }

  private async keepRunning(source: Source, signal: AbortSignal): Promise<void> {
    const run = {
      signal,
      send: (record: SourceRecord) => this.send(record),
      ready: () => pause(1),
      offsets: (partition: SourceMark) => this.offsets.get(markKey(partition)),
      stalled: (_: string, reason?: string) => void (this.complained ||= reason !== undefined),
    }
    while (!signal.aborted) {
      try {
        return await this.trial.leaks.inside(() => source.run(run))
      } catch (error) {
        if (signal.aborted && (error as Error).name === 'AbortError') return
        if (errorKind(error) !== 'retriable') throw error
        this.complained = true
        await pause(20, signal)
      }
    }
  }

  private async send({ key = null, value, sourcePartition, sourceOffset }: SourceRecord): Promise<void> {
    this.sent.push(stringifyJson([key, value]))
    await this.acknowledged
    if (sourcePartition && sourceOffset) this.offsets.set(markKey(sourcePartition), sourceOffset)
  }
}
