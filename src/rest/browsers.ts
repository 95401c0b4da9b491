import type { FastifyInstance, FastifyRequest } from 'fastify'
import { RequestError } from '../cluster/errors.ts'
import { isLoopback } from '../config/listeners.ts'
import { type WorkerConfig, hasCredentials } from '../config/worker-config.ts'

const PREFLIGHT = { optionsSuccessStatus: 200, maxAge: 60, strictPreflight: false }

/** A web page can make a browser call a worker that only the browser's machine can reach, or with its saved password. */
export async function guardAgainstBrowsers(app: FastifyInstance, { settings, listeners }: WorkerConfig): Promise<void> {
  const origins = (settings['access.control.allow.origin'] ?? []).map((origin) =>
    origin.toLowerCase().replace(/\/$/, ''),
  )
  if (origins.length > 0) {
    const methods = settings['access.control.allow.methods'].map((method) => method.toUpperCase())
    await app.register(import('@fastify/cors'), {
      ...PREFLIGHT,
      origin: origins.includes('*') ? '*' : origins,
      methods,
    })
  }
  const checksHost = !hasCredentials(settings) && listeners.every(({ host }) => isLoopback(host))
  const ownName = settings['rest.advertised.host.name']?.toLowerCase()

  app.addHook('onRequest', async (request) => {
    if (isForeignOrigin(request, origins))
      throw new RequestError(403, 'This origin is not in access.control.allow.origin')
    // A page whose own name has been pointed at loopback is of the same origin, so only its Host gives it away.
    const host = request.hostname.toLowerCase().replace(/^\[|\]$/g, '')
    if (checksHost && !isLoopback(host) && host !== ownName) {
      throw new RequestError(
        403,
        'Without credentials, a worker on loopback answers only if Host is a loopback address or rest.advertised.host.name',
      )
    }
  })
}

function isForeignOrigin({ headers, host }: FastifyRequest, allowed: readonly string[]): boolean {
  const { origin } = headers
  if (origin === undefined || allowed.includes('*') || allowed.includes(origin)) return false
  return headers['sec-fetch-site'] !== 'same-origin' && origin.replace(/^https?:\/\//, '') !== host
}
