import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  type OutgoingHttpHeaders,
  connect,
  constants,
} from 'node:http2'
import type { SecureContext } from 'node:tls'
import { errorMessage } from '../../../api/index.ts'
import type { Endpoint } from './endpoint.ts'
import { type Failure, GIVEN_UP } from './errors.ts'
import { FrameReader } from './frames.ts'
import { brokenStream, grpcStatus, httpFailure } from './status.ts'

export interface Route extends Endpoint {
  readonly secureContext?: SecureContext
  readonly servername?: string
}

export interface Call {
  readonly headers: OutgoingHttpHeaders
  readonly body: Buffer
  readonly timeoutMs: number
  readonly signal: AbortSignal | undefined
  readonly onMessage: ((message: Buffer) => void) | undefined
  /** Called once, without a failure if the gateway said OK. */
  readonly done: (failure?: Failure) => void
}

interface OpenCall {
  readonly call: Call
  readonly stream: ClientHttp2Stream
  readonly timer: NodeJS.Timeout
}

const WINDOW_BYTES = 8 * 1024 * 1024
/** Stream ids end at 2^31, which a busy task reaches in a day. */
const MAX_CALLS = 2 ** 29
const KEEP_ALIVE_MS = 45_000

/** One HTTP/2 connection and the gRPC calls on it. */
export class Connection {
  readonly #session: ClientHttp2Session
  readonly #open = new Set<OpenCall>()
  #started = 0
  /** Counts all that arrives, to tell a slow call from a dead connection. */
  #heard = 0
  #greeted = false
  #error: Error | undefined

  constructor(
    private readonly route: Route,
    onClose: () => void,
  ) {
    this.#session = connect(`${route.tls ? 'https' : 'http'}://${route.host}:${route.port}`, {
      secureContext: route.secureContext,
      ...(route.servername && { servername: route.servername }),
      settings: { enablePush: false, initialWindowSize: WINDOW_BYTES },
      // In MB. Callers bound what is in flight; the default of 10 would reset a few large messages.
      maxSessionMemory: 1024,
    })
    this.#session.on('connect', (session, socket) => {
      if (session.destroyed) return
      socket.setKeepAlive(true, KEEP_ALIVE_MS)
      session.setLocalWindowSize(WINDOW_BYTES)
    })
    this.#session.once('remoteSettings', () => (this.#greeted = true))
    this.#session.on('error', (error: Error) => (this.#error = error))
    this.#session.on('close', onClose)
  }

  /** False after GOAWAY too, while the calls that the gateway had taken run to their end. */
  get usable(): boolean {
    return !this.#session.closed && !this.#session.destroyed && this.#started < MAX_CALLS
  }

  start(call: Call): void {
    const stream = this.#session.request(call.headers)
    const heard = this.#heard
    // After a stall of this process, let the answers that are already here be read first.
    const timer = setTimeout(() => setImmediate(() => this.#expire(open, heard)), call.timeoutMs)
    const open = { call, stream, timer }
    this.#open.add(open)
    this.#started++
    this.#read(open)
    stream.end(call.body)
  }

  cancel(signal: AbortSignal): void {
    for (const open of this.#open) {
      if (open.call.signal === signal) this.#abandon(open, GIVEN_UP)
    }
  }

  destroy(failure: Failure): void {
    for (const open of this.#open) this.#finish(open, failure)
    this.#session.destroy()
  }

  #read(open: OpenCall): void {
    const { call, stream } = open
    const frames = call.onMessage && new FrameReader()
    let status: Failure | undefined
    let error: Error | undefined
    stream.on('response', (headers) => {
      this.#heard++
      status = grpcStatus(headers)
      // Only a poll may end with no message. For any other call, that is no proof that it was carried out.
      if (status?.code === 'OK' && !frames) status = { code: 'DATA_LOSS', details: 'the answer holds no message' }
      const early = status ?? httpFailure(headers)
      if (early && early.code !== 'OK') this.#abandon(open, early)
      if (frames) frames.encoding = headers['grpc-encoding'] as string | undefined
    })
    if (frames) stream.on('data', (chunk: Buffer) => this.#receive(open, frames, chunk))
    else stream.resume()
    stream.on('trailers', (trailers) => (status = grpcStatus(trailers)))
    stream.on('error', (cause: Error) => (error = cause))
    stream.on('close', () => {
      if (status === undefined) this.#finish(open, this.#broken(open, error))
      else if (status.code !== 'OK') this.#finish(open, status)
      else this.#finish(open, frames?.partial ? { code: 'DATA_LOSS', details: 'the answer is cut short' } : undefined)
    })
  }

  #receive(open: OpenCall, frames: FrameReader, chunk: Buffer): void {
    this.#heard++
    if (!this.#open.has(open)) return
    try {
      frames.push(chunk, open.call.onMessage!)
    } catch (error) {
      this.#abandon(open, { code: 'INTERNAL', details: `the answer cannot be read: ${errorMessage(error)}` })
    }
  }

  #broken({ call, stream }: OpenCall, error: Error | undefined): Failure {
    const lost = this.#session.destroyed
    const failure = brokenStream(this.#error ?? error, lost ? 0 : stream.rstCode, call.body.length)
    if (this.#greeted || this.route.tls || this.#session.connecting || error?.cause) return failure
    return { ...failure, details: `${failure.details}; it may expect TLS, or this may not be its gRPC port` }
  }

  #expire(open: OpenCall, heardAtStart: number): void {
    if (!this.#open.has(open)) return
    this.#abandon(open, { code: 'DEADLINE_EXCEEDED', details: `no answer within ${open.call.timeoutMs} ms` })
    // A half-open connection would swallow every later call too.
    if (this.#heard === heardAtStart) this.destroy({ code: 'UNAVAILABLE', details: 'the connection went silent' })
  }

  #abandon(open: OpenCall, failure: Failure): void {
    this.#finish(open, failure)
    open.stream.close(constants.NGHTTP2_CANCEL)
  }

  #finish(open: OpenCall, failure?: Failure): void {
    if (!this.#open.delete(open)) return
    clearTimeout(open.timer)
    open.call.done(failure)
    // A graceful close would wait for a peer that may be gone.
    if (this.#open.size === 0 && !this.usable) this.#session.destroy()
  }
}
