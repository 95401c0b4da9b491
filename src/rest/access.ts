import { createHash, timingSafeEqual } from 'node:crypto'
import type { FastifyInstance, FastifyRequest } from 'fastify'
import { ConfigError } from '../api/index.ts'
import { RequestError } from '../cluster/errors.ts'
import type { WorkerSettings } from '../config/worker-settings.ts'

type Caller = NonNullable<FastifyRequest['caller']>

interface Credential {
  readonly digest: Buffer
  readonly caller: Caller
}

/** Once any user is configured, every route but the open ones needs credentials. */
export function guardAccess(app: FastifyInstance, settings: WorkerSettings): void {
  const credentials = credentialsOf(settings)
  requireKnownUsers(settings, credentials)
  app.decorateRequest('caller')
  if (credentials.length === 0) return

  app.addHook('onRequest', async (request, reply) => {
    if (request.routeOptions.config.open) return
    request.caller = identify(request.headers.authorization, credentials)
    if (!request.caller) {
      void reply.header('www-authenticate', 'Basic realm="Millrace", charset="UTF-8"')
      throw new RequestError(401, 'Send a user name and password, or a bearer token')
    }
    if (request.caller.readOnly && !isRead(request)) throw new RequestError(403, `${request.caller.name} may only read`)
  })
}

export function isRead({ method }: FastifyRequest): boolean {
  return method === 'GET' || method === 'HEAD' || method === 'OPTIONS'
}

/** A role under a mistyped name would leave the user it was meant for an admin. */
function requireKnownUsers(settings: WorkerSettings, credentials: readonly Credential[]): void {
  for (const { key, params } of settings['rest.auth.user.<name>.role']) {
    if (credentials.some(({ caller }) => caller.name === params.name)) continue
    throw new ConfigError(`${key} is set, but ${params.name} has no password or token`)
  }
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
