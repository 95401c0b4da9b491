import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify'
import type { ValueObject } from '../../api/index.ts'
import type { StoredConnector } from '../../cluster/config-state.ts'
import type { Saved } from '../../cluster/connectors.ts'
import { configFromJson } from '../../config/from-json.ts'
import { initialTarget } from '../../cluster/config-records.ts'
import { warningsOf } from '../../config/settings.ts'
import * as s from '../schemas.ts'
import type { Named, Services } from '../services.ts'
import { infoOf, shownConfig, shownStatus } from '../views.ts'

interface Creation {
  name?: string | null
  config: ValueObject
  initial_state?: string | null
}

const tags = ['Connectors']
const params = s.nameParams
const created = { 201: s.answer('Created.', s.info) }
const info = { 200: s.answer('The connector.', s.info) }
const creation = {
  ...s.object(
    { config: s.configBody },
    {
      name: s.nullable(s.text),
      initial_state: { ...s.nullable(s.text), description: 'RUNNING, PAUSED or STOPPED.' },
    },
  ),
  additionalProperties: false,
}
const listing = { anyOf: [s.list(s.text), s.map(s.object({}, { info: s.info, status: s.status }))] }

export function connectorRoutes(app: FastifyInstance, services: Services): void {
  const sendSaved = (request: FastifyRequest, reply: FastifyReply, name: string, saved: Saved): FastifyReply => {
    if (saved.created)
      void reply
        .code(201)
        .header('location', `${request.protocol}://${request.host}/connectors/${encodeURIComponent(name)}`)
    return reply.send({ ...infoOf({ ...saved, name }, request, services), ...warningsOf(saved.warnings) })
  }

  app.get<{ Querystring: { expand?: string[] } }>(
    '/connectors',
    {
      schema: {
        tags,
        operationId: 'listConnectors',
        summary: 'List connectors',
        querystring: s.object({}, { expand: { ...s.list(s.text), description: '`info`, `status` or both.' } }),
        response: { 200: s.answer('Names, or with `expand` an object by name.', listing) },
      },
    },
    async (request) => {
      const { expand } = request.query
      const [all] = await Promise.all([
        services.connectors.list(),
        expand?.includes('status') && services.cluster.statuses.log.refresh(),
      ])
      if (!expand) return all.map(({ name }) => name)
      const expanded = (stored: StoredConnector): object => ({
        ...(expand.includes('info') && { info: infoOf(stored, request, services) }),
        ...(expand.includes('status') && { status: shownStatus(request, services.cluster.status(stored)) }),
      })
      return Object.fromEntries(all.map((stored) => [stored.name, expanded(stored)]))
    },
  )

  app.post<{ Body: Creation }>(
    '/connectors',
    {
      config: { numbersAsText: true },
      schema: {
        tags,
        operationId: 'createConnector',
        summary: 'Create a connector',
        body: creation,
        response: created,
      },
    },
    async (request, reply) => {
      const config = configFromJson(request.body.config)
      const name = (request.body.name ?? '').trim()
      const target = initialTarget(request.body.initial_state)
      return sendSaved(request, reply, name, await services.connectors.create(name, config, target))
    },
  )

  app.get<Named>(
    '/connectors/:name',
    { schema: { tags, operationId: 'getConnector', summary: 'Read a connector', params, response: info } },
    async (request) => infoOf(await services.connectors.get(request.params.name), request, services),
  )

  app.delete<Named>(
    '/connectors/:name',
    {
      schema: {
        tags,
        operationId: 'deleteConnector',
        summary: 'Delete a connector, but keep its offsets',
        params,
        response: { 204: s.answer('Deleted.') },
      },
    },
    async (request, reply) => {
      await services.connectors.delete(request.params.name)
      return reply.code(204).send()
    },
  )

  app.get<Named>(
    '/connectors/:name/config',
    {
      schema: {
        tags,
        operationId: 'getConfig',
        summary: "Read a connector's config",
        params,
        response: { 200: s.answer('Literal secrets show as `[hidden]`.', s.config) },
      },
    },
    async (request) => shownConfig((await services.connectors.get(request.params.name)).config, request, services),
  )

  app.put<Named & { Body: ValueObject }>(
    '/connectors/:name/config',
    {
      config: { numbersAsText: true },
      schema: {
        tags,
        operationId: 'putConfig',
        summary: 'Create a connector or replace its config',
        params,
        body: s.configBody,
        response: { ...info, ...created },
      },
    },
    async (request, reply) => {
      const { name } = request.params
      return sendSaved(request, reply, name, await services.connectors.put(name, configFromJson(request.body)))
    },
  )

  app.patch<Named & { Body: ValueObject }>(
    '/connectors/:name/config',
    {
      config: { numbersAsText: true },
      schema: {
        tags,
        operationId: 'patchConfig',
        summary: 'Change some settings; null removes one',
        params,
        body: s.configBody,
        response: info,
      },
    },
    async (request, reply) => {
      const { name } = request.params
      const entries = Object.entries(request.body)
      const set = configFromJson(Object.fromEntries(entries.filter(([, value]) => value !== null)))
      const removed = entries.filter(([, value]) => value === null).map(([key]) => key)
      return sendSaved(request, reply, name, await services.connectors.patch(name, set, removed))
    },
  )
}
