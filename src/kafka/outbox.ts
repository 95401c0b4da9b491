import { errorKind } from '../api/index.ts'
import { encodeBatch, nextSequence } from './batch-writer.ts'
import type { BatchOptions, ProducerIdentity, RecordContent } from './batch-writer.ts'
import type { TopicPartition } from './types.ts'

/** A record on its way, with the promise of its offset. */
export interface Entry extends RecordContent {
  partition: number | undefined
  size: number
  resolve(offset: number): void
  reject(error: unknown): void
}

/**
 * One partition's unsent records. Only the first batch is ever in flight, and it is sent again byte for byte until it
 * is settled, which is what lets the broker drop repeats.
 */
export class Outbox implements TopicPartition {
  readonly topic: string
  readonly partition: number
  /** In flight, or waiting to be tried again. */
  busy = false
  failures = 0
  /** Taken when a batch is next sealed, if missing. */
  identity: ProducerIdentity | undefined
  readonly #batchBytes: number
  readonly #batches: Entry[][] = []
  /** What more the last batch can take. */
  #room = 0
  #sealed: Buffer | undefined
  #sequence = 0

  constructor({ topic, partition }: TopicPartition, batchBytes: number) {
    this.topic = topic
    this.partition = partition
    this.#batchBytes = batchBytes
  }

  get isEmpty(): boolean {
    return this.#batches.length === 0
  }

  add(entry: Entry): void {
    if (entry.size > this.#room) {
      this.#batches.push([])
      this.#room = this.#batchBytes
    }
    this.#batches.at(-1)!.push(entry)
    this.#room -= entry.size
  }

  /** The bytes of the first batch. */
  seal(identity: ProducerIdentity, codec: BatchOptions['codec']): Buffer {
    if (this.#batches.length === 1) this.#room = 0
    this.identity ??= identity
    return (this.#sealed ??= encodeBatch(this.#batches[0]!, { ...this.identity, sequence: this.#sequence, codec }))
  }

  stored(baseOffset: number): void {
    const batch = this.#shift()
    this.#sequence = nextSequence(this.#sequence, batch.length)
    batch.forEach((entry, index) => entry.resolve(baseOffset < 0 ? -1 : baseOffset + index))
  }

  /** The broker will not take the first batch. If a record is to blame, the halves are tried in turn to find it. */
  refused(error: unknown): void {
    const batch = this.#shift()
    if (errorKind(error) === 'record' && batch.length > 1) {
      const half = batch.length >> 1
      this.#batches.unshift(batch.slice(0, half), batch.slice(half))
    } else for (const entry of batch) entry.reject(error)
  }

  /** Starts a new sequence under another producer id. */
  restart(): void {
    this.identity = undefined
    this.#sealed = undefined
    this.#sequence = 0
  }

  rejectAll(error: unknown): void {
    for (const batch of this.#batches.splice(0)) for (const entry of batch) entry.reject(error)
    this.#room = 0
  }

  #shift(): Entry[] {
    this.#sealed = undefined
    this.failures = 0
    return this.#batches.shift()!
  }
}
