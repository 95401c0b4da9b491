import { gunzipSync, inflateSync } from 'node:zlib'

/** A flag for compression, then the length. */
const PREFIX_BYTES = 5

/** Far above the 4 MB that a gateway allows by default. */
export const MAX_MESSAGE_BYTES = 64 * 1024 * 1024

export function frame(message: Uint8Array): Buffer {
  const framed = Buffer.allocUnsafe(PREFIX_BYTES + message.length)
  framed[0] = 0
  framed.writeUInt32BE(message.length, 1)
  framed.set(message, PREFIX_BYTES)
  return framed
}

/** Cuts a response body into gRPC messages, wherever its chunks happen to end. */
export class FrameReader {
  /** The response's `grpc-encoding`. */
  encoding: string | undefined
  #chunks: Buffer[] = []
  #length = 0
  #needed = PREFIX_BYTES

  /** True if the body so far ends inside a message. */
  get partial(): boolean {
    return this.#length > 0
  }

  /** Passes on each message that this chunk completes. Throws if the body is not gRPC or a message is over the limit. */
  push(chunk: Buffer, onMessage: (message: Buffer) => void): void {
    this.#chunks.push(chunk)
    this.#length += chunk.length
    if (this.#length < this.#needed) return
    let rest = this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks)
    while (rest.length >= (this.#needed = frameLength(rest))) {
      const message = rest.subarray(PREFIX_BYTES, this.#needed)
      onMessage(rest[0] === 0 ? message : this.#decompress(message))
      rest = rest.subarray(this.#needed)
    }
    this.#chunks = rest.length > 0 ? [rest] : []
    this.#length = rest.length
  }

  #decompress(message: Buffer): Buffer {
    const limit = { maxOutputLength: MAX_MESSAGE_BYTES }
    if (this.encoding === 'gzip') return gunzipSync(message, limit)
    if (this.encoding === 'deflate') return inflateSync(message, limit)
    throw new Error(`a message is compressed with ${this.encoding ?? 'an unnamed encoding'}`)
  }
}

/** The length of the first frame, as far as these bytes tell. */
function frameLength(bytes: Buffer): number {
  if (bytes.length < PREFIX_BYTES) return PREFIX_BYTES
  if (bytes[0]! > 1) throw new Error('the body is not gRPC')
  const length = bytes.readUInt32BE(1)
  if (length > MAX_MESSAGE_BYTES)
    throw new Error(`a message of ${length} bytes is over the limit of ${MAX_MESSAGE_BYTES}`)
  return PREFIX_BYTES + length
}
