import type { FastifyInstance } from 'fastify'
import { unknownConnector } from '../../cluster/errors.ts'
import type { ConnectorStatus } from '../../cluster/status-view.ts'
import * as s from '../schemas.ts'
import type { Named, Services } from '../services.ts'
import { shownStatus } from '../views.ts'

const tags = ['Lifecycle']
const params = s.nameParams
const TARGETS = [
  { verb: 'pause', target: 'PAUSED', code: 202, summary: 'Pause the tasks, which keep their places' },
  { verb: 'resume', target: 'STARTED', code: 202, summary: 'Resume a paused or stopped connector' },
  { verb: 'stop', target: 'STOPPED', code: 204, summary: 'End the tasks, so that offsets can be changed' },
] as const

export function lifecycleRoutes(app: FastifyInstance, services: Services): void {
  app.get<Named>(
    '/connectors/:name/status',
    {
      schema: {
        tags,
        operationId: 'getStatus',
        summary: 'The state of a connector and its tasks',
        params,
        response: { 200: s.answer('The status.', s.status) },
      },
    },
    async (request) => shownStatus(request, await services.connectors.status(request.params.name)),
  )

  for (const { verb, target, code, summary } of TARGETS) {
    app.put<Named>(
      `/connectors/:name/${verb}`,
      {
        schema: {
          tags,
          operationId: `${verb}Connector`,
          summary,
          params,
          response: { [code]: s.answer('Stored; the tasks follow.') },
        },
      },
      async (request, reply) => {
        await services.connectors.setTarget(request.params.name, target)
        return reply.code(code).send()
      },
    )
  }

  const word = { ...s.text, description: '`true` or `false`.' }
  app.post<Named & { Querystring: { includeTasks?: string; onlyFailed?: string } }>(
    '/connectors/:name/restart',
    {
      schema: {
        tags,
        operationId: 'restartConnector',
        summary: 'Read config providers again, and with `includeTasks` restart the tasks',
        params,
        querystring: s.object({}, { includeTasks: word, onlyFailed: word }),
        response: {
          202: s.answer('With a flag: the status, with what restarts as RESTARTING.', s.status),
          204: s.answer('With neither flag.'),
        },
      },
    },
    async (request, reply) => {
      const { name } = request.params
      const includeTasks = s.isTrue(request.query.includeTasks)
      const onlyFailed = s.isTrue(request.query.onlyFailed)
      const before = shownStatus(request, await services.connectors.status(name, unknownConnector(name)))
      await services.connectors.restart(name, { includeTasks, onlyFailed })
      return includeTasks || onlyFailed
        ? reply.code(202).send(restarting(before, includeTasks, onlyFailed))
        : reply.code(204).send()
    },
  )
}

function restarting(status: ConnectorStatus, includeTasks: boolean, onlyFailed: boolean): ConnectorStatus {
  const state = 'RESTARTING'
  return {
    ...status,
    connector: onlyFailed ? status.connector : { ...status.connector, state },
    tasks: status.tasks.map((task) =>
      includeTasks && (!onlyFailed || task.state === 'FAILED') ? { ...task, state, trace: undefined } : task,
    ),
  }
}
