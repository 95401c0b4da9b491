import { type Logger, backoffMs, pause } from '../../../api/index.ts'
import { CLOSED, type Failure, GIVEN_UP } from './errors.ts'
import type { TokenServer } from './token-server.ts'

type Done = (failure?: Failure) => void
type Attempt = (authorization: string, done: Done) => void

interface Token {
  readonly authorization: string
  readonly renewAt: number
  readonly expiresAt: number
}

/** Keeps a gateway that refuses every token from turning each call into a token request. */
const MIN_REQUEST_GAP_MS = 500

/** One client's access token, kept in memory and renewed early, one request at a time. */
export class Tokens {
  readonly #closed = new AbortController()
  /** The calls that wait for a token, by the signal that can end their wait. */
  readonly #waiting = new Map<AbortSignal | undefined, Done[]>()
  #token: Token | undefined
  #renewal: AbortController | undefined
  #notBefore = 0
  #failures = 0
  #lastFailure: Failure | undefined

  constructor(
    private readonly server: TokenServer,
    private readonly log: Logger,
  ) {}

  /** Makes the attempt with a token, and once more with a new one if the gateway refuses that. */
  authorize(attempt: Attempt, signal: AbortSignal | undefined, done: Done, mayRepeat = true): void {
    const withToken = (token: Token): void =>
      attempt(token.authorization, (failure) => {
        if (failure?.code !== 'UNAUTHENTICATED') return done(failure)
        if (this.#token === token) this.#token = undefined
        if (mayRepeat) this.authorize(attempt, signal, done, false)
        else done({ ...failure, details: failure.details.replaceAll(token.authorization.slice(7), '[hidden]') })
      })
    const token = this.#token
    const now = performance.now()
    if (token && now < token.expiresAt) {
      if (now >= token.renewAt && now >= this.#notBefore) void this.#renew()
      withToken(token)
    } else if (this.#lastFailure && now < this.#notBefore) {
      done(this.#lastFailure)
    } else {
      void this.#renew()
      this.#wait(signal, (failure) => (failure ? done(failure) : withToken(this.#token!)))
    }
  }

  close(): void {
    this.#closed.abort()
    this.server.close()
    this.#releaseAll(CLOSED)
  }

  #wait(signal: AbortSignal | undefined, done: Done): void {
    if (signal?.aborted || this.#closed.signal.aborted) return done(GIVEN_UP)
    if (!this.#waiting.has(signal)) {
      this.#waiting.set(signal, [])
      signal?.addEventListener('abort', () => this.#release(signal, GIVEN_UP), { signal: this.#renewal!.signal })
    }
    this.#waiting.get(signal)!.push(done)
  }

  async #renew(): Promise<void> {
    if (this.#renewal) return
    const renewal = (this.#renewal = new AbortController())
    await pause(Math.max(0, this.#notBefore - performance.now()), this.#closed.signal)
    if (!this.#closed.signal.aborted) await this.#request()
    renewal.abort()
    this.#renewal = undefined
    this.#releaseAll(this.#lastFailure)
  }

  async #request(): Promise<void> {
    const askedAt = performance.now()
    const answer = await this.server.request()
    if ('code' in answer) {
      this.#lastFailure = answer
      this.#notBefore = performance.now() + backoffMs(++this.#failures, 500, 30_000)
      if (this.#waiting.size === 0 && !this.#closed.signal.aborted) this.log.warn(`Will try again: ${answer.details}`)
      return
    }
    this.#lastFailure = undefined
    this.#failures = 0
    this.#notBefore = performance.now() + MIN_REQUEST_GAP_MS
    this.#token = {
      authorization: `Bearer ${answer.accessToken}`,
      renewAt: askedAt + answer.lifetimeMs * 0.7,
      expiresAt: askedAt + answer.lifetimeMs * 0.95,
    }
  }

  #releaseAll(failure: Failure | undefined): void {
    for (const signal of Array.from(this.#waiting.keys())) this.#release(signal, failure)
  }

  #release(signal: AbortSignal | undefined, failure: Failure | undefined): void {
    const waiting = this.#waiting.get(signal) ?? []
    this.#waiting.delete(signal)
    for (const done of waiting) done(failure)
  }
}
