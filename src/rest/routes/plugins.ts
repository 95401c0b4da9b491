import type { FastifyInstance } from 'fastify'
import type { ValueObject } from '../../api/index.ts'
import { RequestError } from '../../cluster/errors.ts'
import { configFromJson } from '../../config/from-json.ts'
import type { Registry } from '../../plugins/registry.ts'
import { masked } from '../../runtime/plan/masking.ts'
import { type Section, sections } from '../../runtime/plan/outline.ts'
import { VERSION } from '../../version.ts'
import { describe, patterns, validation } from '../definitions.ts'
import * as s from '../schemas.ts'
import type { Services } from '../services.ts'

type OnePlugin = { Params: { plugin: string } }

/** Tools know only Connect's types, so event formats are not listed. */
const TYPES: Record<string, string[]> = {
  sink: ['sink'],
  source: ['source'],
  converter: ['converter', 'header_converter'],
  transform: ['transformation'],
  predicate: ['predicate'],
}

const tags = ['Plugins']
const params = s.object({ plugin: { ...s.text, description: 'Its full or short name.' } })
const definition = s.object({
  name: s.text,
  type: s.text,
  required: s.flag,
  default_value: s.nullable(s.text),
  importance: s.text,
  documentation: s.text,
  group: s.text,
  width: s.text,
  display_name: s.text,
  dependents: s.list(s.text),
  order: s.integer,
  order_in_group: s.integer,
})
const value = s.object({
  name: s.text,
  value: s.nullable(s.text),
  recommended_values: s.list(s.text),
  errors: s.list(s.text),
  visible: s.flag,
})
const verdict = s.object(
  {
    name: s.text,
    error_count: s.integer,
    groups: s.list(s.text),
    configs: s.list(s.object({ definition: s.nullable(definition), value })),
  },
  {
    warnings: s.warnings,
    connection: s.object({ status: { ...s.text, enum: ['ok', 'failed', 'untested'] }, message: s.text }),
  },
)

export function pluginRoutes(app: FastifyInstance, services: Services): void {
  app.get<{ Querystring: { connectorsOnly?: string } }>(
    '/connector-plugins',
    {
      schema: {
        tags,
        operationId: 'listPlugins',
        summary: "List this worker's plugins",
        querystring: s.object(
          {},
          { connectorsOnly: { ...s.text, description: '`false` lists converters, transforms and predicates too.' } },
        ),
        response: { 200: s.answer('The plugins.', s.list(s.object({ class: s.text, type: s.text, version: s.text }))) },
      },
    },
    ({ query: { connectorsOnly = 'true' } }) =>
      services.registry
        .all()
        .filter(({ kind }) => !s.isTrue(connectorsOnly) || kind === 'sink' || kind === 'source')
        .flatMap(({ kind, name, version = VERSION }) =>
          (TYPES[kind] ?? []).map((type) => ({ class: name, type, version })),
        ),
  )

  app.get<OnePlugin & { Querystring: { version?: string; patterns?: string } }>(
    '/connector-plugins/:plugin/config',
    {
      schema: {
        tags,
        operationId: 'getPluginSettings',
        summary: "Describe a plugin's settings",
        params,
        querystring: s.object(
          {},
          {
            version: s.text,
            patterns: { ...s.text, description: '`true` adds patterned keys, such as `topic.<topic>.entity`.' },
          },
        ),
        response: { 200: s.answer("A connector's include those that all connectors share.", s.list(definition)) },
      },
    },
    ({ params: { plugin }, query }) => {
      const all = sectionsOf(services.registry, plugin, query.version)
      return [...describe(all).map((each) => each.definition), ...(s.isTrue(query.patterns) ? patterns(all) : [])]
    },
  )

  app.put<OnePlugin & { Body: ValueObject; Querystring: { connect?: string } }>(
    '/connector-plugins/:plugin/config/validate',
    {
      config: { harmless: true, numbersAsText: true },
      schema: {
        tags,
        operationId: 'validateConfig',
        summary: 'Check a config without saving it',
        params,
        querystring: s.object(
          {},
          { connect: { ...s.text, description: '`true` also reaches the other side and tests the credentials.' } },
        ),
        body: s.configBody,
        response: { 200: s.answer('The result, valid or not.', verdict) },
      },
    },
    async (request) => {
      const { registry, connectors } = services
      const config = configFromJson(request.body)
      const name = config['connector.class']
      if (name === undefined) throw new RequestError(400, 'The config has no connector.class')
      const plugin = registry.find('connector', name)
      if (!plugin) throw new RequestError(400, registry.whyMissing('connector', name))
      if (plugin !== registry.find('connector', request.params.plugin)) {
        throw new RequestError(
          400,
          `Included connector type ${name} does not match request type ${request.params.plugin}`,
        )
      }
      const { plan, problems } = await connectors.check(config, await connectors.find(config.name ?? ''))
      const connection = s.isTrue(request.query.connect) ? await services.operations.testConnection(plan) : undefined
      return { ...validation(plugin.name, sections(config, registry), masked(config, registry), problems), connection }
    },
  )
}

function sectionsOf(registry: Registry, name: string, wanted = 'latest'): Section[] {
  const connector = registry.find('connector', name)
  const plugin =
    connector ??
    registry.find('converter', name) ??
    registry.find('transform', name) ??
    registry.find('predicate', name)
  if (!plugin) throw new RequestError(404, `Unknown plugin ${name}.`)
  const { version = VERSION, settings = {} } = plugin
  if (!['', 'latest', version, `[${version}]`].includes(wanted.trim())) {
    throw new RequestError(400, `This worker has only version ${version} of ${plugin.name}`)
  }
  return connector
    ? sections({ 'connector.class': name }, registry)
    : [{ prefix: '', group: 'Settings', declaration: settings }]
}
