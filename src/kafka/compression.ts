import zlib from 'node:zlib'

import type { Compression } from './types.ts'
import { decode, uvarint } from './wire.ts'

export const MAX_BATCH_BYTES = 256 * 2 ** 20

/** In the order of their numbers in a batch's attributes. */
export const COMPRESSIONS: readonly Compression[] = ['none', 'gzip', 'snappy', 'lz4', 'zstd']

export type Transcoder = (data: Buffer) => Buffer

function requireWithinLimit(bytes: number): void {
  if (bytes > MAX_BATCH_BYTES)
    throw new RangeError(`it is larger than ${MAX_BATCH_BYTES / 2 ** 20} MiB once decompressed`)
}

function viaZlib(inflate: (data: Buffer, options: { maxOutputLength: number }) => Buffer): Transcoder {
  return (data) => {
    try {
      const output = inflate(data, { maxOutputLength: MAX_BATCH_BYTES })
      // A small result is a view that would keep zlib's whole work buffer alive.
      return output.length < zlib.constants.Z_DEFAULT_CHUNK ? Buffer.from(output) : output
    } catch (error) {
      if ((error as { code?: string }).code === 'ERR_BUFFER_TOO_LARGE') requireWithinLimit(Infinity)
      throw error
    }
  }
}

const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1')

/** Java wraps snappy blocks in a header and lengths; other clients write one bare block. */
function snappyBlocks(data: Buffer): Buffer[] {
  if (!data.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC)) return [data]
  const blocks: Buffer[] = []
  for (let at = 16; at < data.length;) blocks.push(data.subarray(at + 4, (at += 4 + data.readUInt32BE(at))))
  return blocks
}

/** Cuts out an LZ4 frame, having checked from its block headers that it cannot grow past the limit. */
function boundedLz4Frame(data: Buffer): Buffer {
  const flags = data.readUInt8(4)
  const blockMax = 2 ** (8 + 2 * ((data.readUInt8(5) >> 4) & 7))
  let at = 7 + (flags & 8 ? 8 : 0) + (flags & 1 ? 4 : 0)
  let most = 0
  for (let header; (header = data.readInt32LE(at)) !== 0;) {
    const size = header & 0x7fffffff
    most += header < 0 ? size : Math.min(blockMax, size * 255)
    at += 4 + size + (flags & 16 ? 4 : 0)
  }
  requireWithinLimit(most)
  return data.subarray(0, at + 4 + (flags & 4 ? 4 : 0))
}

// Node has zstd from 22.15 on.
const { zstdCompressSync, zstdDecompressSync } = zlib as {
  zstdCompressSync?: Transcoder
  zstdDecompressSync?: Transcoder
}

export async function loadDecompressor(compression: Compression): Promise<Transcoder> {
  switch (compression) {
    case 'none':
      return (data) => data
    case 'gzip':
      return viaZlib(zlib.gunzipSync)
    case 'snappy': {
      const { uncompressSync } = await import('snappy')
      return (data) => {
        const blocks = snappyBlocks(data)
        requireWithinLimit(blocks.reduce((sum, block) => sum + decode(uvarint, block), 0))
        return Buffer.concat(blocks.map((block) => uncompressSync(block) as Buffer))
      }
    }
    case 'lz4': {
      const { decompressFrameSync } = await import('lz4-napi')
      return (data) => decompressFrameSync(boundedLz4Frame(data))
    }
    case 'zstd': {
      if (zstdDecompressSync) return viaZlib(zstdDecompressSync)
      const { loadZstd, zstdBound } = await import('./wasm-zstd.ts')
      const { decompress } = await loadZstd()
      return (data) => {
        const room = zstdBound(data)
        requireWithinLimit(room)
        return decompress(data, room)
      }
    }
  }
}

export async function loadCompressor(compression: Compression): Promise<Transcoder> {
  switch (compression) {
    case 'none':
      return (data) => data
    case 'gzip':
      return zlib.gzipSync
    case 'snappy':
      return (await import('snappy')).compressSync
    case 'lz4':
      return (await import('lz4-napi')).compressFrameSync
    case 'zstd': {
      if (zstdCompressSync) return zstdCompressSync
      const { loadZstd } = await import('./wasm-zstd.ts')
      return (await loadZstd()).compress
    }
  }
}
