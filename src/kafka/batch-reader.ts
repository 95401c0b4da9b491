import { crc32c } from '@node-rs/crc32'
import { errorMessage } from '../api/index.ts'
import { At, Attribute, MAGIC } from './batch-format.ts'
import { COMPRESSIONS, loadDecompressor } from './compression.ts'
import type { Transcoder } from './compression.ts'
import { partitionName } from './errors.ts'
import { RecordReader } from './record-reader.ts'
import type { Chunk, KafkaRecord, TopicPartition } from './types.ts'
import { readInt64 } from './wire.ts'

/** What a fetch gave for one partition. */
export interface Fetched extends TopicPartition {
  /** The offset that was asked for. The first batch may begin before it, and the last may be cut off. */
  from: number
  batches: Buffer
  /** Empty unless the fetch was read-committed. */
  aborted: readonly { producerId: number; firstOffset: number }[]
}

// Small enough that a chunk's records die young, and that decoding one never holds up the thread.
const CHUNK_BYTES = 256 * 1024
const CHUNK_RECORDS = 500
/** What a call to a decompressor counts as, in bytes. */
const DECOMPRESSION_COST = 1024
const ABORT_MARKER = 0

const decompressors: (Transcoder | undefined)[] = []

/** Where the batch that starts at `at` ends, or -1 if it is cut off. */
function endOfBatch(batches: Buffer, at: number): number {
  if (at + At.leaderEpoch > batches.length) return -1
  const end = at + At.leaderEpoch + batches.readUInt32BE(at + At.length)
  return end > batches.length ? -1 : end
}

function offsetAfterBatch(batches: Buffer, at: number): number {
  return readInt64(batches, at + At.baseOffset) + batches.readInt32BE(at + At.lastOffsetDelta) + 1
}

/** Where the next fetch starts. It goes by batches, since compaction can leave one with no records. */
export function offsetAfter({ batches, from }: Fetched): number {
  let next = from
  for (let at = 0, end; (end = endOfBatch(batches, at)) >= 0; at = end) {
    // A batch that makes no sense here is reported when its turn to be read comes.
    next = Math.max(next, end - at < At.records ? next + 1 : offsetAfterBatch(batches, at))
  }
  return next
}

function verify(batch: Buffer): void {
  if (batch[At.magic] !== MAGIC)
    throw new Error(`it is in message format ${batch[At.magic]}, and only format ${MAGIC} is supported`)
  if (batch.length < At.records || crc32c(batch.subarray(At.attributes)) !== batch.readUInt32BE(At.crc)) {
    throw new Error('it fails its CRC check')
  }
}

async function load(codec: number): Promise<Transcoder> {
  const compression = COMPRESSIONS[codec]
  if (!compression) throw new Error(`its compression type ${codec} is unknown`)
  return (decompressors[codec] = await loadDecompressor(compression))
}

/** Follows which producers are inside a transaction that was later aborted. */
class AbortedTransactions {
  readonly #upcoming: Fetched['aborted'][number][]
  readonly #producers = new Set<number>()

  constructor(aborted: Fetched['aborted']) {
    this.#upcoming = aborted.toSorted((a, b) => b.firstOffset - a.firstOffset)
  }

  /** Whether a transactional batch is aborted. Must see each of them, markers too, in order. */
  includes(batch: Buffer): boolean {
    const next = offsetAfterBatch(batch, 0)
    while ((this.#upcoming.at(-1)?.firstOffset ?? next) < next) this.#producers.add(this.#upcoming.pop()!.producerId)
    return this.#producers.has(readInt64(batch, At.producerId))
  }

  passMarker(batch: Buffer, marker: RecordReader): void {
    if (marker.remaining > 0 && marker.read().key?.readInt16BE(2) === ABORT_MARKER)
      this.#producers.delete(readInt64(batch, At.producerId))
  }
}

/** Decodes a chunk at a time, as it is asked for. All records before an unreadable batch are given first. */
export async function* readChunks(fetched: Fetched): AsyncGenerator<Chunk, void> {
  const { topic, partition, batches } = fetched
  const aborted = new AbortedTransactions(fetched.aborted)
  let records: KafkaRecord[] = []
  let bytes = 0
  let nextOffset = fetched.from
  let given = nextOffset
  const cut = (): Chunk => {
    const chunk = { topic, partition, records, nextOffset }
    ;[records, bytes, given] = [[], 0, nextOffset]
    return chunk
  }
  for (let at = 0, end; (end = endOfBatch(batches, at)) >= 0; at = end) {
    const batch = batches.subarray(at, end)
    try {
      verify(batch)
      const attributes = batch.readInt16BE(At.attributes)
      const dropped = (attributes & Attribute.transactional) !== 0 && aborted.includes(batch)
      if (attributes & Attribute.control) {
        aborted.passMarker(batch, new RecordReader(fetched, batch, batch.subarray(At.records)))
      } else if (!dropped && batch.readInt32BE(At.count) > 0) {
        const codec = attributes & Attribute.compression
        const decompress = decompressors[codec] ?? (await load(codec))
        const reader = new RecordReader(fetched, batch, decompress(batch.subarray(At.records)))
        if (codec > 0) bytes += DECOMPRESSION_COST
        while (reader.remaining > 0) {
          if (bytes >= CHUNK_BYTES || records.length >= CHUNK_RECORDS) yield cut()
          const start = reader.at
          const record = reader.read()
          bytes += reader.at - start
          if (record.offset < nextOffset) continue
          records.push(record)
          nextOffset = record.offset + 1
        }
      }
      nextOffset = Math.max(nextOffset, offsetAfterBatch(batch, 0))
    } catch (error) {
      if (nextOffset > given) yield cut()
      const place = `${partitionName(fetched)} offset ${readInt64(batch, At.baseOffset)}`
      throw new Error(`Cannot read the record batch at ${place}: ${errorMessage(error)}`, { cause: error })
    }
  }
  if (nextOffset > given) yield cut()
}
