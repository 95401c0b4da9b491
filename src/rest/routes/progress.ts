import type { FastifyInstance } from 'fastify'
import type { Caller } from '../../operations/answers.ts'
import * as s from '../schemas.ts'
import type { Named, Services } from '../services.ts'
import { visibleTo } from '../views.ts'

const tags = ['Operations']
const summary = {
  lag: s.nullable(s.integer),
  rate: { type: 'number', description: 'Records a second, over the last few seconds.' },
  last_delivery: { ...s.nullable(s.integer), description: 'Epoch milliseconds.' },
  waiting_on: s.list(s.text),
}
const partition = s.object({
  topic: s.text,
  partition: s.integer,
  committed: s.nullable(s.integer),
  end: s.integer,
  lag: s.integer,
})
const progress = s.object({
  ...summary,
  partitions: s.list(partition),
  stopped_at: s.list(s.object({ task: s.integer, ...s.place })),
})

export function progressRoutes(app: FastifyInstance, services: Services): void {
  app.get(
    '/progress',
    {
      schema: {
        tags,
        operationId: 'getOverview',
        summary: 'Lag and rate of every connector',
        response: { 200: s.answer('By name.', s.map(s.object(summary))) },
      },
    },
    (request) => services.operations.overview((status) => visibleTo(request, status)),
  )

  app.get<Named>(
    '/connectors/:name/progress',
    {
      schema: {
        tags,
        operationId: 'getProgress',
        summary: 'Lag by partition, rate, and what a connector waits on',
        params: s.nameParams,
        response: { 200: s.answer('Its progress.', progress) },
      },
    },
    (request) => services.operations.progress(request.params.name, (status) => visibleTo(request, status)),
  )

  const caller = s.object({ name: s.nullable(s.text), role: { ...s.text, enum: ['admin', 'read-only'] } })
  app.get(
    '/caller',
    {
      schema: {
        tags: ['Worker'],
        operationId: 'getCaller',
        summary: 'Who is calling',
        response: { 200: s.answer('The name is null on a worker with no users.', caller) },
      },
    },
    ({ caller }): Caller => ({ name: caller?.name ?? null, role: caller?.readOnly ? 'read-only' : 'admin' }),
  )
}
