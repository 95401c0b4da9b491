import { Zstd } from '@hpcc-js/wasm-zstd'

/* zstd for versions of Node that lack it. */

const ZSTD_MAGIC = 0xfd2fb528
const ZSTD_BLOCK_MAX = 128 * 1024
const ZstdBlock = { repeatedByte: 1, compressed: 2 }

/** The most that zstd frames can grow to, going by their block headers. Java's frames do not state their size. */
export function zstdBound(data: Buffer): number {
  let most = 0
  for (let at = 0; at < data.length;) {
    if (data.readUInt32LE(at) !== ZSTD_MAGIC) throw new Error('it is not a zstd frame')
    const flags = data.readUInt8(at + 4)
    const singleSegment = (flags >> 5) & 1
    at += 6 - singleSegment + [0, 1, 2, 4][flags & 3]! + [singleSegment, 2, 4, 8][flags >> 6]!
    for (let last = 0; !last;) {
      const header = data.readUIntLE(at, 3)
      const [type, size] = [(header >> 1) & 3, header >> 3]
      last = header & 1
      most += type === ZstdBlock.compressed ? ZSTD_BLOCK_MAX : size
      at += 3 + (type === ZstdBlock.repeatedByte ? 1 : size)
    }
    if (flags & 4) at += 4
  }
  return most
}

interface Span {
  size: number
}

interface Heap {
  heapView(span: Span): Uint8Array
  heapToUint8Array(span: Span): Buffer
}

interface WasmZstd {
  compress(this: void, data: Buffer): Buffer
  decompress(this: void, data: Buffer, room: number): Buffer
}

export async function loadZstd(): Promise<WasmZstd> {
  const zstd = await Zstd.load()
  // The library copies each result through an array of numbers, which is slow and exhausts memory on a
  // large batch. This replaces a private method, so its version is pinned. After a failure the size is an error code.
  const heap = Reflect.get(zstd, '_mainModule') as Heap
  heap.heapToUint8Array = (span) => {
    const view = heap.heapView(span)
    return view.length === span.size ? Buffer.from(view) : Buffer.alloc(0)
  }
  return {
    compress: (data) => zstd.compress(data, 3) as Buffer,
    decompress(data, room) {
      zstd.reset()
      const output = zstd.decompressChunk(data, room) as Buffer
      if (output.length === 0) throw new Error('its zstd frame is damaged')
      return output
    },
  }
}
