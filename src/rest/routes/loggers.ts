import type { FastifyInstance } from 'fastify'
import { RequestError } from '../../cluster/errors.ts'
import { LOG_LEVELS, type LogLevel, type LoggerState, type Logging } from '../../config/logging.ts'
import * as s from '../schemas.ts'
import type { Services } from '../services.ts'

type OneLogger = { Params: { logger: string } }

const tags = ['Loggers']
const params = s.object({ logger: { ...s.text, maxLength: 500 } })
const state = s.object({ level: s.text, last_modified: s.nullable(s.integer) })

function shown({ level, modified }: LoggerState): object {
  return { level, last_modified: modified }
}

export function loggerRoutes(app: FastifyInstance, services: Services): void {
  app.get(
    '/admin/loggers',
    {
      schema: {
        tags,
        operationId: 'listLoggers',
        summary: "This worker's loggers",
        response: { 200: s.answer('By name.', s.map(state)) },
      },
    },
    () => Object.fromEntries([...services.logging.levels()].map(([name, each]) => [name, shown(each)])),
  )

  app.get<OneLogger>(
    '/admin/loggers/:logger',
    {
      schema: {
        tags,
        operationId: 'getLogger',
        summary: "One logger's level",
        params,
        response: { 200: s.answer('Its level.', state) },
      },
    },
    ({ params: { logger } }) => {
      const found = services.logging.levels().get(logger.toLowerCase() === 'root' ? 'root' : logger)
      if (!found) throw new RequestError(404, `Logger ${logger} not found.`)
      return shown(found)
    },
  )

  app.put<OneLogger & { Body: { level: string }; Querystring: { scope?: string } }>(
    '/admin/loggers/:logger',
    {
      schema: {
        tags,
        operationId: 'setLogger',
        summary: 'Set the level of a logger and those under it',
        params,
        querystring: s.object({}, { scope: { ...s.text, description: '`worker` (the default) or `cluster`.' } }),
        body: s.object({ level: { ...s.text, examples: ['DEBUG'] } }),
        response: {
          200: s.answer('The loggers whose level changed.', s.list(s.text)),
          204: s.answer('Sent to the cluster.'),
        },
      },
    },
    async ({ params: { logger: name }, body, query }, reply) => {
      const level = levelOf(body.level)
      if (query.scope?.toLowerCase() !== 'cluster') return setLevel(services.logging, name, level)
      await services.cluster.writer.change(name, () => [{ type: 'logger', name, level }])
      return reply.code(204).send()
    },
  )
}

/** Log4j's ALL lets through no more than TRACE does. */
function levelOf(written: string): LogLevel {
  const word = written.trim().toUpperCase()
  const level = word === 'ALL' ? 'TRACE' : LOG_LEVELS.find((each) => each === word)
  if (!level) throw new RequestError(404, `invalid log level '${written}'.`)
  return level
}

function setLevel(logging: Logging, name: string, level: LogLevel): string[] {
  const before = new Map(logging.levels())
  return logging.setLevel(name, level).filter((each) => before.get(each)?.level !== level)
}
