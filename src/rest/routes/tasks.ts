import type { FastifyInstance } from 'fastify'
import { RequestError } from '../../cluster/errors.ts'
import { taskIds } from '../../cluster/placement.ts'
import * as s from '../schemas.ts'
import type { Named, Services } from '../services.ts'
import { shownConfig, shownStatus } from '../views.ts'

type OneTask = { Params: { name: string; task: number } }

const tags = ['Tasks']

export function taskRoutes(app: FastifyInstance, services: Services): void {
  app.get<Named>(
    '/connectors/:name/tasks',
    {
      schema: {
        tags,
        operationId: 'listTasks',
        summary: "List a connector's tasks",
        params: s.nameParams,
        response: {
          200: s.answer("Each has its connector's config.", s.list(s.object({ id: s.taskId, config: s.config }))),
        },
      },
    },
    async (request) => {
      const stored = await services.connectors.get(request.params.name)
      const config = shownConfig(stored.config, request, services)
      return taskIds(stored).map((id) => ({ id, config }))
    },
  )

  app.get<OneTask>(
    '/connectors/:name/tasks/:task/status',
    {
      schema: {
        tags,
        operationId: 'getTaskStatus',
        summary: 'The state of one task',
        params: s.taskParams,
        response: { 200: s.answer('The status.', s.taskStatus) },
      },
    },
    async (request) => {
      const { name, task } = request.params
      const missing = new RequestError(404, `No status found for task ${name}-${task}`)
      const status = shownStatus(request, await services.connectors.status(name, missing)).tasks[task]
      if (!status) throw missing
      return status
    },
  )

  app.post<OneTask>(
    '/connectors/:name/tasks/:task/restart',
    {
      schema: {
        tags,
        operationId: 'restartTask',
        summary: 'Restart one task',
        params: s.taskParams,
        response: { 204: s.answer('Stored; its worker follows.') },
      },
    },
    async ({ params: { name, task } }, reply) => {
      await services.connectors.restart(name, { includeTasks: false, onlyFailed: false, task })
      return reply.code(204).send()
    },
  )

  const refuse = (): never => {
    throw new RequestError(400, "This route is for Java workers to call each other. Millrace's workers never do")
  }
  app.post('/connectors/:name/tasks', { schema: { hide: true } }, refuse)
  app.put('/connectors/:name/fence', { schema: { hide: true } }, refuse)
}
