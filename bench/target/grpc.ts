import type { Socket } from 'node:net'

const [DATA, HEADERS, RESET, SETTINGS, PING, WINDOW_UPDATE] = [0, 1, 3, 4, 6, 8]
const [END_STREAM, ACK, END_HEADERS] = [1, 1, 4]
const PREFACE_BYTES = 24
const HEAD_BYTES = 9
const PREFIX_BYTES = 5
const MAX_FRAME_BYTES = 16_384
const WINDOW = 2 ** 30
const INITIAL_WINDOW_SIZE = Buffer.from([0, 4])

/** `:status: 200` and `content-type` by their numbers in HPACK's static table. */
const RESPONSE = Buffer.from('\x88\x0f\x10\x10application/grpc', 'latin1')
const TRAILERS = Buffer.from('\x00\x0bgrpc-status\x010', 'latin1')
const EMPTY = Buffer.alloc(0)

export interface Call {
  readonly request: Buffer
  /** False once the client has cancelled it, or has gone. */
  readonly open: () => boolean
  /** The frames of a whole answer. */
  readonly answer: (message?: Uint8Array) => Buffer
}

/**
 * Just enough HTTP/2 to answer gRPC, since node:http2 would cost as much as the worker that is measured. It skips the
 * headers, and ignores the client's window, which no workload fills. `onCalls` gets the requests of one read.
 */
export function serveGrpc(socket: Socket, onCalls: (calls: Call[]) => void): void {
  const bodies = new Map<number, Buffer>()
  const cancelled = new Set<number>()
  let rest: Buffer = EMPTY
  let at = PREFACE_BYTES
  socket.write(frame(SETTINGS, 0, 0, Buffer.concat([INITIAL_WINDOW_SIZE, uint32(WINDOW)])))
  socket.write(frame(WINDOW_UPDATE, 0, 0, uint32(WINDOW)))

  const callOf = (stream: number, body: Buffer): Call => ({
    request: body.subarray(PREFIX_BYTES),
    open: () => !socket.destroyed && !cancelled.has(stream),
    answer: (message = EMPTY) => answer(stream, message),
  })
  socket.on('data', (chunk: Buffer) => {
    const bytes = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk
    const calls: Call[] = []
    for (let end; at + HEAD_BYTES <= bytes.length; at = end) {
      end = at + HEAD_BYTES + bytes.readUIntBE(at, 3)
      if (end > bytes.length) break
      const [type, flags, stream] = [bytes[at + 3], bytes[at + 4]!, bytes.readUInt32BE(at + 5)]
      if (type === HEADERS) continue
      const payload = bytes.subarray(at + HEAD_BYTES, end)
      if (type === RESET) cancelled.add(stream)
      if (type === SETTINGS && !(flags & ACK)) socket.write(frame(SETTINGS, ACK, 0, EMPTY))
      if (type === PING && !(flags & ACK)) socket.write(frame(PING, ACK, 0, payload))
      if (type !== DATA) continue
      const body = bodies.has(stream) ? Buffer.concat([bodies.get(stream)!, payload]) : payload
      bodies.delete(stream)
      if (flags & END_STREAM) calls.push(callOf(stream, body))
      else bodies.set(stream, body)
    }
    rest = bytes.subarray(at)
    at = Math.max(0, at - bytes.length)
    if (calls.length > 0) onCalls(calls)
  })
}

function answer(stream: number, message: Uint8Array): Buffer {
  const body = Buffer.allocUnsafe(PREFIX_BYTES + message.length)
  body.writeUIntBE(message.length, 0, PREFIX_BYTES)
  body.set(message, PREFIX_BYTES)
  const frames = [frame(HEADERS, END_HEADERS, stream, RESPONSE)]
  for (let at = 0; at < body.length; at += MAX_FRAME_BYTES) {
    frames.push(frame(DATA, 0, stream, body.subarray(at, at + MAX_FRAME_BYTES)))
  }
  return Buffer.concat([...frames, frame(HEADERS, END_HEADERS | END_STREAM, stream, TRAILERS)])
}

function frame(type: number, flags: number, stream: number, payload: Buffer): Buffer {
  const bytes = Buffer.allocUnsafe(HEAD_BYTES + payload.length)
  bytes.writeUIntBE(payload.length, 0, 3)
  bytes[3] = type
  bytes[4] = flags
  bytes.writeUInt32BE(stream, 5)
  bytes.set(payload, HEAD_BYTES)
  return bytes
}

function uint32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4)
  bytes.writeUInt32BE(value)
  return bytes
}
