// Writes openapi/openapi.json from the schemas of the routes.
import { mkdir, writeFile } from 'node:fs/promises'
import { fileURLToPath } from 'node:url'
import swagger from '@fastify/swagger'
import Fastify, { type FastifySchema } from 'fastify'
import { addRoutes } from '../src/rest/routes/index.ts'
import { failure } from '../src/rest/schemas.ts'
import type { Services } from '../src/rest/services.ts'
import { CONNECT_VERSION, VERSION } from '../src/version.ts'

const FAILURES = {
  '4XX': { description: 'The request is wrong or not allowed, and nothing was changed.', $ref: 'Failure#' },
  503: { description: 'The worker is starting, or Kafka is away.', $ref: 'Failure#' },
}

export async function buildSpec(): Promise<string> {
  const app = Fastify({ ajv: { customOptions: { strict: false } } })
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: {
        title: 'Millrace',
        version: VERSION,
        description: `The REST API of Kafka Connect ${CONNECT_VERSION}, as Millrace serves it.`,
        license: { name: 'Apache-2.0', identifier: 'Apache-2.0' },
      },
      components: {
        securitySchemes: { basic: { type: 'http', scheme: 'basic' }, bearer: { type: 'http', scheme: 'bearer' } },
      },
      // The empty choice is for a worker with no users.
      security: [{ basic: [] }, { bearer: [] }, {}],
    },
    refResolver: { buildLocalReference: ({ $id }) => $id as string },
    transform: ({ schema, url, route }) => ({ url, schema: withSharedParts(schema, route.config?.open) }),
  })
  app.addSchema({ $id: 'Failure', ...failure })
  // Only handlers use the services, and none is called.
  addRoutes(app, {} as Services)
  await app.ready()
  return `${JSON.stringify(app.swagger(), null, 2)}\n`
}

function withSharedParts(schema: FastifySchema, open = false): FastifySchema {
  const failures = open ? { '4XX': FAILURES['4XX'] } : FAILURES
  return { ...schema, response: { ...failures, ...(schema.response as object) }, ...(open && { security: [] }) }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const folder = new URL('../openapi/', import.meta.url)
  await mkdir(folder, { recursive: true })
  await writeFile(new URL('openapi.json', folder), await buildSpec())
}
