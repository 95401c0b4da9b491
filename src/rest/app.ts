import { STATUS_CODES } from 'node:http'
import { Ajv } from 'ajv'
import Fastify, {
  type FastifyError,
  type FastifyInstance,
  type FastifyReply,
  type FastifySchemaCompiler,
} from 'fastify'
import { type Value, errorKind, errorMessage, stringifyJson } from '../api/index.ts'
import { RequestError } from '../cluster/errors.ts'
import { guardAccess } from './access.ts'
import { MAX_BODY_BYTES, parseBodies } from './body.ts'
import { addRoutes } from './routes/index.ts'
import type { Services } from './services.ts'

const STATUS_OF_KIND = { config: 400, record: 400, retriable: 503, 'outcome-unknown': 503 }

/** The REST API, not yet listening. */
export async function buildApp(services: Services): Promise<FastifyInstance> {
  const { settings } = services.config
  const app = Fastify({
    bodyLimit: MAX_BODY_BYTES,
    routerOptions: { ignoreTrailingSlash: true, ignoreDuplicateSlashes: true, maxParamLength: 16_384 },
    frameworkErrors: (error, _, reply) => void fail(reply as FastifyReply, 400, error.message),
  })
  app.setValidatorCompiler(lazyValidator())
  app.setSerializerCompiler(() => serialize)
  const origin = settings['access.control.allow.origin']
  if (origin) {
    const methods = settings['access.control.allow.methods']
    await app.register(import('@fastify/cors'), { origin: origin.includes('*') ? '*' : origin, methods })
  }
  parseBodies(app)
  guardAccess(app, services)
  app.addHook('onRequest', async (request) => {
    if (!services.cluster.loaded && !request.routeOptions.config.open)
      throw new RequestError(503, 'The worker is still starting')
  })
  app.setNotFoundHandler((request, reply) => {
    const url = request.url.split('?')[0]!
    const allowed = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'].filter((method) => app.findRoute({ method, url }))
    const code = allowed.length > 0 ? 405 : 404
    return fail(
      code === 405 ? reply.header('allow', allowed.join(', ')) : reply,
      code,
      `HTTP ${code} ${STATUS_CODES[code]}`,
    )
  })
  app.setErrorHandler((error: FastifyError, request, reply) => {
    const kind = errorKind(error)
    const code = error.statusCode ?? (kind ? STATUS_OF_KIND[kind] : 500)
    if (code === 500) services.log.error(`${request.method} ${request.url} failed: ${error.stack}`)
    return fail(
      reply,
      code,
      code === 413 ? `The request body is larger than ${MAX_BODY_BYTES} bytes` : errorMessage(error),
    )
  })
  addRoutes(app, services)
  await app.ready()
  return app
}

function fail(reply: FastifyReply, code: number, message: string): FastifyReply {
  return reply.code(code).send({ error_code: code, message })
}

/** Answers keep their digits, and all of their members. */
function serialize(data: unknown): string {
  return stringifyJson(data as Value)
}

/** Compiles each schema on first use, which keeps that work out of start-up. Only text from the URL is coerced. */
function lazyValidator(): FastifySchemaCompiler<object> {
  const options = { meta: false, validateSchema: false, strict: false } as const
  const [forBodies, forUrls] = [new Ajv(options), new Ajv({ ...options, coerceTypes: 'array' })]
  return ({ schema, httpPart }) =>
    (data: unknown) => {
      const validate = (httpPart === 'body' ? forBodies : forUrls).compile(schema)
      return validate(data) || { error: validate.errors! }
    }
}
