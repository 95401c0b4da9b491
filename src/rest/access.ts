import { createHash, timingSafeEqual } from 'node:crypto'
import type { FastifyInstance, FastifyRequest } from 'fastify'
import { RequestError } from '../cluster/errors.ts'
import { isLoopback } from '../config/listeners.ts'
import type { WorkerSettings } from '../config/worker-settings.ts'
import type { Services } from './services.ts'

type Caller = NonNullable<FastifyRequest['caller']>

interface Credential {
  readonly digest: Buffer
  readonly caller: Caller
}

/** Decides who may call what, and logs who changed what. */
export function guardAccess(app: FastifyInstance, { config, log }: Pick<Services, 'config' | 'log'>): void {
  const credentials = credentialsOf(config.settings)
  const origins = config.settings['access.control.allow.origin'] ?? []
  const loopbackOnly = credentials.length === 0 && config.listeners.every(({ host }) => isLoopback(host))
  app.decorateRequest('caller')

  app.addHook('onRequest', async (request, reply) => {
    // A web page can make a browser call a worker that only the browser's machine can reach.
    if (isForeignOrigin(request, origins))
      throw new RequestError(403, 'This origin is not in access.control.allow.origin')
    if (loopbackOnly && !isLoopback(request.hostname.toLowerCase().replace(/^\[|\]$/g, ''))) {
      throw new RequestError(403, 'Without credentials, a worker on loopback answers only to a loopback Host')
    }
    if (credentials.length === 0 || request.routeOptions.config.open) return
    request.caller = identify(request.headers.authorization, credentials)
    if (!request.caller) {
      void reply.header('www-authenticate', 'Basic realm="Millrace", charset="UTF-8"')
      throw new RequestError(401, 'Send a user name and password, or a bearer token')
    }
    if (request.caller.readOnly && !isRead(request)) throw new RequestError(403, `${request.caller.name} may only read`)
  })

  app.addHook('onResponse', async (request, reply) => {
    if (isRead(request) || request.routeOptions.config.harmless) return
    const location = reply.getHeader('location')
    const who = `${request.caller?.name ?? 'anonymous'} at ${request.ip}`
    log.info(`${request.method} ${request.url} by ${who}: ${reply.statusCode}${location ? ` ${String(location)}` : ''}`)
  })
}

function isRead({ method }: FastifyRequest): boolean {
  return method === 'GET' || method === 'HEAD' || method === 'OPTIONS'
}

function isForeignOrigin({ headers, host }: FastifyRequest, allowed: readonly string[]): boolean {
  const { origin } = headers
  if (origin === undefined || allowed.includes('*') || allowed.includes(origin)) return false
  return headers['sec-fetch-site'] !== 'same-origin' && origin.replace(/^https?:\/\//, '') !== host
}

function credentialsOf(settings: WorkerSettings): Credential[] {
  const callerOf = (name: string): Caller => ({
    name,
    readOnly: settings['rest.auth.user.<name>.role'].some(
      ({ params, value }) => params.name === name && value === 'read-only',
    ),
  })
  return [
    ...settings['rest.auth.user.<name>.password'].map(({ params, value }) => ({
      digest: digest(`basic ${params.name}:${value}`),
      caller: callerOf(params.name!),
    })),
    ...settings['rest.auth.user.<name>.token'].map(({ params, value }) => ({
      digest: digest(`bearer ${value}`),
      caller: callerOf(params.name!),
    })),
  ]
}

/** Compares digests of equal length with every credential, so the time taken gives nothing away. */
function identify(header: string | undefined, credentials: readonly Credential[]): Caller | undefined {
  const [, written = '', value = ''] = /^(basic|bearer) +(.+)$/i.exec(header ?? '') ?? []
  const scheme = written.toLowerCase()
  const offered = digest(`${scheme} ${scheme === 'basic' ? Buffer.from(value, 'base64').toString() : value}`)
  return credentials.filter((credential) => timingSafeEqual(credential.digest, offered))[0]?.caller
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest()
}
