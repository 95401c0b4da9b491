import { crc32c } from '@node-rs/crc32'
import { At, Attribute, MAGIC } from './batch-format.ts'
import { COMPRESSIONS } from './compression.ts'
import type { Transcoder } from './compression.ts'
import type { Compression, OutgoingRecord } from './types.ts'

export type RecordContent = Pick<OutgoingRecord, 'key' | 'value' | 'headers'> & { timestamp: number }

export interface ProducerIdentity {
  producerId: number
  producerEpoch: number
}

export interface BatchOptions extends ProducerIdentity {
  sequence: number
  transactional?: boolean
  codec?: { compression: Compression; compress: Transcoder }
}

export function nextSequence(sequence: number, records: number): number {
  return (sequence + records) % 2 ** 31
}

function zigzag(value: number): number {
  return value < 0 ? -2 * value - 1 : 2 * value
}

function varintSize(value: number): number {
  let size = 1
  for (let rest = zigzag(value); rest > 127; rest = Math.floor(rest / 128)) size++
  return size
}

function fieldSize(length: number): number {
  return varintSize(length) + Math.max(length, 0)
}

/** The encoded size of a record's key, value and headers. */
export function contentSize({ key, value, headers }: Omit<RecordContent, 'timestamp'>): number {
  let size = fieldSize(key?.length ?? -1) + fieldSize(value?.length ?? -1) + varintSize(headers?.length ?? 0)
  if (headers)
    for (const header of headers)
      size += fieldSize(Buffer.byteLength(header.key)) + fieldSize(header.value?.length ?? -1)
  return size
}

function writeVarint(output: Buffer, at: number, value: number): number {
  let rest = zigzag(value)
  for (; rest > 127; rest = Math.floor(rest / 128)) output[at++] = (rest & 127) | 128
  output[at] = rest
  return at + 1
}

function writeField(output: Buffer, at: number, field: Buffer | null): number {
  if (!field) return writeVarint(output, at, -1)
  const start = writeVarint(output, at, field.length)
  output.set(field, start)
  return start + field.length
}

/** Leaves room for the batch's header. */
function writeRecords(records: readonly RecordContent[]): Buffer {
  const first = records[0]!.timestamp
  const sizes = records.map(
    (record, index) => 1 + varintSize(record.timestamp - first) + varintSize(index) + contentSize(record),
  )
  const output = Buffer.allocUnsafe(sizes.reduce((sum, size) => sum + fieldSize(size), At.records))
  let at: number = At.records
  records.forEach(({ key, value, headers, timestamp }, index) => {
    at = writeVarint(output, at, sizes[index]!)
    output[at++] = 0
    at = writeVarint(output, at, timestamp - first)
    at = writeVarint(output, at, index)
    at = writeField(output, writeField(output, at, key), value)
    at = writeVarint(output, at, headers?.length ?? 0)
    if (headers)
      for (const header of headers)
        at = writeField(output, writeField(output, at, Buffer.from(header.key)), header.value)
  })
  return output
}

export function encodeBatch(records: readonly RecordContent[], options: BatchOptions): Buffer {
  const { compression = 'none', compress } = options.codec ?? {}
  let batch = writeRecords(records)
  if (compress && compression !== 'none')
    batch = Buffer.concat([batch.subarray(0, At.records), compress(batch.subarray(At.records))])
  batch.writeBigInt64BE(0n, At.baseOffset)
  batch.writeInt32BE(batch.length - At.leaderEpoch, At.length)
  batch.writeInt32BE(-1, At.leaderEpoch)
  batch.writeInt8(MAGIC, At.magic)
  batch.writeInt16BE(
    COMPRESSIONS.indexOf(compression) | (options.transactional ? Attribute.transactional : 0),
    At.attributes,
  )
  batch.writeInt32BE(records.length - 1, At.lastOffsetDelta)
  batch.writeBigInt64BE(BigInt(records[0]!.timestamp), At.firstTimestamp)
  batch.writeBigInt64BE(BigInt(records.reduce((max, { timestamp }) => Math.max(max, timestamp), -1)), At.maxTimestamp)
  batch.writeBigInt64BE(BigInt(options.producerId), At.producerId)
  batch.writeInt16BE(options.producerEpoch, At.producerEpoch)
  batch.writeInt32BE(options.sequence, At.baseSequence)
  batch.writeInt32BE(records.length, At.count)
  batch.writeUInt32BE(crc32c(batch.subarray(At.attributes)), At.crc)
  return batch
}
