import type { FastifyInstance } from 'fastify'
import { type Value, isObject } from '../../api/index.ts'
import { RequestError } from '../../cluster/errors.ts'
import type { StoredOffset } from '../../cluster/offset-log.ts'
import * as s from '../schemas.ts'
import type { Named, Services } from '../services.ts'

type Entry = Pick<StoredOffset, 'partition'> & Partial<StoredOffset>

const tags = ['Offsets']
const params = s.nameParams
const mark = {
  type: 'object',
  description: 'For a sink: `kafka_topic` and `kafka_partition`, and then `kafka_offset`.',
}
const entries = s.list(s.object({ partition: mark }, { offset: s.nullable(mark) }))
const done = { 200: s.answer('Done.', s.object({ message: s.text })) }

export function offsetRoutes(app: FastifyInstance, services: Services): void {
  app.get<Named>(
    '/connectors/:name/offsets',
    {
      schema: {
        tags,
        operationId: 'getOffsets',
        summary: "Read a connector's offsets",
        params,
        response: { 200: s.answer('The offsets.', s.object({ offsets: entries })) },
      },
    },
    async (request) => ({ offsets: await services.offsets.read(await services.connectors.get(request.params.name)) }),
  )

  app.patch<Named & { Body: { offsets: Entry[] } }>(
    '/connectors/:name/offsets',
    {
      schema: {
        tags,
        operationId: 'alterOffsets',
        summary: 'Change offsets of a stopped connector; a null offset deletes',
        params,
        body: s.object({ offsets: { ...entries, minItems: 1 } }),
        response: done,
      },
    },
    async (request) => {
      const wanted = request.body.offsets.map(({ partition, offset = null }) => ({ partition, offset }))
      if (!wanted.every(({ partition, offset }) => isFlat(partition) && isFlat(offset ?? {}))) {
        throw new RequestError(
          400,
          'Partitions and offsets must be objects that hold only text, numbers, booleans and null',
        )
      }
      await services.offsets.change(request.params.name, (offsets) => offsets.alter(wanted))
      return { message: 'The offsets for this connector have been altered successfully' }
    },
  )

  app.delete<Named>(
    '/connectors/:name/offsets',
    {
      schema: {
        tags,
        operationId: 'resetOffsets',
        summary: 'Delete all offsets of a stopped connector',
        params,
        response: done,
      },
    },
    async (request) => {
      await services.offsets.change(request.params.name, (offsets) => offsets.reset())
      return { message: 'The offsets for this connector have been reset successfully' }
    },
  )
}

function isFlat(members: Value): boolean {
  return isObject(members) && !Object.values(members).some((member) => Array.isArray(member) || isObject(member))
}
