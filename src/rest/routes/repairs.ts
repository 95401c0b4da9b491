import type { FastifyInstance } from 'fastify'
import type { Position } from '../../api/index.ts'
import type { ReplayRequest } from '../../operations/replay.ts'
import type { RewindRequest } from '../../operations/rewind.ts'
import * as s from '../schemas.ts'
import type { Named, Services } from '../services.ts'

const tags = ['Operations']
const params = s.nameParams
const id = {
  ...s.text,
  pattern: '^(0|[1-9][0-9]{0,8}):(0|[1-9][0-9]{0,14})$',
  description: '`<partition>:<offset>` in the dead-letter topic.',
}
const letter = s.object(
  {
    id,
    timestamp: s.integer,
    origin: s.nullable(s.object(s.place)),
    stage: s.nullable(s.text),
    state: { ...s.text, enum: ['waiting', 'replayed', 'failed', 'held'] },
  },
  { elements: s.list(s.integer), reason: s.nullable(s.text), replay_error: s.text, record: s.object(s.storedRecord) },
)
const page = s.object({ topic: s.nullable(s.text), letters: s.list(letter), next: s.nullable(s.text) })
const outcome = s.object(
  { id, outcome: { ...s.text, enum: ['delivered', 'failed', 'passed_over'] } },
  { reason: s.text },
)
const replayed = s.object(
  {
    delivered: s.integer,
    failed: s.integer,
    passed_over: s.integer,
    outcomes: s.list(outcome),
    next: s.nullable(s.text),
  },
  { stopped_because: s.text },
)

export function repairRoutes(app: FastifyInstance, services: Services): void {
  app.get<Named & { Querystring: { limit?: number; before?: string } }>(
    '/connectors/:name/dead-letters',
    {
      schema: {
        tags,
        operationId: 'listDeadLetters',
        summary: "List a sink's dead letters, newest first",
        params,
        querystring: s.object(
          {},
          { limit: { ...s.integer, minimum: 1, maximum: 200, description: 'Default 50.' }, before: id },
        ),
        response: { 200: s.answer('Without reasons and content for the read-only role.', page) },
      },
    },
    ({ params: { name }, query: { limit = 50, before }, caller }) =>
      services.operations.deadLetters(name, { limit, before, withContent: !caller?.readOnly }),
  )

  app.post<Named & { Body: ReplayRequest | null }>(
    '/connectors/:name/dead-letters/replay',
    {
      schema: {
        tags,
        operationId: 'replayDeadLetters',
        summary: 'Deliver dead letters through the present config; with no body, all',
        params,
        body: s.nullable(s.only({ ids: { ...s.list(id), minItems: 1, maxItems: 1000 }, from: id })),
        response: { 200: s.answer('What became of each.', replayed) },
      },
    },
    (request) => services.operations.replay(request.params.name, request.body ?? {}),
  )

  app.post<Named & { Body: Partial<Position> | null }>(
    '/connectors/:name/skip',
    {
      schema: {
        tags,
        operationId: 'skipRecord',
        summary: 'Pass over the record that stopped a task; with no body, that of each failed task',
        params,
        body: s.nullable({ ...s.only(s.place), anyOf: [{ required: Object.keys(s.place) }, { maxProperties: 0 }] }),
        response: { 200: s.answer('The tasks restart.', s.object({ skipped: s.list(s.object(s.place)) })) },
      },
    },
    ({ params: { name }, body }) =>
      services.operations.skip(name, body?.topic === undefined ? undefined : (body as Position)),
  )

  const to = {
    type: ['string', 'integer'],
    description: 'ISO 8601 with a zone, or epoch milliseconds.',
    examples: ['2026-05-01T09:00:00Z'],
  }
  app.post<Named & { Body: RewindRequest }>(
    '/connectors/:name/rewind',
    {
      schema: {
        tags,
        operationId: 'rewindConnector',
        summary: 'Make a sink read again from a time',
        params,
        body: {
          ...s.only({ to, confirm: { ...s.flag, description: "Needed if the sink's writes add up." } }),
          required: ['to'],
        },
        response: {
          200: s.answer(
            'The partitions that moved.',
            s.object({ partitions: s.list(s.object({ ...s.place, from: s.nullable(s.integer) })) }),
          ),
        },
      },
    },
    (request) => services.operations.rewind(request.params.name, request.body),
  )
}
