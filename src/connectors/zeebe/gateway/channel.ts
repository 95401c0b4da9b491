import { type Call, Connection, type Route } from './connection.ts'
import { CLOSED, GIVEN_UP } from './errors.ts'

/** Sends calls to one address, on a new connection whenever the last has gone or is going. */
export class Channel {
  readonly #connections = new Set<Connection>()
  readonly #watched = new WeakSet<AbortSignal>()
  #current: Connection | undefined
  #closed = false

  constructor(private readonly route: Route) {}

  start(call: Call): void {
    if (this.#closed) return call.done(CLOSED)
    if (call.signal?.aborted) return call.done(GIVEN_UP)
    if (call.signal) this.#watch(call.signal)
    if (!this.#current?.usable) this.#current = this.#connect()
    this.#current.start(call)
  }

  close(): void {
    this.#closed = true
    for (const connection of this.#connections) connection.destroy(CLOSED)
  }

  #connect(): Connection {
    const connection = new Connection(this.route, () => this.#connections.delete(connection))
    this.#connections.add(connection)
    return connection
  }

  /** One listener for each signal, because adding one for each call takes time in proportion to the calls in flight. */
  #watch(signal: AbortSignal): void {
    if (this.#watched.has(signal)) return
    this.#watched.add(signal)
    signal.addEventListener('abort', () => this.#connections.forEach((open) => open.cancel(signal)), { once: true })
  }
}
