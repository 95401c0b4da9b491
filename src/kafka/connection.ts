import net from 'node:net'
import tls from 'node:tls'
import { ConfigError, errorKind, errorMessage, RetriableError } from '../api/index.ts'
import { Code, HandshakeError } from './errors.ts'
import { createTransport } from './kafkajs.ts'
import type { Exchange, Transport, TransportLogger } from './kafkajs.ts'
import { ApiVersions } from './messages.ts'
import type { Api } from './messages.ts'
import type { ClientOptions } from './types.ts'
import { decode, encode } from './wire.ts'

const CONNECT_TIMEOUT_MS = 4000
const SASL_HANDSHAKE = 17
const SASL_AUTHENTICATE = 36
/** By Node's error code, the settings to blame. An alert is the broker refusing us. */
const TLS_REFUSALS: [RegExp, string][] = [
  [/ALERT_(.*CERT|UNKNOWN_CA|HANDSHAKE_FAILURE)/, 'ssl.keystore.location'],
  [/ALERT_PROTOCOL_VERSION/, 'ssl.enabled.protocols'],
  [/ALTNAME/, "the address against the broker's certificate"],
  [/CERT|UNABLE_TO_VERIFY/, 'ssl.truststore.location'],
]

/** One socket to a broker, which answers in order. Any failure ends it for good, and rejects all that is pending. */
export class Connection {
  readonly #address: string
  readonly #options: ClientOptions
  readonly #onClose: () => void
  readonly #pending = new Set<(error: Error) => void>()
  readonly #ready: Promise<Transport>
  #socket: net.Socket | undefined
  #versions: readonly { key: number; min: number; max: number }[] = []
  #stage: 'connecting' | 'securing' | 'greeting' | 'greeted' | 'working' = 'connecting'
  #failure: Error | undefined

  constructor(address: string, options: ClientOptions, onClose: () => void) {
    this.#address = address
    this.#options = options
    this.#onClose = onClose
    this.#ready = this.#open()
    this.#ready.catch((error: unknown) => this.#fail(error))
  }

  send<Q, R>(api: Api<Q, R>, request: Q, timeoutMs: number): Promise<R> {
    const call = exchange(api, request)
    return this.#within(timeoutMs, `no answer to ${api.name}`, async () => {
      const transport = await this.#ready
      this.#requireVersion(api)
      const response = await transport.send(call)
      this.#stage = 'working'
      return response
    })
  }

  close(reason: Error): void {
    if (this.#failure) return
    this.#failure = reason
    // With an error, so that kafkajs drops its timers and requests too.
    this.#socket?.destroy(reason)
    for (const reject of this.#pending) reject(reason)
    this.#onClose()
  }

  async #open(): Promise<Transport> {
    const { clientId, sasl, log } = this.#options
    const colon = this.#address.lastIndexOf(':')
    const host = this.#address.slice(0, colon).replace(/^\[|\]$/g, '')
    const port = Number(this.#address.slice(colon + 1))
    const transport = createTransport({
      host,
      port,
      clientId,
      sasl: sasl && { ...sasl, oauthBearerProvider: 'token' in sasl ? () => sasl.token() : undefined },
      logger: transportLogger((message) => log.debug(`Kafka at ${this.#address}: ${message}`)),
      connectionTimeout: 2 * CONNECT_TIMEOUT_MS,
      enforceRequestTimeout: false,
      socketFactory: ({ onConnect }) => (this.#socket = this.#dial(host, port, onConnect)),
    })
    this.#guard(transport)
    await this.#within(CONNECT_TIMEOUT_MS, 'no answer', async () => {
      await transport.connect()
      this.#stage = 'greeting'
      this.#versions = (await transport.send(exchange(ApiVersions, {}))).apis
      this.#stage = 'greeted'
    })
    transport.setVersions({ [SASL_HANDSHAKE]: { maxVersion: 1 }, [SASL_AUTHENTICATE]: { maxVersion: 1 } })
    transport.setSupportAuthenticationProtocol(true)
    await transport.authenticate()
    return transport
  }

  #dial(host: string, port: number, onConnect: () => void): net.Socket {
    const { ssl, meter } = this.#options
    const socket = ssl
      ? tls.connect({ host, port, servername: net.isIP(host) ? undefined : host, ...ssl }, onConnect)
      : net.connect({ host, port }, onConnect)
    socket.setNoDelay(true).setKeepAlive(true, 60_000)
    socket.prependOnceListener('connect', () => {
      if (ssl) this.#stage = 'securing'
      meter?.connections(1)
      socket.once('close', () => meter?.connections(-1))
    })
    socket.on('error', (error) => this.#fail(error))
    socket.on('end', () => this.#fail(new Error('it closed the connection')))
    return socket
  }

  /** kafkajs throws out of the socket's handler on garbage, and reports a lost connection as a refused login. */
  #guard(transport: Transport): void {
    const processData = transport.processData.bind(transport)
    transport.processData = (data) => {
      try {
        processData(data)
      } catch {
        this.#fail(new Error("its answer is not in Kafka's protocol"))
      }
    }
    const send = transport.send.bind(transport)
    transport.send = (call) => {
      const { apiKey } = call.request
      return apiKey === SASL_HANDSHAKE || apiKey === SASL_AUTHENTICATE ? send(this.#watchLogin(call)) : send(call)
    }
  }

  #watchLogin<T>({ request, response }: Exchange<T>): Exchange<T> {
    const mechanism = this.#options.sasl?.mechanism.toUpperCase()
    const parse = (decoded: T): T => {
      const answer = decoded as {
        errorCode: number
        errorMessage?: string
        enabledMechanisms?: string[]
        authBytes?: Buffer
      }
      // A refused token comes back as a challenge, with no error code.
      const challenge = mechanism === 'OAUTHBEARER' ? answer.authBytes?.toString('utf8', 4) : undefined

      if (!challenge && answer.errorCode !== Code.unsupportedMechanism && answer.errorCode !== Code.loginRefused) {
        return response.parse(decoded)
      }
      const offered = answer.enabledMechanisms?.join(', ') || 'no SASL mechanism'
      const reason = answer.errorMessage || challenge || `this listener offers ${offered}`
      const refusal = new HandshakeError(`Kafka at ${this.#address} refused the ${mechanism} login: ${reason}`)
      this.close(refusal)
      throw refusal
    }
    return { request, response: { ...response, parse } }
  }

  #requireVersion({ name, key, version }: Api<unknown, unknown>): void {
    if (this.#versions.some((api) => api.key === key && api.min <= version && version <= api.max)) return
    throw new ConfigError(
      `Kafka at ${this.#address} does not speak ${name} version ${version}. Millrace needs a broker of Kafka 3.0 or later.`,
    )
  }

  #within<T>(ms: number, complaint: string, work: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => this.#fail(new Error(`${complaint} in ${ms} ms`)), ms)
      const fail = (error: Error): void => {
        clearTimeout(timer)
        reject(error)
      }
      if (this.#failure) return fail(this.#failure)
      this.#pending.add(fail)
      work().then(
        (value) => {
          clearTimeout(timer)
          this.#pending.delete(fail)
          resolve(value)
        },
        (error: unknown) => this.#fail(error),
      )
    })
  }

  #fail(cause: unknown): void {
    if (errorKind(cause)) return this.close(cause as Error)
    const { code = '', reason = errorMessage(cause) } = cause as { code?: string; reason?: string }
    const advice = TLS_REFUSALS.find(([pattern]) => pattern.test(code))?.[1]
    if (advice)
      return this.close(new HandshakeError(`TLS with Kafka at ${this.#address} failed: ${reason}. Check ${advice}`))
    this.close(new RetriableError(`Cannot reach Kafka at ${this.#address}: ${reason}${this.#hint()}`))
  }

  /** A broker just hangs up on a client of the wrong security protocol, so how far we got is the only clue. */
  #hint(): string {
    const { ssl, sasl } = this.#options
    if (this.#stage === 'securing') return '. If this listener does not use TLS, change security.protocol'
    if (this.#stage === 'greeting' && !ssl) return '. If this listener uses TLS, set security.protocol'
    if (this.#stage === 'greeted' && !sasl) return '. If this listener uses SASL, set security.protocol'
    return ''
  }
}

function exchange<Q, R>(api: Api<Q, R>, request: Q): Exchange<R> {
  const body = encode(api.request, request)
  return {
    request: {
      apiKey: api.key,
      apiVersion: api.version,
      apiName: api.name,
      encode: () => body,
    },
    response: {
      decode(payload) {
        const response = decode(api.response, payload) as R & { throttleMs?: number; clientSideThrottleTime?: number }
        response.clientSideThrottleTime = response.throttleMs
        return response
      },
      parse: (response) => response,
    },
  }
}

/** Passes on messages only: kafkajs attaches whole answers to them, logins included. Its line per request is dropped. */
function transportLogger(write: (message: string) => void): TransportLogger {
  const logger = { debug: () => {}, info: write, warn: write, error: write, namespace: () => logger }
  return logger
}
