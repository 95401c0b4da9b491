import type { RawHeader } from '../api/index.ts'
import { At, Attribute } from './batch-format.ts'
import type { KafkaRecord, TopicPartition } from './types.ts'
import { readInt64 } from './wire.ts'

const MAX_HEADERS = 100_000
const NO_HEADERS: readonly RawHeader[] = []

/** Reads the records of one batch in turn. Keys and values are views of `data`, not copies. */
export class RecordReader {
  remaining: number
  /** How many bytes have been read. */
  at = 0
  readonly #data: Buffer
  readonly #memory: ArrayBufferLike
  readonly #memoryOffset: number
  readonly #source: TopicPartition
  readonly #baseOffset: number
  readonly #baseTimestamp: number
  readonly #appendTime: boolean
  readonly #names: string[] = []

  /** `data` is what follows the batch's header, decompressed. */
  constructor(source: TopicPartition, batch: Buffer, data: Buffer) {
    this.remaining = batch.readInt32BE(At.count)
    this.#data = data
    this.#memory = data.buffer
    this.#memoryOffset = data.byteOffset
    this.#source = source
    this.#baseOffset = readInt64(batch, At.baseOffset)
    this.#appendTime = (batch.readInt16BE(At.attributes) & Attribute.logAppendTime) !== 0
    this.#baseTimestamp = readInt64(batch, this.#appendTime ? At.maxTimestamp : At.firstTimestamp)
  }

  read(): KafkaRecord {
    const length = this.#varint()
    const end = this.at + length
    this.at++
    const timestampDelta = this.#varint()
    const record = {
      topic: this.#source.topic,
      partition: this.#source.partition,
      offset: this.#baseOffset + this.#varint(),
      timestamp: this.#baseTimestamp + (this.#appendTime ? 0 : timestampDelta),
      key: this.#field(),
      value: this.#field(),
      headers: this.#headers(),
    }
    if (this.at !== end) throw new RangeError('a record is not of its stated length')
    this.remaining--
    return record
  }

  #varint(): number {
    let byte = this.#byte()
    if (byte < 128) return (byte >>> 1) ^ -(byte & 1)
    const negative = byte & 1
    let value = (byte & 127) >>> 1
    for (let scale = 64; byte > 127; scale *= 128) {
      if (scale > 2 ** 63) throw new RangeError('a number is too long')
      byte = this.#byte()
      value += (byte & 127) * scale
    }
    return negative ? -value - 1 : value
  }

  #byte(): number {
    const byte = this.#data[this.at++]
    if (byte === undefined) throw new RangeError('a record is cut short')
    return byte
  }

  #field(): Buffer | null {
    const length = this.#varint()
    return length < 0 ? null : Buffer.from(this.#memory, this.#memoryOffset + this.#skip(length), length)
  }

  /** Records of a batch nearly always have the same header names, which then need no decoding. */
  #name(index: number): string {
    const length = Math.max(0, this.#varint())
    const start = this.#skip(length)
    const known = this.#names[index]
    let same = known?.length === length
    for (let at = 0; same && at < length; at++)
      same = this.#data[start + at]! < 128 && this.#data[start + at] === known!.charCodeAt(at)
    return same ? known! : (this.#names[index] = this.#data.toString('utf8', start, start + length))
  }

  /** Gives where the bytes begin. */
  #skip(length: number): number {
    const start = this.at
    if ((this.at += length) > this.#data.length) throw new RangeError('a record is cut short')
    return start
  }

  #headers(): readonly RawHeader[] {
    let count = this.#varint()
    if (count === 0) return NO_HEADERS
    if (count > MAX_HEADERS) throw new RangeError(`a record has more than ${MAX_HEADERS} headers`)
    const headers: RawHeader[] = []
    for (; count > 0; count--) headers.push({ key: this.#name(headers.length), value: this.#field() })
    return headers
  }
}
