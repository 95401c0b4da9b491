import { STATUS_CODES } from 'node:http'
import type { FastifyError, FastifyInstance, FastifyReply, FastifySchemaValidationError } from 'fastify'
import { type Logger, errorKind, errorMessage } from '../api/index.ts'
import { MAX_BODY_BYTES } from './body.ts'

const STATUS_OF_KIND = { config: 400, record: 400, retriable: 503, 'outcome-unknown': 503 }
const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']

export function fail(reply: FastifyReply, code: number, message = `HTTP ${code} ${STATUS_CODES[code]}`): FastifyReply {
  return reply.code(code).send({ error_code: code, message })
}

/** Gives every failure Connect's shape. */
export function answerErrors(app: FastifyInstance, log: Logger): void {
  app.setSchemaErrorFormatter(([error], part) => new Error(explain(error!, part)))

  app.setNotFoundHandler((request, reply) => {
    const allowed = METHODS.filter((method) => app.findRoute({ method, url: request.url }))
    return allowed.length > 0 ? fail(reply.header('allow', allowed.join(', ')), 405) : fail(reply, 404)
  })

  app.setErrorHandler((error: FastifyError, request, reply) => {
    // A path such as /tasks/x names nothing.
    if (error.validationContext === 'params') return fail(reply, 404)
    const kind = errorKind(error)
    const code = error.statusCode ?? (kind ? STATUS_OF_KIND[kind] : 500)
    if (code === 413) return fail(reply, code, `The request body is larger than ${MAX_BODY_BYTES} bytes`)
    if (code === 500) log.error(`${request.method} ${request.url} failed: ${error.stack}`)
    return fail(reply, code, errorMessage(error))
  })
}

function explain({ instancePath, params, message }: FastifySchemaValidationError, part: string): string {
  const where = instancePath ? `${instancePath.slice(1)} in the ${part}` : `The ${part}`
  const { additionalProperty, type } = params as { additionalProperty?: string; type?: unknown }
  if (additionalProperty !== undefined) return `${where} has the unknown member '${additionalProperty}'`
  return `${where} ${type === 'object' ? 'must be a JSON object' : message}`
}
