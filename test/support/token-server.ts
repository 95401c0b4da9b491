import { once } from 'node:events'
import http, { type RequestListener } from 'node:http'
import https from 'node:https'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import type { Identity } from './certificates.ts'
import { onCleanUp } from './cleanup.ts'

export interface TokenServer {
  readonly url: string
  /** The form body of each request. */
  readonly requests: string[]
  /** Statuses to answer with before it works again. */
  readonly faults: number[]
  lifetimeSeconds: number
}

/** An unsigned token, as a broker with no validator of its own accepts. */
export function unsignedToken(sub: string, lifetimeSeconds = 3600): string {
  const iat = Math.floor(Date.now() / 1000)
  const parts = [{ alg: 'none' }, { sub, iat, exp: iat + lifetimeSeconds }]
  return `${parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.')}.`
}

/** A stand-in OAuth server for the client-credentials grant, which knows one client. */
export async function startTokenServer(id: string, secret: string, tls?: Identity): Promise<TokenServer> {
  const state = { requests: [] as string[], faults: [] as number[], lifetimeSeconds: 3600 }
  const listener: RequestListener = (request, response) => {
    void text(request).then((body) => {
      state.requests.push(body)
      const isKnown = request.headers.authorization === `Basic ${btoa(`${id}:${secret}`)}`
      const status = state.faults.shift() ?? (isKnown ? 200 : 401)
      const granted = { access_token: unsignedToken(id, state.lifetimeSeconds), expires_in: state.lifetimeSeconds }
      const refused = { error: 'invalid_client', error_description: request.headers.authorization }
      response.writeHead(status).end(JSON.stringify(status === 200 ? granted : refused))
    })
  }
  const server = tls ? https.createServer(tls, listener) : http.createServer(listener)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onCleanUp(() => server.close())
  const { port } = server.address() as AddressInfo
  return Object.assign(state, { url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}/token` })
}
