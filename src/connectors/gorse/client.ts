import http from 'node:http'
import https from 'node:https'
import { type TlsFiles, errorMessage } from '../../api/index.ts'

export interface Call {
  readonly method: string
  /** What follows `/api/`, already percent-encoded. */
  readonly path: string
  readonly body?: string
}

export interface Answer {
  readonly status: number
  readonly headers: http.IncomingHttpHeaders
  /** The start of the body. */
  readonly text: string
}

export interface NoAnswer {
  readonly reason: string
  readonly code?: string
  /** False only if the whole request cannot have arrived. */
  readonly sent: boolean
}

interface ClientOptions {
  readonly endpoint: string
  readonly apiKey?: string
  readonly timeoutMs: number
  readonly tls: TlsFiles
}

/** Below any server's or proxy's idle limit: a request on a connection that they are closing has no known outcome. */
const IDLE_MS = 1000
const MAX_ANSWER_LENGTH = 16_384

/** Calls Gorse over keep-alive connections. Follows no redirect, so the key goes to the endpoint alone. */
export class GorseClient {
  /** The URL that paths are appended to. */
  readonly base: string
  readonly #url: URL
  readonly #transport: typeof http | typeof https
  readonly #agent: http.Agent
  readonly #headers: http.OutgoingHttpHeaders
  readonly #timeoutMs: number

  constructor({ endpoint, apiKey, timeoutMs, tls }: ClientOptions) {
    this.#url = new URL(endpoint)
    this.#url.pathname = `/${[...this.#url.pathname.split('/').filter(Boolean), 'api'].join('/')}/`
    this.base = this.#url.origin + this.#url.pathname
    this.#transport = this.#url.protocol === 'https:' ? https : http
    this.#agent = new this.#transport.Agent({ keepAlive: true, timeout: IDLE_MS, ...tls })
    this.#headers = {
      'Content-Type': 'application/json',
      // Node writes a header's characters as single bytes, and Gorse compares them with UTF-8.
      ...(apiKey && { 'X-API-Key': Buffer.from(apiKey).toString('latin1') }),
    }
    this.#timeoutMs = timeoutMs
  }

  /** Rejects only when the signal aborts. */
  async send({ method, path, body }: Call, signal: AbortSignal): Promise<Answer | NoAnswer> {
    signal.throwIfAborted()
    const options = { method, path: this.#url.pathname + path, agent: this.#agent, headers: this.#headers }
    const request = this.#transport.request(this.#url, options)
    const giveUp = (): unknown => request.destroy(new Error(`no answer within ${this.#timeoutMs} ms`))
    const deadline = setTimeout(giveUp, this.#timeoutMs)
    signal.addEventListener('abort', giveUp)
    try {
      const outcome = await exchange(request, body === undefined ? undefined : Buffer.from(body))
      if ('sent' in outcome) signal.throwIfAborted()
      return outcome
    } finally {
      clearTimeout(deadline)
      signal.removeEventListener('abort', giveUp)
    }
  }

  close(): void {
    this.#agent.destroy()
  }
}

function exchange(request: http.ClientRequest, body: Buffer | undefined): Promise<Answer | NoAnswer> {
  return new Promise((resolve) => {
    let connected = false
    request.on('socket', (socket) => {
      if (request.reusedSocket) connected = true
      else socket.once(request.protocol === 'https:' ? 'secureConnect' : 'connect', () => (connected = true))
    })
    request.on('response', (response) => resolve(readAnswer(response)))
    request.on('error', (error: NodeJS.ErrnoException) => {
      const sent = connected && error.syscall !== 'write'
      resolve({ reason: errorMessage(error).trim(), code: error.code, sent })
    })
    request.end(body)
  })
}

/** The status says what became of the request, so a body that breaks off is still an answer. */
function readAnswer(response: http.IncomingMessage): Promise<Answer> {
  return new Promise((resolve) => {
    let text = ''
    response.setEncoding('utf8').on('data', (chunk: string) => {
      text += chunk
      if (text.length > MAX_ANSWER_LENGTH) response.destroy()
    })
    response.on('close', () => resolve({ status: response.statusCode!, headers: response.headers, text }))
  })
}
