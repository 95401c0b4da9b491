import { once } from 'node:events'
import http, { type IncomingMessage } from 'node:http'
import https from 'node:https'
import { json } from 'node:stream/consumers'
import type { ConnectionOptions } from 'node:tls'
import { ConfigError, RetriableError, errorMessage } from '../../api/index.ts'

/** The part of a token's life for which it is reused, as with Java's sasl.login.refresh.window.factor. */
const REUSE = 0.8

interface TokenEndpoint {
  readonly url: URL
  /** `id:secret` */
  readonly auth: string
  readonly scope?: string
  readonly timeoutMs: number
  readonly tls: ConnectionOptions
}

interface Answer {
  access_token?: unknown
  expires_in?: unknown
  error?: unknown
}

/** OAuth's client-credentials grant. Connections share one request and its token. */
export function clientCredentials(endpoint: TokenEndpoint): () => Promise<string> {
  let token: Promise<string> | undefined
  let renewAt = 0
  async function renew(): Promise<string> {
    const asked = Date.now()
    let lifeMs = 0
    renewAt = Infinity
    try {
      const { value, seconds } = await requestToken(endpoint)
      lifeMs = seconds * 1000
      return value
    } finally {
      renewAt = asked + lifeMs * REUSE
    }
  }
  return () => (token && Date.now() < renewAt ? token : (token = renew()))
}

async function requestToken(endpoint: TokenEndpoint): Promise<{ value: string; seconds: number }> {
  const name = `The token endpoint ${endpoint.url.origin}${endpoint.url.pathname}`
  const { status, answer } = await post(endpoint).catch((error: unknown) => {
    throw new RetriableError(`${name} did not answer: ${errorMessage(error)}`)
  })
  if (status === 200 && typeof answer?.access_token === 'string') {
    return { value: answer.access_token, seconds: Number(answer.expires_in) || 0 }
  }
  // Only the standard error code is repeated: the rest of an answer may echo the credentials.
  const code = /^(?:invalid|unauthorized|unsupported)_[a-z_]+$/.exec(JSON.stringify(answer?.error ?? '').slice(1, -1))
  const message = `${name} answered ${status}${code ? ` (${code[0]})` : ''} and gave no token`
  throw status === 400 || status === 401 ? new ConfigError(message) : new RetriableError(message)
}

async function post({
  url,
  auth,
  scope,
  timeoutMs,
  tls,
}: TokenEndpoint): Promise<{ status?: number; answer?: Answer }> {
  const request = (url.protocol === 'https:' ? https : http).request(url, {
    ...tls,
    method: 'POST',
    auth,
    agent: false,
    headers: { accept: 'application/json', 'content-type': 'application/x-www-form-urlencoded' },
    signal: AbortSignal.timeout(timeoutMs),
  })
  request.end(new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) }).toString())
  const [response] = (await once(request, 'response')) as [IncomingMessage]
  // From here on, a failure shows as a body that cannot be read.
  request.on('error', () => {})
  return { status: response.statusCode, answer: (await json(response).catch(() => undefined)) as Answer | undefined }
}
