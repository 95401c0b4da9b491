import { gzipSync } from 'node:zlib'
import { crc32c } from '@node-rs/crc32'
import fc from 'fast-check'
import { type Value, errorMessage } from '../../../src/api/index.ts'
import { FrameReader, frame } from '../../../src/connectors/zeebe/gateway/frames.ts'
import { parseAvro } from '../../../src/formats/avro/avro-type.ts'
import { datumReader } from '../../../src/formats/avro/datum-reader.ts'
import { At } from '../../../src/kafka/batch-format.ts'
import { offsetAfter, readChunks } from '../../../src/kafka/batch-reader.ts'
import { encodeBatch } from '../../../src/kafka/batch-writer.ts'
import { COMPRESSIONS, loadCompressor } from '../../../src/kafka/compression.ts'
import * as messages from '../../../src/kafka/messages.ts'
import { type Type, decode, encode } from '../../../src/kafka/wire.ts'
import { fuzz, mutatedBytes, unlessRefused } from './mutate.ts'

const records = ['one', 'two'.repeat(40), ''].map((text, index) => ({
  key: index ? Buffer.from('key') : null,
  value: Buffer.from(text),
  timestamp: 1e12 + index * 1000,
  headers: [{ key: '__proto__', value: Buffer.from(text) }].slice(0, index),
}))
const batches = await Promise.all(
  COMPRESSIONS.map(async (compression) => {
    const codec = { compression, compress: await loadCompressor(compression) }
    return encodeBatch(records, { producerId: 1, producerEpoch: 0, sequence: 0, codec, transactional: true })
  }),
)

/** Makes the length and CRC fit, so that the damage gets past them. */
function resealed(batch: Buffer) {
  if (batch.length < At.records) return batch
  batch.writeInt32BE(batch.length - At.leaderEpoch, At.length)
  batch.writeUInt32BE(crc32c(batch.subarray(At.attributes)), At.crc)
  return batch
}

const damaged = mutatedBytes(batches)
test('a damaged record batch gives records in order, or an error that says where it is', () =>
  fuzz(fc.oneof(damaged, { arbitrary: damaged.map(resealed), weight: 5 }), async (bytes) => {
    const fetched = { topic: 't', partition: 0, from: 0, batches: bytes, aborted: [{ producerId: 2, firstOffset: 0 }] }
    expect(offsetAfter(fetched)).toBeGreaterThanOrEqual(0)
    const offsets: number[] = []
    const read = async () => {
      for await (const chunk of readChunks(fetched)) offsets.push(...chunk.records.map(({ offset }) => offset))
    }
    const outcome = await read().then(() => 'read', errorMessage)
    expect(outcome).toMatch(/^read$|^Cannot read the record batch at topic "t" partition 0 offset /)
    expect(offsets).toEqual(offsets.toSorted((a, b) => a - b))
  }))

/** Has every member of these answers, at every level. */
function answer(depth = 3): object {
  const list = depth > 0 ? [answer(depth - 1)] : []
  const texts = { topic: 't', name: 'n', host: 'h', rack: 'r', clusterId: 'c', id: '0'.repeat(32), metadata: 'm' }
  const lists = { brokers: list, topics: list, partitions: list, aborted: list, replicas: [1], inSync: [], offline: [] }
  return { ...texts, ...lists, batches: batches[0] }
}
const answers = [messages.Fetch, messages.Metadata, messages.Produce, messages.OffsetFetch].map(
  ({ response }) => encode(response as Type<object>, answer()).buffer,
)
const responses = Object.values(messages).map(({ response }) => response as Type<unknown>)
test("a broker's damaged answer is read or refused, as any kind of answer", () =>
  fuzz(mutatedBytes(answers), (bytes) => {
    for (const response of responses)
      expect(() => unlessRefused(['RangeError'], () => decode(response, bytes))).not.toThrow()
  }))

function readFrames(body: Buffer, chunkSize: number) {
  const reader = Object.assign(new FrameReader(), { encoding: 'gzip' })
  const read: string[] = []
  const whole = unlessRefused(['Error'], () => {
    for (let at = 0; at < body.length; at += chunkSize)
      reader.push(body.subarray(at, at + chunkSize), (message) => read.push(message.toString('hex')))
    return !reader.partial
  })
  return { read, whole }
}

const frames = [frame(Buffer.from('plain')), frame(gzipSync('packed')).fill(1, 0, 1), frame(Buffer.alloc(0))]
test('damaged gRPC frames give the same result however they are cut into chunks', () =>
  fuzz(
    fc.tuple(mutatedBytes([Buffer.concat(frames), ...frames]), fc.integer({ min: 1, max: 20 })),
    ([body, chunkSize]) => expect(readFrames(body, chunkSize)).toEqual(readFrames(body, body.length)),
  ))

const fields: Value = [
  { name: 'tags', type: { type: 'map', values: ['null', 'string', 'long'] } },
  { name: 'kind', type: { type: 'enum', name: 'Kind', symbols: ['A', 'B'] } },
  { name: 'price', type: { type: 'bytes', logicalType: 'decimal', scale: 2 } },
  { name: 'children', type: { type: 'array', items: 'Node' } },
]
const readNode = datumReader(parseAvro({ type: 'record', name: 'Node', fields }), false)
const node = Buffer.of(2, 2, 97, 4, 9, 0, 2, 2, 5, 2, 0, 0, 2, 7, 0, 0)
test('the Avro seed is valid', () => expect(readNode(node, 0)).toMatchObject({ children: [{ kind: 'A' }] }))
test('a damaged Avro datum is read or refused', () =>
  fuzz(mutatedBytes([node]), (bytes) => {
    expect(() => unlessRefused(['RecordError'], () => readNode(bytes, 0))).not.toThrow()
  }))
