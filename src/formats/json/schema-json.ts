import {
  type Field,
  Logical,
  RecordError,
  type Schema,
  type SchemaType,
  type Value,
  type ValueObject,
  isObject,
} from '../../api/index.ts'
import { Allowance } from '../allowance.ts'
import { scaleOf } from '../decimals.ts'
import { memberPath } from '../scalars.ts'
import { readDefault } from './payload-reader.ts'
import { payloadWriter } from './payload-writer.ts'

const JSON_NAMES: Partial<Record<SchemaType, string>> = { float32: 'float', float64: 'double' }
const TYPES = new Map(
  (
    [
      'boolean',
      'int8',
      'int16',
      'int32',
      'int64',
      'float32',
      'float64',
      'bytes',
      'string',
      'array',
      'map',
      'struct',
    ] as const
  ).map((type): [Value | undefined, SchemaType] => [JSON_NAMES[type] ?? type, type]),
)

function badSchema(path: string, problem: string): RecordError {
  return new RecordError(`The schema${path && ` of field ${path}`} ${problem}`)
}

/** Reads a schema in the form that Kafka Connect's JSON envelope uses. */
export function schemaFromJson(json: Value | undefined, path = '', allowance = new Allowance()): Schema {
  if (!isObject(json)) throw badSchema(path, 'must be a JSON object')
  const type = TYPES.get(json.type)
  if (!type) throw badSchema(path, `needs a "type" that is one of ${[...TYPES.keys()].map(String).join(', ')}`)
  const { optional, name, version, doc, parameters } = json
  const schema: Schema = {
    type,
    ...(optional === true && { optional }),
    ...(typeof name === 'string' && { name }),
    ...(typeof version === 'number' && { version }),
    ...(typeof doc === 'string' && { doc }),
    ...(isObject(parameters) && { parameters: checkedParameters(parameters, path) }),
    ...(type === 'array' && { items: schemaFromJson(json.items, `${path}[]`, allowance) }),
    ...(type === 'map' && { keys: schemaFromJson(json.keys, `${path}[key]`, allowance) }),
    ...(type === 'map' && { values: schemaFromJson(json.values, `${path}[]`, allowance) }),
    ...(type === 'struct' && { fields: fieldsFromJson(json.fields, path, allowance) }),
  }
  if (schema.name === Logical.decimal) scaleOf(schema)
  const fallback = json.default ?? null
  if (fallback === null) return schema
  return { ...schema, default: readDefault(schema, fallback, allowance, path) }
}

function checkedParameters(parameters: ValueObject, path: string): Record<string, string> {
  if (Object.values(parameters).every((value) => typeof value === 'string')) return parameters as Record<string, string>
  throw badSchema(path, 'may have only text in "parameters"')
}

function fieldsFromJson(json: Value | undefined, path: string, allowance: Allowance): Field[] {
  if (!Array.isArray(json)) throw badSchema(path, 'needs an array as "fields"')
  const names = new Set<string>()
  return json.map((field) => {
    const name = isObject(field) ? field.field : undefined
    if (typeof name !== 'string') throw badSchema(path, 'needs a name, as "field", in each of its fields')
    if (names.has(name)) throw badSchema(path, `has two fields named ${name}`)
    names.add(name)
    return { name, schema: schemaFromJson(field, memberPath(path, name), allowance) }
  })
}

/** Writes a schema with its members in Java's order, so that a key's bytes, and so its partition, are the same. */
export function schemaToJson(schema: Schema, numericDecimals: boolean, field?: string): string {
  const nested = (inner: Schema | undefined, name?: string): string | undefined =>
    inner && schemaToJson(inner, numericDecimals, name)
  const fallback = schema.default ?? null
  const members = {
    type: `"${JSON_NAMES[schema.type] ?? schema.type}"`,
    items: nested(schema.items),
    keys: nested(schema.keys),
    values: nested(schema.values),
    fields: schema.fields && `[${schema.fields.map((field) => nested(field.schema, field.name)).join(',')}]`,
    optional: String(schema.optional ?? false),
    name: JSON.stringify(schema.name),
    version: JSON.stringify(schema.version),
    doc: JSON.stringify(schema.doc),
    parameters: JSON.stringify(schema.parameters),
    default: fallback === null ? undefined : payloadWriter(schema, { useDefaults: true, numericDecimals })(fallback),
    field: JSON.stringify(field),
  }
  const given = Object.entries(members).filter(([, text]) => text !== undefined)
  return `{${given.map(([name, text]) => `"${name}":${text}`).join(',')}}`
}
