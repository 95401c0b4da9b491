import type { FastifyInstance, FastifyRequest } from 'fastify'
import { type Value, decodeText, errorMessage, parseJson } from '../api/index.ts'
import { RequestError } from '../cluster/errors.ts'

/** A config must fit in one Kafka record batch. */
export const MAX_BODY_BYTES = 512 << 10

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.eE+-]*)/g

/** Clients send a content type with no body, and that is no error. */
export function parseBodies(app: FastifyInstance): void {
  app.removeAllContentTypeParsers()
  app.addContentTypeParser(
    'application/json',
    { parseAs: 'buffer' },
    async ({ routeOptions }: FastifyRequest, body: Buffer): Promise<Value | undefined> => {
      try {
        return body.length === 0 ? undefined : parseBody(decodeText(body), routeOptions.config.numbersAsText)
      } catch (error) {
        throw new RequestError(400, `The request body cannot be read. ${errorMessage(error)}`)
      }
    },
  )
  app.addContentTypeParser('*', { parseAs: 'buffer' }, async (_: FastifyRequest, body: Buffer): Promise<undefined> => {
    if (body.length > 0) throw new RequestError(415, 'Send the body with the header Content-Type: application/json')
  })
}

/** As in Java, a number in a config becomes the text that was written: `"version": 1.10` must not be stored as 1.1. */
function parseBody(text: string, numbersAsText = false): Value {
  // The pattern is right, and linear, only on valid JSON.
  const value = parseJson(text)
  if (!numbersAsText) return value
  return parseJson(text.replace(STRING_OR_NUMBER, (token, number) => (number ? `"${token}"` : token)))
}
