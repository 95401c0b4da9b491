import { createRequire } from 'node:module'
import type { Socket } from 'node:net'

/* The parts of kafkajs that we use. They are not its public API, which is why its version is pinned. */

export interface Encoder {
  readonly buffer: Buffer
  writeInt8(value: number): Encoder
  writeInt16(value: number): Encoder
  writeInt32(value: number): Encoder
  writeUVarInt(value: number): Encoder
  writeString(value: string | null): Encoder
  writeBytes(value: Buffer | null): Encoder
  writeBuffer(value: Buffer): Encoder
}

export interface Exchange<T> {
  request: { apiKey: number; apiVersion: number; apiName: string; encode(): Encoder }
  response: { decode(payload: Buffer): T; parse(decoded: T): T }
}

type LogFunction = (message: string) => void

export interface TransportLogger extends Record<'debug' | 'info' | 'warn' | 'error', LogFunction> {
  namespace(): TransportLogger
}

/** One socket: framing, SASL, re-authentication and quota throttling. */
export interface Transport {
  requestQueue: { pending: unknown[]; scheduleCheckPendingRequests(): void }
  sessionLifetime: { toNumber(): number }
  connect(): Promise<unknown>
  authenticate(): Promise<void>
  send<T>(exchange: Exchange<T>): Promise<T>
  processData(data: Buffer): void
  setVersions(versions: Record<number, { maxVersion: number }>): void
  setSupportAuthenticationProtocol(supported: boolean): void
}

interface TransportOptions {
  host: string
  port: number
  clientId: string
  sasl: object | undefined
  logger: TransportLogger
  connectionTimeout: number
  enforceRequestTimeout: false
  socketFactory(options: { onConnect(this: void): void }): Socket
}

const REAUTHENTICATION_MARGIN = 0.15

const require = createRequire(import.meta.url)

export const Encoder = require('kafkajs/src/protocol/encoder') as new () => Encoder

export const { errorCodes } = require('kafkajs/src/protocol/error') as {
  errorCodes: { type: string; code: number; retriable: boolean; message: string }[]
}

const KafkajsConnection = require('kafkajs/src/network/connection') as new (options: TransportOptions) => Transport

export function createTransport(options: TransportOptions): Transport {
  const transport = new KafkajsConnection(options)
  const queue = transport.requestQueue
  const schedule = queue.scheduleCheckPendingRequests.bind(queue)
  // Left alone, an idle connection spins a timer.
  queue.scheduleCheckPendingRequests = () => {
    if (queue.pending.length > 0) schedule()
  }
  // Its fixed margin of ten seconds would log in again before every request of a shorter session, which brokers refuse.
  return Object.defineProperty(transport, 'reauthenticationThreshold', {
    get: () => Math.floor(transport.sessionLifetime.toNumber() * REAUTHENTICATION_MARGIN),
  })
}
