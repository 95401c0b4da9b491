import type { FastifyInstance } from 'fastify'
import { RequestError } from '../../cluster/errors.ts'
import * as s from '../schemas.ts'
import type { Named, Services } from '../services.ts'

const tags = ['Topics']
const params = s.nameParams
const STORE_PATIENCE_MS = 4000

export function topicRoutes(app: FastifyInstance, services: Services): void {
  const requireTracking = (): void => {
    if (!services.config.settings['topic.tracking.enable']) throw new RequestError(403, 'Topic tracking is disabled.')
  }

  app.get<Named>(
    '/connectors/:name/topics',
    {
      schema: {
        tags,
        operationId: 'getTopics',
        summary: 'The topics that a connector has used',
        params,
        response: { 200: s.answer('By connector name.', s.map(s.object({ topics: s.list(s.text) }))) },
      },
    },
    async ({ params: { name } }) => {
      requireTracking()
      const { statuses } = services.cluster
      await statuses.log.refresh()
      return { [name]: { topics: [...(statuses.topics.get(name) ?? [])] } }
    },
  )

  app.put<Named>(
    '/connectors/:name/topics/reset',
    {
      schema: {
        tags,
        operationId: 'resetTopics',
        summary: 'Forget those topics',
        params,
        response: { 202: s.answer('Forgotten.') },
      },
    },
    async (request, reply) => {
      requireTracking()
      if (!services.config.settings['topic.tracking.allow.reset'])
        throw new RequestError(403, 'Topic tracking reset is disabled.')
      const { statuses } = services.cluster
      await statuses.log.catchUp()
      statuses.forgetTopics(request.params.name)
      await statuses.flushed(AbortSignal.timeout(STORE_PATIENCE_MS))
      return reply.code(202).send()
    },
  )
}
