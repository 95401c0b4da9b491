import { TLSSocket } from 'node:tls'
import type { FastifyInstance, FastifyRequest } from 'fastify'
import type { Logger } from '../api/index.ts'
import { isRead } from './access.ts'

interface Peer {
  readonly address: string
  readonly certificate?: string
}

/** Logs who asked for each change, and the answer. Bodies are never logged. */
export function logChanges(app: FastifyInstance, log: Logger): void {
  // A caller may hang up before the answer. The change is still made, but the socket no longer says who it was.
  const peers = new WeakMap<FastifyRequest, Peer>()
  app.addHook('onRequest', async (request) => {
    if (!isRead(request) && !request.routeOptions.config.harmless) peers.set(request, peerOf(request))
  })
  app.addHook('onSend', async (request, reply) => {
    const peer = peers.get(request)
    if (!peer) return
    const who = `${request.caller?.name ?? peer.certificate ?? 'anonymous'} at ${peer.address}`
    const outcome = [reply.statusCode, reply.getHeader('location')].filter(Boolean).join(' ')
    log.info(`${request.method} ${request.url} by ${who}: ${outcome}`)
  })
}

function peerOf({ ip, socket }: FastifyRequest): Peer {
  const trusted = socket instanceof TLSSocket && socket.authorized
  return {
    address: ip,
    certificate: trusted ? socket.getPeerX509Certificate()?.subject?.replaceAll('\n', ',') : undefined,
  }
}
