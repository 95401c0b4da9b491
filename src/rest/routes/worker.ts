import { readFile } from 'node:fs/promises'
import type { FastifyInstance, FastifyReply } from 'fastify'
import { type Health, health, readiness } from '../../cluster/health.ts'
import { CONNECT_VERSION, VERSION } from '../../version.ts'
import { answer, object, text } from '../schemas.ts'
import type { Services } from '../services.ts'

const SPEC = new URL('../../../openapi/openapi.json', import.meta.url)
const STATUS_CODES = { healthy: 200, starting: 503, unhealthy: 500 }
const verdict = object({ status: { ...text, enum: Object.keys(STATUS_CODES) }, message: text })
const healthy = { 200: answer('Healthy.', verdict) }
const starting = { 503: answer('Not yet.', verdict) }

export function workerRoutes(app: FastifyInstance, services: Services): void {
  const config = { open: true }
  const tags = ['Worker']
  const tell = (reply: FastifyReply, result: Health): FastifyReply =>
    reply.code(STATUS_CODES[result.status]).send(result)

  const root = object({ version: text, commit: text, kafka_cluster_id: text, millrace_version: text })
  app.get(
    '/',
    {
      schema: {
        tags,
        operationId: 'getWorker',
        summary: 'Versions and the Kafka cluster id',
        response: { 200: answer('`version` is the Kafka Connect release whose API is served.', root) },
      },
    },
    () => ({
      version: CONNECT_VERSION,
      commit: `millrace-${VERSION}`,
      kafka_cluster_id: services.cluster.kafkaClusterId,
      millrace_version: VERSION,
    }),
  )

  app.get(
    '/health',
    {
      config,
      schema: {
        tags,
        operationId: 'getHealth',
        summary: 'Whether the worker is ready and can read its config topic',
        response: { ...healthy, ...starting, 500: answer('The config topic cannot be read.', verdict) },
      },
    },
    async (_, reply) => tell(reply, await health(services.cluster)),
  )

  app.get(
    '/health/live',
    {
      config,
      schema: { tags, operationId: 'getLiveness', summary: 'Answers unless the process is wedged', response: healthy },
    },
    (_, reply) => tell(reply, { status: 'healthy', message: 'The worker is alive.' }),
  )

  app.get(
    '/health/ready',
    {
      config,
      schema: {
        tags,
        operationId: 'getReadiness',
        summary: 'Whether the worker has joined its group and caught up',
        response: { ...healthy, ...starting },
      },
    },
    (_, reply) => tell(reply, readiness(services.cluster)),
  )

  const exposition = { description: "Prometheus's text format.", content: { 'text/plain': { schema: text } } }
  app.get(
    '/metrics',
    {
      config,
      schema: { tags, operationId: 'getMetrics', summary: 'Prometheus metrics', response: { 200: exposition } },
    },
    async (_, reply) => reply.type(services.metrics.contentType).send(await services.metrics.scrape()),
  )

  app.get(
    '/openapi.json',
    {
      schema: {
        tags,
        operationId: 'getSpec',
        summary: 'This spec',
        response: { 200: answer('OpenAPI 3.1.', { type: 'object' }) },
      },
    },
    async (_, reply) => reply.type('application/json').send(await readFile(SPEC)),
  )
}
