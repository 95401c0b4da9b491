import type { FastifyInstance, FastifyRequest } from 'fastify'
import { type Value, decodeText, errorMessage, parseJson } from '../api/index.ts'
import { RequestError } from '../cluster/errors.ts'

/** A config must fit in one Kafka record batch. */
export const MAX_BODY_BYTES = 512 << 10

/** Parses JSON with exact numbers. Clients send a content type with no body, and that is no error. */
export function parseBodies(app: FastifyInstance): void {
  app.removeAllContentTypeParsers()
  app.addContentTypeParser(
    'application/json',
    { parseAs: 'buffer' },
    async (_: FastifyRequest, body: Buffer): Promise<Value | undefined> => {
      try {
        return body.length === 0 ? undefined : parseJson(decodeText(body))
      } catch (error) {
        throw new RequestError(400, `The request body cannot be read. ${errorMessage(error)}`)
      }
    },
  )
  app.addContentTypeParser('*', { parseAs: 'buffer' }, async (_: FastifyRequest, body: Buffer): Promise<undefined> => {
    if (body.length > 0) throw new RequestError(415, 'Send the body with the header Content-Type: application/json')
  })
}
