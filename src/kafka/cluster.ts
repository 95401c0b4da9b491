import { setMaxListeners } from 'node:events'
import { backoffMs, errorMessage, pause, RetriableError } from '../api/index.ts'
import { abortable } from './async.ts'
import { Connection } from './connection.ts'
import { closedError, isRetriable } from './errors.ts'
import { Metadata } from './messages.ts'
import type { Api } from './messages.ts'
import { Stalls } from './stalls.ts'
import type { ClientOptions } from './types.ts'

/** A socket answers in order, so requests that may wait long get one of their own. */
type Lane = 'control' | 'data' | 'join'

export interface SendOptions {
  lane?: Lane
  timeoutMs?: number
}

export interface TopicInfo {
  /** A broker's error code. */
  error: number
  id: string
  internal: boolean
  /** By partition; the address is missing while there is no leader. */
  leaders: { address: string | undefined; epoch: number }[]
}

interface ClusterInfo {
  clusterId: string
  controller: string | undefined
  topics: Map<string, TopicInfo>
}

const LOOKUP_TIMEOUT_MS = 5000

export function addressOf({ host, port }: { host: string; port: number }): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`
}

export function retryDelayMs(failures: number): number {
  return backoffMs(failures, 10, 1000)
}

/** One client's connections to the brokers, opened on first use. */
export class Cluster {
  readonly options: ClientOptions
  readonly stalls: Stalls
  readonly requestTimeoutMs: number
  readonly #closing = new AbortController()
  readonly closed: AbortSignal = this.#closing.signal
  readonly #lanes: Record<Lane, Map<string, Connection>> = { control: new Map(), data: new Map(), join: new Map() }
  #brokers: string[] = []
  /** The broker that answers questions which any broker can. */
  #contact: string | undefined
  #failedContact = ''

  constructor(options: ClientOptions) {
    this.options = options
    this.stalls = new Stalls(options)
    this.requestTimeoutMs = options.requestTimeoutMs ?? 30_000
    setMaxListeners(0, this.closed)
  }

  async send<Q, R>(address: string, api: Api<Q, R>, request: NoInfer<Q>, options: SendOptions = {}): Promise<R> {
    this.closed.throwIfAborted()
    const lane = this.#lanes[options.lane ?? 'control']
    let connection = lane.get(address)
    if (!connection) {
      connection = new Connection(address, this.options, () => lane.delete(address))
      lane.set(address, connection)
    }
    return connection.send(api, request, options.timeoutMs ?? this.requestTimeoutMs)
  }

  /** Asks any broker, and another one next time if this one fails. */
  async ask<Q, R>(api: Api<Q, R>, request: NoInfer<Q>): Promise<R> {
    const address = (this.#contact ??= this.#nextContact())
    try {
      return await this.send(address, api, request, { timeoutMs: Math.min(LOOKUP_TIMEOUT_MS, this.requestTimeoutMs) })
    } catch (error) {
      if (this.#contact === address) [this.#contact, this.#failedContact] = [undefined, address]
      throw error
    }
  }

  #nextContact(): string {
    const candidates = [...new Set([...this.#brokers, ...this.options.brokers])]
    return candidates[(candidates.indexOf(this.#failedContact) + 1) % candidates.length]!
  }

  /** Null stands for all topics. */
  async describe(names: readonly string[] | null, autoCreate = false): Promise<ClusterInfo> {
    const answer = await this.ask(Metadata, { topics: names && names.map((name) => ({ name })), autoCreate })
    const addresses = new Map(answer.brokers.map((broker) => [broker.id, addressOf(broker)]))
    if (addresses.size === 0) throw new RetriableError('Kafka lists no live broker')
    this.#setBrokers([...addresses.values()])
    const topics = new Map<string, TopicInfo>()
    for (const { name, error, id, internal, partitions } of answer.topics) {
      const leaders: TopicInfo['leaders'] = []
      for (const { partition, leader, leaderEpoch } of partitions)
        leaders[partition] = { address: addresses.get(leader), epoch: leaderEpoch }
      topics.set(name, { error, id, internal, leaders })
    }
    return { clusterId: answer.clusterId, controller: addresses.get(answer.controller), topics }
  }

  /** A broker that the cluster has given up on may be frozen, so nothing goes on waiting for it. */
  #setBrokers(brokers: string[]): void {
    for (const gone of this.#brokers.filter((address) => !brokers.includes(address))) {
      const reason = new RetriableError(`The Kafka broker at ${gone} has left the cluster`)
      for (const lane of Object.values(this.#lanes)) lane.get(gone)?.close(reason)
    }
    this.#brokers = brokers
  }

  /** Closes a lane's sockets, which is the only way to take back a request. */
  cut(lane: Lane, address?: string): void {
    for (const [to, connection] of this.#lanes[lane]) {
      if (to === (address ?? to)) connection.close(new RetriableError(`A request to Kafka at ${to} was withdrawn`))
    }
  }

  /** Repeats an attempt for as long as it fails in a retriable way. The signal must abort when the client closes. */
  async retry<T>(attempt: () => Promise<T>, signal: AbortSignal = this.closed): Promise<T> {
    try {
      for (let failures = 1; ; failures++) {
        signal.throwIfAborted()
        const triedAt = performance.now()
        try {
          return await abortable(attempt(), signal)
        } catch (error) {
          if (signal.aborted || !isRetriable(error)) throw error
          this.stalls.failed(attempt, errorMessage(error), triedAt)
          await pause(retryDelayMs(failures), signal)
        }
      }
    } finally {
      this.stalls.clear(attempt)
    }
  }

  /** Like `retry`, but gives up with the last failure after a while. */
  async retryFor<T>(ms: number, attempt: () => Promise<T>): Promise<T> {
    const deadline = new AbortController()
    let last: unknown
    const silence = `Kafka at ${this.options.brokers.join(', ')} did not answer in ${ms} ms`
    const timer = setTimeout(() => deadline.abort(last ?? new RetriableError(silence)), ms)
    try {
      for (let failures = 1; ; failures++) {
        try {
          return await abortable(attempt(), deadline.signal)
        } catch (error) {
          if (!isRetriable(error)) throw error
          last = error
          await pause(backoffMs(failures, 4, 250), this.closed)
          deadline.signal.throwIfAborted()
        }
      }
    } finally {
      clearTimeout(timer)
    }
  }

  close(): void {
    const reason = closedError()
    this.#closing.abort(reason)
    for (const lane of Object.values(this.#lanes)) for (const connection of lane.values()) connection.close(reason)
  }
}
