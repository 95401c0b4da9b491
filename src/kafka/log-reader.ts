import { errorMessage, pause, RetriableError } from '../api/index.ts'
import { coalesce, Wakeup } from './async.ts'
import { Cluster } from './cluster.ts'
import { Fetcher } from './fetcher.ts'
import { Topics } from './topics.ts'
import type { LogOptions, LogReader, PartitionOffset } from './types.ts'

const RESTART_MS = 1000

export class KafkaLogReader implements LogReader {
  readonly #options: LogOptions
  readonly #cluster: Cluster
  readonly #topics: Topics
  readonly #progress = new Wakeup()
  /** By partition: the next offset to read. */
  #positions: number[] = []
  #topicId: string | undefined
  #fetcher: Fetcher | undefined
  /** Why reading stopped, until it is tried again. */
  #failure: unknown

  constructor(options: LogOptions) {
    this.#options = options
    this.#cluster = new Cluster(options)
    this.#topics = new Topics(this.#cluster, { names: () => [options.topic], onRefresh: () => this.#onRefresh() })
    void this.#follow()
    void this.#topics.watch(
      () => false,
      (error) => this.#fetcher?.fail(error),
    )
  }

  async catchUp(signal: AbortSignal): Promise<void> {
    try {
      const ends = await this.#cluster.retry(() => this.#ends(), signal)
      while (ends.some(({ partition, offset }) => (this.#positions[partition] ?? -1) < offset)) {
        if (this.#failure) throw this.#failure
        this.#cluster.closed.throwIfAborted()
        signal.throwIfAborted()
        await this.#progress.wait(signal)
      }
    } catch (error) {
      if (!signal.aborted) throw error
      const reason = this.#cluster.stalls.reason ?? 'Kafka is slow, or a transaction is still open on it'
      throw new RetriableError(`Could not read topic "${this.#options.topic}" to its end in time: ${reason}`)
    }
  }

  async close(): Promise<void> {
    this.#fetcher?.stop()
    this.#cluster.close()
    this.#progress.wake()
  }

  // The true ends, not the stable ones: a committed record can lie behind a transaction that is still open.
  readonly #ends = coalesce(async () => {
    if (!this.#fetcher) await this.#topics.find(this.#options.topic)
    return this.#topics.offsets(this.#topics.partitionsOf(this.#options.topic), 'end')
  })

  #onRefresh(): void {
    const info = this.#topics.known.get(this.#options.topic)
    if (info?.id === this.#topicId && info?.leaders.length === this.#positions.length) return this.#fetcher?.onRefresh()
    this.#fetcher?.stop()
    this.#fetcher = undefined
  }

  async #follow(): Promise<void> {
    const { closed, stalls } = this.#cluster
    while (!closed.aborted) {
      try {
        await this.#read(await this.#cluster.retry(() => this.#starts()))
      } catch (error) {
        if (closed.aborted) return
        this.#failure = error
        this.#progress.wake()
        stalls.report(this, errorMessage(error))
        await pause(RESTART_MS, closed)
        this.#failure = undefined
      }
    }
  }

  async #starts(): Promise<PartitionOffset[]> {
    const { topic, log } = this.#options
    const { id } = await this.#topics.find(topic)
    if (id !== this.#topicId) {
      if (this.#topicId) log.warn(`Topic "${topic}" was deleted and created again, so it is read from its beginning.`)
      this.#topicId = id
      this.#positions = []
    }
    const partitions = this.#topics.partitionsOf(topic)
    for (const { partition, offset } of await this.#topics.offsets(partitions, 'start'))
      this.#positions[partition] ??= offset
    return partitions.map(({ partition }) => ({ topic, partition, offset: this.#positions[partition]! }))
  }

  async #read(starts: PartitionOffset[]): Promise<void> {
    const fetcher = new Fetcher(this.#cluster, this.#topics, starts, { offsetReset: 'earliest', readCommitted: true })
    this.#fetcher = fetcher
    this.#cluster.stalls.clear(this)
    for (const { offset } of starts) this.#options.onProgress?.(offset)
    this.#progress.wake()
    try {
      for (let chunk; (chunk = await fetcher.next());) {
        for (const record of chunk.records) {
          this.#options.onRecord(record)
          this.#positions[chunk.partition] = record.offset + 1
        }
        this.#positions[chunk.partition] = chunk.nextOffset
        this.#options.onProgress?.(chunk.nextOffset)
        this.#progress.wake()
      }
    } finally {
      fetcher.stop()
      this.#fetcher = undefined
    }
  }
}
