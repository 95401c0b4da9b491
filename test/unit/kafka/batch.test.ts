import { crc32c } from '@node-rs/crc32'
import fc from 'fast-check'
import { At, Attribute } from '../../../src/kafka/batch-format.ts'
import { type Fetched, offsetAfter, readChunks } from '../../../src/kafka/batch-reader.ts'
import { type BatchOptions, encodeBatch, nextSequence, type RecordContent } from '../../../src/kafka/batch-writer.ts'
import { COMPRESSIONS, loadCompressor, MAX_BATCH_BYTES } from '../../../src/kafka/compression.ts'
import type { Chunk, Compression } from '../../../src/kafka/index.ts'

const seeded = { seed: 3, numRuns: 100 }
const field = fc.option(fc.uint8Array({ maxLength: 300, size: 'max' }).map((bytes) => Buffer.from(bytes)))
const headerKey = fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('__proto__', 'constructor'))
const contents = fc.array(
  fc.record(
    {
      key: field,
      value: field,
      timestamp: fc.oneof(fc.constantFrom(-1, 0), fc.integer({ min: 0, max: 2 ** 51 })),
      headers: fc.array(fc.record({ key: headerKey, value: field }, { noNullPrototype: true }), { maxLength: 3 }),
    },
    { noNullPrototype: true },
  ),
  { minLength: 1 },
)

const text = (...values: string[]) => values.map((value) => ({ key: null, value: Buffer.from(value), timestamp: 5 }))
const codec = async (compression: Compression) => ({ compression, compress: await loadCompressor(compression) })

function batchAt(offset: number, records: RecordContent[], options: Partial<BatchOptions> = {}) {
  const batch = encodeBatch(records, { producerId: 1, producerEpoch: 0, sequence: 0, ...options })
  batch.writeBigInt64BE(BigInt(offset), At.baseOffset)
  return batch
}

/** Sets attributes, and makes the length and CRC fit the bytes again. */
function amend(batch: Buffer, attributes = 0) {
  batch[At.attributes + 1]! |= attributes
  batch.writeInt32BE(batch.length - At.leaderEpoch, At.length)
  batch.writeUInt32BE(crc32c(batch.subarray(At.attributes)), At.crc)
  return batch
}

function emptied(batch: Buffer) {
  batch.writeInt32BE(0, At.count)
  return amend(batch.subarray(0, At.records))
}

function marker(offset: number, producerId: number, commit: boolean) {
  const record = { key: Buffer.of(0, 0, 0, Number(commit)), value: Buffer.alloc(6), timestamp: 5 }
  return amend(batchAt(offset, [record], { producerId, transactional: true }), Attribute.control)
}

function fetched(batches: Buffer[], from = 0, aborted: Fetched['aborted'] = []): Fetched {
  return { topic: 'orders', partition: 2, from, batches: Buffer.concat(batches), aborted }
}

async function read(input: Fetched, chunks: Chunk[] = []) {
  for await (const chunk of readChunks(input)) chunks.push(chunk)
  const records = chunks.flatMap((chunk) => chunk.records)
  return { chunks, records, values: records.map(({ value }) => String(value)), next: chunks.at(-1)?.nextOffset }
}

test.each(COMPRESSIONS)('records survive a round trip with compression %s', async (compression) => {
  const options = { codec: await codec(compression) }
  const property = fc.asyncProperty(contents, fc.integer({ min: 0, max: 2 ** 52 }), async (records, base) => {
    const expected = records.map((record, index) => ({
      ...record,
      topic: 'orders',
      partition: 2,
      offset: base + index,
    }))
    expect((await read(fetched([batchAt(base, records, options)], base))).records).toEqual(expected)
  })
  await fc.assert(property, { ...seeded, numRuns: 25 })
})

test('records before the position and a cut-off last batch are left out', async () => {
  const last = batchAt(3, text('d'))
  for (let length = 0; length < last.length; length++) {
    const input = fetched([batchAt(0, text('a', 'b', 'c')), last.subarray(0, length)], 1)
    expect(await read(input)).toMatchObject({ values: ['b', 'c'], next: 3 })
    expect(offsetAfter(input)).toBe(3)
  }
})

test('a batch that compaction emptied still moves the position', async () => {
  const input = fetched([emptied(batchAt(4, text('a', 'b'))), emptied(marker(6, 1, true))], 4)
  expect(await read(input)).toMatchObject({ values: [], next: 7 })
  expect(offsetAfter(input)).toBe(7)
})

test("with log-append time, every record has the batch's time", async () => {
  const records = [3, 900].map((timestamp) => ({ key: null, value: null, timestamp }))
  const result = await read(fetched([amend(batchAt(0, records), Attribute.logAppendTime)]))
  expect(result.records.map(({ timestamp }) => timestamp)).toEqual([900, 900])
})

test('promise 8: a large batch comes in small chunks that follow on from each other', async () => {
  const values = Array.from({ length: 9000 }, (_, index) => String(index).padEnd(index < 10 ? 200_000 : 0))
  const result = await read(fetched([batchAt(0, text(...values))]))
  expect(result.values.join()).toBe(values.join())
  for (const { records, nextOffset } of result.chunks) {
    expect(records.length).toBeLessThanOrEqual(500)
    expect(records.reduce((sum, { value }) => sum + value!.length, 0)).toBeLessThan(2 ** 19)
    expect(nextOffset).toBe(records.at(-1)!.offset + 1)
  }
})

test('of interleaved transactions, exactly the committed records are read, from any position', async () => {
  const steps = fc.array(
    fc.tuple(fc.integer({ min: 1, max: 3 }), fc.constantFrom('write', 'write', 'commit', 'abort')),
    { size: 'medium' },
  )
  const property = fc.asyncProperty(steps, fc.nat(20), async (script, from) => {
    const [batches, committed, aborted] = [[] as Buffer[], [] as number[], [] as Fetched['aborted'][number][]]
    const open = new Map<number, number[]>()
    for (const [producerId, action] of [...script, [1, 'commit'], [2, 'abort'], [3, 'commit']] as const) {
      const [offset, written] = [batches.length, open.get(producerId) ?? []]
      if (action === 'write') {
        // This key looks like an abort marker's.
        batches.push(
          batchAt(offset, [{ key: Buffer.alloc(4), value: null, timestamp: 0 }], { producerId, transactional: true }),
        )
        open.set(producerId, [...written, offset])
      } else if (open.delete(producerId)) {
        batches.push(marker(offset, producerId, action === 'commit'))
        if (action === 'commit') committed.push(...written)
        else if (offset >= from) aborted.push({ producerId, firstOffset: written[0]! })
      }
    }
    const { records } = await read(fetched(batches.slice(from), from, aborted))
    expect(records.map(({ offset }) => offset)).toEqual(
      committed.filter((offset) => offset >= from).sort((a, b) => a - b),
    )
  })
  await fc.assert(property, seeded)
})

test('a flipped bit fails the CRC check, after the records before it', async () => {
  const size = batchAt(1, text('bad')).length
  for (let at: number = At.crc; at < size; at++) {
    const [damaged, chunks] = [batchAt(1, text('bad')), [] as Chunk[]]
    damaged[at]! ^= 1 << (at % 8)
    await expect(read(fetched([batchAt(0, text('good')), damaged]), chunks)).rejects.toThrow(
      'Cannot read the record batch at topic "orders" partition 2 offset 1: it fails its CRC check',
    )
    expect(chunks).toMatchObject([{ records: [{ offset: 0 }], nextOffset: 1 }])
  }
})

test.each(COMPRESSIONS)('damage under a valid CRC gives records or a clear error with %s', async (compression) => {
  const options = { codec: await codec(compression) }
  const property = fc.asyncProperty(
    contents,
    fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1 }),
    async (records, edits) => {
      const batch = batchAt(0, records, options)
      for (const [at, byte] of edits) batch[At.count + (at % (batch.length - At.count))] = byte
      const outcome = await read(fetched([amend(batch)])).then(
        () => 'read',
        (error: Error) => error.message,
      )
      expect(outcome).toMatch(/^read$|^Cannot read the record batch at topic "orders" partition 2 offset 0: ./)
    },
  )
  await fc.assert(property, seeded)
  expect((await read(fetched([batchAt(0, text('sound'), options)]))).values).toEqual(['sound'])
})

test.each(COMPRESSIONS.slice(1))('a %s bomb is refused', async (compression) => {
  const { compress } = await codec(compression)
  const piece = compress(Buffer.alloc(2 ** 22))
  const repeat = (part: Buffer) => Array.from({ length: MAX_BATCH_BYTES / 2 ** 22 + 1 }, () => part)
  const length = Buffer.alloc(4)
  length.writeInt32BE(piece.length)
  const parts =
    {
      snappy: [Buffer.from('\x82SNAPPY\0\0\0\0\x01\0\0\0\x01', 'latin1'), ...repeat(Buffer.concat([length, piece]))],
      lz4: [piece.subarray(0, 7), ...repeat(piece.subarray(7, -4)), piece.subarray(-4)],
    }[compression as string] ?? repeat(piece)
  // Node's own zstd reads only the first of several frames.
  const bomb = compression === 'zstd' ? zstdZeros(MAX_BATCH_BYTES + 1) : Buffer.concat(parts)
  const batch = batchAt(7, text('a'), { codec: { compression, compress: () => bomb } })
  await expect(read(fetched([batch], 7))).rejects.toThrow(
    'partition 2 offset 7: it is larger than 256 MiB once decompressed',
  )
})

/** One frame of run-length blocks, 128 KiB each. */
function zstdZeros(bytes: number) {
  const blocks = Array.from({ length: Math.ceil(bytes / 2 ** 17) }, () => Buffer.of(2, 0, 16, 0))
  blocks.at(-1)![0]! |= 1
  return Buffer.concat([Buffer.from('28b52ffd0058', 'hex'), ...blocks])
}

test('an older message format is named', async () => {
  const batch = batchAt(0, text('a'))
  batch[At.magic] = 1
  await expect(read(fetched([batch]))).rejects.toThrow('it is in message format 1')
})

test('sequences wrap around as on the broker', () => {
  expect(nextSequence(2 ** 31 - 2, 5)).toBe(3)
})
