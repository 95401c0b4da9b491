import {
  type Converted,
  type Converter,
  type ConverterContext,
  RecordError,
  type Schema,
  type Settings,
  type Value,
  defineConverter,
  errorMessage,
  parseJson,
  stringifyJson,
} from '../../api/index.ts'
import { payloadReader } from './payload-reader.ts'
import { payloadWriter } from './payload-writer.ts'
import { readJson } from './read-json.ts'
import { schemaFromJson, schemaToJson } from './schema-json.ts'

const NULL: Converted = { value: null }

const settings = {
  'schemas.enable': {
    type: 'boolean',
    default: true,
    doc: 'Whether each record is an envelope of `schema` and `payload`. Set `false` for plain JSON.',
  },
  'schema.content': {
    type: 'string',
    parse: parseFixedSchema,
    doc: 'A schema as JSON. With `schemas.enable=true`, records are then read as bare payloads of this schema.',
  },
  'decimal.format': {
    type: 'string',
    choices: ['BASE64', 'NUMERIC'],
    default: 'BASE64',
    doc: 'How a Decimal is written. Both forms are read.',
  },
  'replace.null.with.default': {
    type: 'boolean',
    default: true,
    doc: "Whether a null or missing field takes its schema's default.",
  },
  'schemas.cache.size': {
    type: 'int',
    default: 1000,
    min: 1,
    max: 100_000,
    doc: 'The most schemas kept compiled for reading.',
  },
} as const

type JsonSettings = Settings<typeof settings>

export const jsonConverter = defineConverter({
  name: 'org.apache.kafka.connect.json.JsonConverter',
  doc: 'JSON, plain or in an envelope with its schema. Numbers keep all their digits.',
  settings,
  check: (settings) =>
    settings['schema.content'] && !settings['schemas.enable']
      ? [{ key: 'schema.content', message: 'schema.content has no effect while schemas.enable=false', warning: true }]
      : [],
  async open(settings, context): Promise<Converter> {
    const read = await openReader(settings, context)
    const write = openWriter(settings)
    const emptyIsNull = context.role !== 'value'
    return {
      read: (bytes) => (bytes === null || (emptyIsNull && bytes.length === 0) ? NULL : read(bytes)),
      write: (value, schema) => (value === null && !schema ? null : Buffer.from(write(value, schema))),
    }
  },
})

function parseFixedSchema(text: string): Schema {
  return schemaFromJson(parseJson(text))
}

async function openReader(settings: JsonSettings, { role }: ConverterContext): Promise<(bytes: Buffer) => Converted> {
  const parse = (bytes: Buffer): Value => {
    try {
      return readJson(bytes)
    } catch (error) {
      if (bytes.length === 0) throw error
      throw new RecordError(
        `${errorMessage(error)}. If the ${role} is not meant to be JSON, change ${role}.converter (StringConverter reads plain text)`,
      )
    }
  }
  if (!settings['schemas.enable']) return (bytes) => ({ value: parse(bytes) })
  const useDefaults = settings['replace.null.with.default']
  const schema = settings['schema.content']
  if (schema) {
    const read = payloadReader(schema, useDefaults)
    return (bytes) => ({ value: read(parse(bytes)), schema })
  }
  const { envelopeReader } = await import('./envelope-reader.ts')
  const setting = `${role}.converter.schemas.enable`
  return envelopeReader({ parse, useDefaults, cacheSize: settings['schemas.cache.size'], setting })
}

function openWriter(settings: JsonSettings): (value: Value, schema: Schema | undefined) => string {
  const enveloped = settings['schemas.enable']
  const numericDecimals = settings['decimal.format'] === 'NUMERIC'
  const writers = new WeakMap<Schema, (value: Value) => string>()

  function compile(schema: Schema | undefined): (value: Value) => string {
    const useDefaults = settings['replace.null.with.default']
    const write = schema ? payloadWriter(schema, { useDefaults, numericDecimals }) : stringifyJson
    if (!enveloped) return write
    const opening = `{"schema":${schema ? schemaToJson(schema, numericDecimals) : 'null'},"payload":`
    return (value) => `${opening}${write(value)}}`
  }

  const schemaless = compile(undefined)
  return (value, schema) => {
    if (!schema) return schemaless(value)
    let write = writers.get(schema)
    if (!write) writers.set(schema, (write = compile(schema)))
    return write(value)
  }
}
