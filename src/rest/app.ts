import { Ajv } from 'ajv'
import Fastify, { type FastifyInstance, type FastifyReply, type FastifySchemaCompiler } from 'fastify'
import { type Value, stringifyJson } from '../api/index.ts'
import { RequestError } from '../cluster/errors.ts'
import { guardAccess } from './access.ts'
import { MAX_BODY_BYTES, parseBodies } from './body.ts'
import { guardAgainstBrowsers } from './browsers.ts'
import { logChanges } from './change-log.ts'
import { answerErrors, fail } from './errors.ts'
import { addRoutes } from './routes/index.ts'
import type { Services } from './services.ts'

/** The REST API, not yet listening. */
export async function buildApp(services: Services): Promise<FastifyInstance> {
  const app = Fastify({
    bodyLimit: MAX_BODY_BYTES,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 16_384 },
    frameworkErrors: (error, _, reply) => void fail(reply as FastifyReply, 400, error.message),
  })
  app.setValidatorCompiler(lazyValidator())
  app.setSerializerCompiler(() => serialize)
  parseBodies(app)
  answerErrors(app, services.log)
  logChanges(app, services.log)
  await guardAgainstBrowsers(app, services.config)
  guardAccess(app, services.config.settings)
  app.addHook('onRequest', async ({ url, routeOptions }) => {
    // With its name left out, DELETE /connectors//offsets must not reach anything.
    if (/^[^?]*\/\//.test(url)) throw new RequestError(400, 'The path has an empty segment')
    if (!services.cluster.loaded && !routeOptions.config.open)
      throw new RequestError(503, 'The worker is still starting')
  })
  addRoutes(app, services)
  await app.ready()
  return app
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
