import http from 'node:http'
import https from 'node:https'
import { createRequire } from 'node:module'
import { rootCertificates } from 'node:tls'
import { type TlsFiles, errorMessage } from '../../../api/index.ts'
import type { Failure } from './errors.ts'

interface OAuthClient {
  readonly url: URL
  readonly clientId: string
  readonly clientSecret: string
  readonly audience: string
  readonly scope: string | undefined
  readonly timeoutMs: number
  readonly tls: TlsFiles
}

interface Grant {
  readonly accessToken: string
  readonly lifetimeMs: number
}

export interface TokenServer {
  /** One client-credentials request. It never rejects. */
  request(): Promise<Grant | Failure>
  close(): void
}

interface Answer {
  readonly statusCode: number
  readonly body: string
}

/** The SDK's instance of `got`. */
interface HttpClient {
  extend(options: object): HttpClient
}

/** The SDK's OAuthProvider, with the private members that its pinned version has. */
interface Provider {
  getHeaders(audience: 'ZEEBE'): Promise<unknown>
  rest: Promise<HttpClient>
  hashSecret(): string
  sendToMemoryCache(): void
}

interface ProviderClass {
  new (options: { config: object }): Provider
  instances: Provider[]
}

const DEFAULT_LIFETIME_S = 300
const ignore = (): void => {}

/** Gets tokens through the SDK, with its caches, retries and logging turned off: `Tokens` decides when to ask. */
export function openTokenServer(client: OAuthClient): TokenServer {
  const { ca, cert, key } = client.tls
  const agents = {
    http: new http.Agent(),
    https: new https.Agent({ ca: ca && [...rootCertificates, ca], cert, key }),
  }
  let answer: Answer | undefined
  const provider = createProvider(client)
  provider.rest = provider.rest.then((rest) =>
    rest.extend({
      agent: agents,
      retry: { limit: 0 },
      // A redirect would carry the secret elsewhere.
      followRedirect: false,
      timeout: { request: client.timeoutMs },
      hooks: { afterResponse: [(response: Answer) => (answer = response)] },
    }),
  )
  return {
    async request() {
      answer = undefined
      const error = await provider.getHeaders('ZEEBE').then(ignore, (cause: unknown) => cause)
      return answer ? readAnswer(answer, client) : unreachable(error, client)
    },
    close() {
      agents.http.destroy()
      agents.https.destroy()
    },
  }
}

function createProvider(client: OAuthClient): Provider {
  const OAuthProvider = loadProvider()
  const provider = new OAuthProvider({
    config: {
      CAMUNDA_OAUTH_URL: client.url.href,
      ZEEBE_CLIENT_ID: client.clientId,
      ZEEBE_CLIENT_SECRET: client.clientSecret,
      // The SDK puts these two into the form as they are.
      CAMUNDA_ZEEBE_OAUTH_AUDIENCE: encodeURIComponent(client.audience),
      CAMUNDA_TOKEN_SCOPE: client.scope && encodeURIComponent(client.scope),
      CAMUNDA_TOKEN_DISK_CACHE_DISABLE: true,
      CAMUNDA_OAUTH_FAIL_ON_ERROR: true,
      logger: { error: ignore, warn: ignore, info: ignore, debug: ignore, trace: ignore },
    },
  })
  // The SDK would keep every provider for good, block on PBKDF2 to name a file, and refuse a token that is no JWT.
  OAuthProvider.instances.pop()
  provider.hashSecret = () => ''
  provider.sendToMemoryCache = ignore
  return provider
}

/** The SDK fills every unset option from the variables that it sees when it loads, so it is shown none. */
function loadProvider(): ProviderClass {
  const ambient = Object.entries(process.env).filter(([name]) => /^(?:CAMUNDA|ZEEBE)_/.test(name))
  for (const [name] of ambient) delete process.env[name]
  try {
    const sdk = createRequire(import.meta.url)('@camunda8/sdk/dist/oauth/lib/OAuthProvider.js') as object
    return (sdk as { OAuthProvider: ProviderClass }).OAuthProvider
  } finally {
    Object.assign(process.env, Object.fromEntries(ambient))
  }
}

function readAnswer({ statusCode, body }: Answer, client: OAuthClient): Grant | Failure {
  const { access_token: accessToken, expires_in: seconds, error, error_description: description } = parseBody(body)
  if (statusCode === 200 && typeof accessToken === 'string' && /^[!-~]+$/.test(accessToken)) {
    return { accessToken, lifetimeMs: (Number(seconds) > 0 ? Number(seconds) : DEFAULT_LIFETIME_S) * 1000 }
  }
  const words = [error, description].filter((part) => typeof part === 'string').join(', ')
  const passing = statusCode >= 500 || statusCode === 408 || statusCode === 429
  return failure(passing, `answered HTTP ${statusCode} without a token${words && `: ${words}`}`, client)
}

function parseBody(body: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(body) as object) }
  } catch {
    return {}
  }
}

function unreachable(error: unknown, client: OAuthClient): Failure {
  return failure(true, `did not answer: ${errorMessage(error)}`, client)
}

function failure(passing: boolean, what: string, { url, clientSecret }: OAuthClient): Failure {
  const safe = what.replaceAll(clientSecret, '[hidden]').replaceAll(encodeURIComponent(clientSecret), '[hidden]')
  return {
    code: passing ? 'UNAVAILABLE' : 'UNAUTHENTICATED',
    details: `the token server ${url.origin}${url.pathname} ${safe.slice(0, 500)}`,
  }
}
