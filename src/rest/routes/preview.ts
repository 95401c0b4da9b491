import type { FastifyInstance } from 'fastify'
import type { ValueObject } from '../../api/index.ts'
import { RequestError } from '../../cluster/errors.ts'
import { configFromJson } from '../../config/from-json.ts'
import { MOST_SAMPLES, type Sample, sampleSchema } from '../../operations/samples.ts'
import * as s from '../schemas.ts'
import type { Services } from '../services.ts'

interface Body {
  connector?: string
  config?: ValueObject
  records?: Sample[]
  last?: number
}

const json = { ...s.text, description: 'JSON text, so that digits survive any client.' }
const shown = s.object(
  { topic: s.text, key: json, value: json, headers: s.list(s.object({ key: s.text, value: json })) },
  { timestamp: s.integer },
)
const previewed = s.object(
  {
    input: s.object({ ...s.place, ...s.storedRecord }),
    steps: s.list(s.object({ name: s.text, record: s.nullable(shown) })),
    entries: s.list(s.object({}, { json, error: s.text })),
  },
  { output: s.object({ topic: s.text, ...s.storedRecord }), error: s.text },
)
const body = s.only({
  connector: { ...s.text, description: 'A stored connector: its config, or with `config` its hidden secrets.' },
  config: s.configBody,
  records: { ...s.list(sampleSchema), minItems: 1, maxItems: MOST_SAMPLES },
  last: {
    ...s.integer,
    minimum: 1,
    maximum: MOST_SAMPLES,
    description: "How many of the newest records of a sink's topics. Default 5.",
  },
})

export function previewRoutes(app: FastifyInstance, services: Services): void {
  app.post<{ Body: Body }>(
    '/preview',
    {
      config: { harmless: true },
      schema: {
        tags: ['Operations'],
        operationId: 'preview',
        summary: 'Run records through a config, writing nothing',
        body,
        response: {
          200: s.answer(
            'Each record at each step.',
            s.object({ records: s.list(previewed), refused: s.integer }, { warnings: s.warnings }),
          ),
        },
      },
    },
    ({ body: { connector, config, records, last } }) => {
      if (records && last) throw new RequestError(400, 'Send either records or last')
      return services.operations.preview({
        connector,
        config: config && configFromJson(config),
        input: records ?? last ?? 5,
      })
    },
  )
}
