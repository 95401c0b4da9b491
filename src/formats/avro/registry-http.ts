import http, { type IncomingMessage } from 'node:http'
import https from 'node:https'
import { unescape } from 'node:querystring'
import { ConfigError, RecordError, RetriableError, type TlsFiles, errorMessage } from '../../api/index.ts'
import type { AvroSettings } from './settings.ts'

const MEDIA_TYPE = 'application/vnd.schemaregistry.v1+json'
const MAX_ANSWER_BYTES = 16 * 2 ** 20
const READ_ONLY_MODE = 42205

export type Answer = Record<string, unknown>

interface RegistryRequest {
  /** Completes "The Schema Registry could not …". */
  readonly what: string
  readonly path: string
  /** Makes it a POST. */
  readonly body?: object
  /** The member that a true answer has. */
  readonly expect: 'id' | 'schema'
  /** What to do if the registry refuses. */
  readonly advice: string
}

/** Sends requests to a Schema Registry, and decides what each failure means for the record. */
export class RegistryHttp {
  private readonly urls: URL[]
  private readonly closing = new AbortController()

  constructor(
    private readonly settings: AvroSettings,
    private readonly tls: TlsFiles,
    private readonly prefix: string,
  ) {
    this.urls = settings['schema.registry.url'].map((url) => new URL(url))
  }

  /** Tries each address once, starting with the one that last answered. */
  async send(request: RegistryRequest): Promise<Answer> {
    const failures: string[] = []
    for (const url of this.urls.slice()) {
      try {
        return await this.sendTo(url, request)
      } catch (error) {
        if (error instanceof RecordError || error instanceof ConfigError) throw error
        failures.push(`${url.origin}: ${errorMessage(error)}`)
        this.urls.push(...this.urls.splice(this.urls.indexOf(url), 1))
      }
    }
    throw new RetriableError(`The Schema Registry could not ${request.what} (${failures.join('; ')})`)
  }

  close(): void {
    this.closing.abort()
  }

  private async sendTo(url: URL, request: RegistryRequest): Promise<Answer> {
    const { status, answer } = await this.exchange(url, request)
    if (status === 200 && answer[request.expect] !== undefined) return answer
    const where = `The Schema Registry at ${url.origin}`
    if (status === 401 || status === 403) {
      throw new ConfigError(
        `${where} answered ${status} when asked to ${request.what}. Check ${this.prefix}basic.auth.user.info`,
      )
    }
    const code = answer.error_code
    // Only the registry's own verdict on a schema refuses a record. A bare 404 may come from a proxy in an outage.
    const verdict = typeof code === 'number' && (status === 409 || ([404, 422].includes(status) && code > 999))
    const words = typeof answer.message === 'string' ? `: ${answer.message.slice(0, 500)}` : ''
    if (verdict && code !== READ_ONLY_MODE)
      throw new RecordError(`${where} could not ${request.what}${words}. ${request.advice}`)
    const doubt = status < 500 && status !== 429 && code !== READ_ONLY_MODE
    throw new Error(`status ${status}${words}${doubt ? `; is ${this.prefix}schema.registry.url right?` : ''}`)
  }

  private async exchange(url: URL, { path, body }: RegistryRequest): Promise<{ status: number; answer: Answer }> {
    const timeoutMs = this.settings['http.read.timeout.ms']
    const headers = { accept: `${MEDIA_TYPE}, application/json;q=0.9`, ...(body && { 'content-type': MEDIA_TYPE }) }
    // Requests are rare, so no connection is kept. The path is set apart, or a subject such as `..` would be resolved.
    const request = (url.protocol === 'https:' ? https : http).request(url.origin, {
      ...this.tls,
      method: body ? 'POST' : 'GET',
      path: url.pathname.replace(/\/$/, '') + path,
      headers,
      auth: this.userInfo(url),
      agent: false,
      signal: this.closing.signal,
    })
    let timer: NodeJS.Timeout | undefined
    try {
      return await new Promise((resolve, reject) => {
        timer = setTimeout(() => reject(new Error(`no answer within ${timeoutMs} ms`)), timeoutMs)
        request.on('error', reject).on('response', (response) => {
          readAnswer(response).then((answer) => resolve({ status: response.statusCode!, answer }), reject)
        })
        request.end(body && JSON.stringify(body))
      })
    } finally {
      clearTimeout(timer)
      request.destroy()
    }
  }

  private userInfo({ username, password }: URL): string | undefined {
    const inUrl = username === '' ? undefined : `${unescape(username)}:${unescape(password)}`
    const configured = this.settings['basic.auth.user.info']
    return this.settings['basic.auth.credentials.source'] === 'URL' ? (inUrl ?? configured) : (configured ?? inUrl)
  }
}

async function readAnswer(response: IncomingMessage): Promise<Answer> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > MAX_ANSWER_BYTES) throw new Error(`the answer is over ${MAX_ANSWER_BYTES} bytes`)
    chunks.push(chunk)
  }
  try {
    return (JSON.parse(Buffer.concat(chunks).toString()) as Answer | null) ?? {}
  } catch {
    return {}
  }
}
