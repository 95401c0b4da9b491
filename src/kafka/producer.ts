import { pause, RecordError } from '../api/index.ts'
import { At } from './batch-format.ts'
import { contentSize } from './batch-writer.ts'
import { Cluster } from './cluster.ts'
import { closedError } from './errors.ts'
import { Outbox } from './outbox.ts'
import type { Entry } from './outbox.ts'
import { partitionForKey } from './partitioner.ts'
import { awaitPartition } from './await-partition.ts'
import { DEFAULT_MAX_REQUEST_BYTES, Sender } from './sender.ts'
import { DEFAULT_METADATA_MAX_AGE_MS, isTopicName, Topics } from './topics.ts'
import type { OutgoingRecord, Producer, ProducerOptions } from './types.ts'

const DEFAULT_BATCH_BYTES = 256 * 1024
/** The most that a record's length, attributes, timestamp and offset take. */
const RECORD_OVERHEAD = 21
/** Keeps the arithmetic of varints exact. */
const MAX_TIMESTAMP = 2 ** 51
const STICKY_BYTES = 16 * 1024

interface Route {
  readonly topic: string
  readonly outboxes: Map<number, Outbox>
  /** Records that came before the topic's partitions were known. */
  waiting: Entry[] | undefined
  /** Where records without a key go, and how many more bytes of them. */
  sticky: number
  stickyRoom: number
}

export class KafkaProducer implements Producer {
  readonly #cluster: Cluster
  readonly #topics: Topics
  readonly #sender: Sender
  readonly #routes = new Map<string, Route>()
  readonly #maxRecordBytes: number
  readonly #batchBytes: number
  #used = false
  /** Set once the producer has rested for so long that partition counts may have changed. */
  #outdated = false

  constructor(options: ProducerOptions) {
    this.#cluster = new Cluster(options)
    this.#topics = new Topics(this.#cluster, {
      names: () => [...this.#routes.keys()],

      onRefresh: () => (this.#outdated = false),
    })
    this.#sender = new Sender(this.#cluster, this.#topics, options)
    this.#maxRecordBytes = (options.maxRequestBytes ?? DEFAULT_MAX_REQUEST_BYTES) - At.records
    this.#batchBytes = Math.min(options.batchBytes ?? DEFAULT_BATCH_BYTES, this.#maxRecordBytes)
    void this.#watch(options.metadataMaxAgeMs ?? DEFAULT_METADATA_MAX_AGE_MS)
  }

  send(record: OutgoingRecord): Promise<number> {
    return new Promise((resolve, reject) => {
      if (this.#cluster.closed.aborted) throw closedError()
      const { topic, partition, key, value, headers, timestamp = Date.now() } = record
      const entry = {
        key,
        value,
        headers,
        timestamp,
        partition,
        size: contentSize(record) + RECORD_OVERHEAD,
        resolve,
        reject,
      }
      this.#validate(topic, entry)
      this.#used = true
      const route = this.#routes.get(topic) ?? this.#addRoute(topic)
      const partitions = this.#outdated ? 0 : this.#topics.known.get(topic)?.leaders.length
      if (route.waiting) route.waiting.push(entry)
      else if (partitions) this.#dispatch(route, entry, partitions)
      else void this.#discover(route, [entry])
    })
  }

  async close(): Promise<void> {
    this.#cluster.close()
    this.#sender.abandonAll(closedError())
  }

  #validate(topic: string, { size, timestamp, partition }: Entry): void {
    if (size > this.#maxRecordBytes) {
      throw new RecordError(
        `A record of ${size + At.records} bytes for topic "${topic}" is larger than the producer's max.request.size of ${this.#maxRecordBytes + At.records}`,
      )
    }
    if (!Number.isInteger(timestamp) || timestamp < -1 || timestamp > MAX_TIMESTAMP)
      throw new RecordError(`Kafka cannot store the timestamp ${timestamp}`)
    if (partition !== undefined && !(Number.isInteger(partition) && partition >= 0))
      throw new RecordError(`${partition} is not a partition number`)
  }

  #addRoute(topic: string): Route {
    if (!isTopicName(topic)) {
      throw new RecordError(
        `${JSON.stringify(topic.slice(0, 300))} is not a legal topic name: use 1 to 249 letters, digits, ".", "_" and "-"`,
      )
    }
    const route = {
      topic,
      outboxes: new Map(),
      waiting: undefined,
      sticky: Math.floor(Math.random() * 2 ** 16),
      stickyRoom: 0,
    }
    this.#routes.set(topic, route)
    return route
  }

  async #discover(route: Route, waiting: Entry[]): Promise<void> {
    const { topic } = route
    route.waiting = waiting
    try {
      await awaitPartition(this.#cluster, this.#topics, { topic, partition: 0 })
      this.#cluster.closed.throwIfAborted()
      const partitions = this.#topics.partitionsOf(topic).length
      for (const entry of waiting) this.#dispatch(route, entry, partitions)
    } catch (error) {
      for (const entry of waiting) entry.reject(error)
      // A route with outboxes stays, because they hold the sequences.
      if (route.outboxes.size === 0) this.#routes.delete(topic)
    }
    route.waiting = undefined
  }

  #dispatch(route: Route, entry: Entry, partitions: number): void {
    const partition =
      entry.partition ?? (entry.key ? partitionForKey(entry.key, partitions) : this.#stick(route, entry, partitions))
    let outbox = route.outboxes.get(partition)
    if (!outbox)
      route.outboxes.set(partition, (outbox = new Outbox({ topic: route.topic, partition }, this.#batchBytes)))
    outbox.add(entry)
    this.#sender.notify(outbox)
  }

  /** Stays with one partition for a while, so that batches fill, then moves to the next that has a leader. */
  #stick(route: Route, entry: Entry, partitions: number): number {
    if (route.stickyRoom <= 0) {
      const { leaders } = this.#topics.known.get(route.topic)!
      for (let tries = partitions; tries > 0; tries--) if (leaders[++route.sticky % partitions]?.address) break
      route.stickyRoom = STICKY_BYTES
    }
    route.stickyRoom -= entry.size
    return route.sticky % partitions
  }

  /** Looks for new partitions and leaders, but only while there are records to send. */
  async #watch(maxAgeMs: number): Promise<void> {
    const { closed } = this.#cluster
    for (;;) {
      await pause(maxAgeMs, closed)
      if (closed.aborted) return
      const active = this.#used || !this.#sender.isIdle
      this.#used = false
      if (active) await this.#cluster.retry(() => this.#topics.refresh()).catch(() => {})
      else this.#outdated = true
    }
  }
}
