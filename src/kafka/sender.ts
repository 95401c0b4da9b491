import { errorKind, errorMessage, pause, RecordError } from '../api/index.ts'
import { awaitPartition } from './await-partition.ts'
import type { BatchOptions, ProducerIdentity } from './batch-writer.ts'
import { retryDelayMs } from './cluster.ts'
import type { Cluster } from './cluster.ts'
import { loadCompressor } from './compression.ts'
import { brokerError, check, Code, hasCode, isRetriable, partitionName } from './errors.ts'
import { groupBy } from './group-by.ts'
import { InitProducerId, Produce } from './messages.ts'
import type { Outbox } from './outbox.ts'
import { partitionKey } from './topics.ts'
import type { Topics } from './topics.ts'
import type { ProducerOptions, TopicPartition } from './types.ts'

export const DEFAULT_MAX_REQUEST_BYTES = 2 ** 20

/** Takes batches from outboxes to their leaders, one request per broker at a time. */
export class Sender {
  readonly #cluster: Cluster
  readonly #topics: Topics
  readonly #options: ProducerOptions
  /** Outboxes that hold records, in the order of their next turn. */
  readonly #loaded = new Set<Outbox>()
  readonly #busyBrokers = new Set<string>()
  #identity: ProducerIdentity | undefined
  #codec: BatchOptions['codec']
  #preparing = false
  #scheduled = false

  constructor(cluster: Cluster, topics: Topics, options: ProducerOptions) {
    this.#cluster = cluster
    this.#topics = topics
    this.#options = options
  }

  get isIdle(): boolean {
    return this.#loaded.size === 0
  }

  /** Sends once the caller has added all that it has at hand. */
  notify(outbox: Outbox): void {
    this.#loaded.add(outbox)
    if (this.#scheduled) return
    this.#scheduled = true
    const flush = (): void => {
      this.#scheduled = false
      this.flush()
    }
    const { lingerMs } = this.#options
    if (lingerMs) void pause(lingerMs, this.#cluster.closed).then(flush)
    else setImmediate(flush)
  }

  /** Fails an outbox's records. Its sequence is in doubt from then on, so it starts a new one. */
  abandon(outbox: Outbox, error: unknown): void {
    outbox.rejectAll(error)
    this.#restart(outbox)
    this.#loaded.delete(outbox)
    this.#cluster.stalls.clear(outbox)
  }

  abandonAll(error: unknown): void {
    for (const outbox of this.#loaded) if (!outbox.busy || this.#cluster.closed.aborted) this.abandon(outbox, error)
  }

  flush(): void {
    if (this.isIdle) return
    const identity = this.#identity
    if (!identity) return void this.#prepare()
    const ready = [...this.#loaded].filter((outbox) => !outbox.busy)
    for (const [address, outboxes] of groupBy(ready, (outbox) => this.#topics.leaderOf(outbox)?.address)) {
      if (!address) for (const outbox of outboxes) void this.#retryLater(outbox, this.#topics.absence(outbox))
      else if (!this.#busyBrokers.has(address)) void this.#send(address, outboxes, identity)
    }
  }

  async #prepare(): Promise<void> {
    if (this.#preparing) return
    this.#preparing = true
    try {
      const { compression = 'none' } = this.#options
      this.#codec ??= { compression, compress: await loadCompressor(compression) }
      this.#identity = await this.#cluster.retry(async () => {
        const { error, producerId, producerEpoch } = await this.#cluster.ask(InitProducerId, {
          transactionalId: null,
          transactionTimeoutMs: 0,
        })
        check(error, 'a producer id, which takes the right to write to some topic')
        return { producerId, producerEpoch }
      })
    } catch (error) {
      this.abandonAll(error)
    }
    this.#preparing = false
    this.flush()
  }

  async #send(address: string, outboxes: Outbox[], identity: ProducerIdentity): Promise<void> {
    const { maxRequestBytes = DEFAULT_MAX_REQUEST_BYTES, meter } = this.#options
    const partitions: (TopicPartition & { batch: Buffer })[] = []
    let bytes = 0
    for (const outbox of outboxes) {
      const batch = outbox.seal(identity, this.#codec)
      if (bytes > 0 && bytes + batch.length > maxRequestBytes) break
      bytes += batch.length
      outbox.busy = true
      partitions.push({ topic: outbox.topic, partition: outbox.partition, batch })
    }
    const sent = outboxes.slice(0, partitions.length)
    this.#busyBrokers.add(address)
    try {
      const request = { transactionalId: null, timeoutMs: this.#cluster.requestTimeoutMs, partitions }
      const answer = await this.#cluster.send(address, Produce, request, { lane: 'data' })
      meter?.outgoing(bytes)
      const results = new Map(answer.partitions.map((result) => [partitionKey(result), result]))
      for (const outbox of sent) {
        const { error, offset } = results.get(partitionKey(outbox)) ?? { error: Code.leaderNotAvailable, offset: -1 }
        const stored = error === 0 || error === Code.duplicateSequence
        this.#settle(outbox, stored ? undefined : brokerError(error, partitionName(outbox)), offset)
      }
    } catch (error) {
      for (const outbox of sent) this.#settle(outbox, error, -1)
    }
    this.#busyBrokers.delete(address)
    this.flush()
  }

  #settle(outbox: Outbox, error: unknown, offset: number): void {
    outbox.busy = false
    if (outbox.isEmpty) return
    if (!error) outbox.stored(offset)
    else if (isRetriable(error)) return void this.#retryLater(outbox, error)
    else if (hasCode(error, Code.outOfSequence, Code.unknownProducer, Code.oldEpoch)) {
      // The broker has lost track of this producer. Had the batch been stored, it would have been seen as a repeat.
      this.#restart(outbox)
      return void this.#retryLater(outbox, error)
    } else {
      // If this batch may have landed after all, the next one under its sequence would be dropped as a repeat.
      if (outbox.failures > 0 || errorKind(error) !== 'record') this.#restart(outbox)
      outbox.refused(hasCode(error, Code.invalidTopic) ? new RecordError(errorMessage(error)) : error)
    }
    this.#cluster.stalls.clear(outbox)
    this.#loaded.delete(outbox)
    if (!outbox.isEmpty) this.#loaded.add(outbox)
  }

  #restart(outbox: Outbox): void {
    if (outbox.identity === this.#identity) this.#identity = undefined
    outbox.restart()
  }

  async #retryLater(outbox: Outbox, error: unknown): Promise<void> {
    outbox.busy = true
    this.#cluster.stalls.failed(outbox, errorMessage(error))
    await pause(retryDelayMs(++outbox.failures), this.#cluster.closed)
    try {
      await awaitPartition(this.#cluster, this.#topics, outbox)
    } catch (cause) {
      this.abandon(outbox, cause)
    }
    outbox.busy = false
    if (!outbox.isEmpty) this.notify(outbox)
  }
}
