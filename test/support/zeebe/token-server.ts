import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import http from 'node:http'
import https from 'node:https'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'

export interface TokenServerMock {
  readonly url: string
  /** The connector settings that use it. */
  readonly config: Record<string, string>
  /** The form of each request. */
  readonly requests: Record<string, string>[]
  /** Each takes over one request, in order. */
  readonly script: ((response: http.ServerResponse) => void)[]
  /** For the stand-in's option of that name: accepts the tokens that were issued and still hold. */
  authorize(this: void, header: string | undefined): boolean
  revokeAll(): void
  close(): void
}

/** An OAuth server on loopback that gives tokens for one secret. */
export async function startTokenServer(
  options: { lifetimeS?: number; tls?: https.ServerOptions } = {},
): Promise<TokenServerMock> {
  const { lifetimeS = 300, tls } = options
  const secret = `s&cret=${randomUUID()}`
  const expiries = new Map<string | undefined, number>()
  const requests: TokenServerMock['requests'] = []
  const script: TokenServerMock['script'] = []

  function answer(body: string, response: http.ServerResponse): void {
    const form = Object.fromEntries(new URLSearchParams(body))
    requests.push(form)
    if (script.length > 0) return script.shift()!(response)
    if (form.client_secret !== secret || form.grant_type !== 'client_credentials') {
      response.writeHead(401).end(JSON.stringify({ error: 'invalid_client', error_description: 'Bad credentials' }))
      return
    }
    const token = randomUUID()
    expiries.set(`Bearer ${token}`, Date.now() + lifetimeS * 1000)
    response.end(JSON.stringify({ access_token: token, token_type: 'Bearer', expires_in: lifetimeS }))
  }

  const server = tls ? https.createServer(tls) : http.createServer()
  server.on(
    'request',
    (request, response) =>
      void text(request).then(
        (body) => answer(body, response),
        () => {},
      ),
  )
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `${tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}/oauth/token`
  return {
    url,
    config: {
      'zeebe.client.cloud.authorization.server.url': url,
      'zeebe.client.cloud.clientId': 'millrace',
      'zeebe.client.cloud.clientSecret': secret,
    },
    requests,
    script,
    authorize: (header) => (expiries.get(header) ?? 0) > Date.now(),
    revokeAll: () => expiries.clear(),
    close: () => server.close().closeAllConnections(),
  }
}
