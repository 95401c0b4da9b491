import { once } from 'node:events'
import { type RequestListener, type Server, createServer } from 'node:http'
import { createServer as createSecureServer } from 'node:https'
import type { AddressInfo } from 'node:net'
import { ConfigError, errorMessage } from '../api/index.ts'
import { serverTls } from '../config/clients/index.ts'
import { type Listener, hostAndPort } from '../config/listeners.ts'
import type { Config } from '../config/settings.ts'
import { finishesWithin } from '../runtime/waiting.ts'

export interface Listening extends Listener {
  readonly url: string
  close(): Promise<void>
}

/** Longer than load balancers keep an idle connection, so that they never reuse one that is closing. */
const KEEP_ALIVE_MS = 72_000
const CLOSE_PATIENCE_MS = 2000

export async function listen(listener: Listener, config: Config, handler: RequestListener): Promise<Listening> {
  const { secure, host } = listener
  const server = secure
    ? createSecureServer(await serverTls(config, 'listeners.https.'), handler)
    : createServer(handler)
  server.keepAliveTimeout = KEEP_ALIVE_MS
  try {
    await once(server.listen(listener.port, host || undefined), 'listening')
  } catch (error) {
    const reason = (error as NodeJS.ErrnoException).code === 'EADDRINUSE' ? 'the port is taken' : errorMessage(error)
    throw new ConfigError(`Cannot listen on ${hostAndPort(host, listener.port)}: ${reason}. Change listeners`)
  }
  const { port } = server.address() as AddressInfo
  const url = `${secure ? 'https' : 'http'}://${hostAndPort(host || 'localhost', port)}`
  return { ...listener, port, url, close: () => close(server) }
}

async function close(server: Server): Promise<void> {
  const closed = once(server.close(), 'close')
  const sweep = setInterval(() => server.closeIdleConnections(), 20)
  await finishesWithin(closed, CLOSE_PATIENCE_MS)
  clearInterval(sweep)
  server.closeAllConnections()
}
