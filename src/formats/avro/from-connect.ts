import { Logical, RecordError, type Schema, type Value, type ValueObject, stringifyJson } from '../../api/index.ts'
import { scaleOf } from '../decimals.ts'
import { CONNECT_NAMESPACE, simpleName } from './avro-type.ts'
import { defaultJson, hasTextKeys } from './defaults.ts'
import { LOGICAL_TYPES } from './logical.ts'

const AVRO_NAMES = { int8: 'int', int16: 'int', int32: 'int', int64: 'long', float32: 'float', float64: 'double' }
const DEFAULT_PRECISION = 64

interface Translation {
  /** Whether to add the `connect.*` properties, from which a reader can rebuild the Connect schema. */
  readonly metadata: boolean
  /** Gives the Avro spelling of a field name, or of one part of a schema name. */
  spell(this: void, name: string): string
}

/** The Avro schema, as JSON, that Confluent's converter derives from a Connect schema. */
export function avroSchemaOf(root: Schema, { metadata, spell }: Translation): Value {
  const definitions = new Map<string, string>()
  const counts = { ConnectDefault: 0, MapEntry: 0 }
  const nextName = (stem: keyof typeof counts): string =>
    `${CONNECT_NAMESPACE}.${stem}${++counts[stem] === 1 ? '' : counts[stem]}`

  function convert(schema: Schema): Value {
    const type = schema.fields ? struct(schema) : simplified({ ...shape(schema), ...properties(schema, metadata) })
    if (!schema.optional) return type
    // A union's default must be of its first branch.
    return (schema.default ?? null) === null ? ['null', type] : [type, 'null']
  }

  function shape(schema: Schema): ValueObject {
    if (schema.items) return { type: 'array', items: convert(schema.items) }
    if (!schema.keys) return { type: AVRO_NAMES[schema.type as keyof typeof AVRO_NAMES] ?? schema.type }
    if (hasTextKeys(schema)) return { type: 'map', values: convert(schema.values!) }
    const name = nextName('MapEntry')
    const entry = record(name, [
      { name: 'key', schema: schema.keys },
      { name: 'value', schema: schema.values! },
    ])
    return { type: 'array', items: name.endsWith('Entry') ? entry : { ...entry, 'connect.internal.type': 'MapEntry' } }
  }

  function struct(schema: Schema): Value {
    const name = schema.name?.split('.').map(spell).join('.') ?? nextName('ConnectDefault')
    const definition = stringifyJson([schema.fields, schema.default] as unknown as Value)
    const earlier = definitions.get(name)
    if (earlier === definition) return name
    if (earlier !== undefined)
      throw new RecordError(`Two different structs are named ${name}, which Avro does not allow`)
    definitions.set(name, definition)
    return { ...record(name, schema.fields!), ...properties(schema, metadata) }
  }

  function record(name: string, fields: NonNullable<Schema['fields']>): ValueObject {
    const names = fields.map((field) => spell(field.name))
    if (new Set(names).size < names.length) throw new RecordError(`Two fields of ${name} would have the same Avro name`)
    return {
      type: 'record',
      name: simpleName(name),
      // An empty namespace keeps a nested record from taking its parent's.
      ...((name.includes('.') || definitions.size > 1) && {
        namespace: name.slice(0, Math.max(0, name.lastIndexOf('.'))),
      }),
      fields: fields.map(({ schema }, index) => ({
        name: names[index]!,
        type: convert(schema),
        ...((schema.optional || (schema.default ?? null) !== null) && {
          default: defaultJson(schema, schema.default ?? null),
        }),
      })),
    }
  }

  return convert(root)
}

function simplified(type: ValueObject): Value {
  return Object.keys(type).length === 1 ? type.type! : type
}

function properties(schema: Schema, metadata: boolean): ValueObject {
  const { type, name, version, doc, parameters = {} } = schema
  const logicalType = LOGICAL_TYPES.get(name)?.avro
  return {
    ...(name === Logical.decimal && {
      scale: scaleOf(schema),
      precision: Number(parameters['connect.decimal.precision'] ?? DEFAULT_PRECISION),
    }),
    ...(metadata && {
      ...(doc !== undefined && { 'connect.doc': doc }),
      ...(version !== undefined && { 'connect.version': version }),
      ...(Object.keys(parameters).length > 0 && { 'connect.parameters': parameters }),
      ...((schema.default ?? null) !== null && { 'connect.default': defaultJson(schema, schema.default!) }),
      ...(name !== undefined && { 'connect.name': name }),
      ...((type === 'int8' || type === 'int16') && { 'connect.type': type }),
    }),
    ...(logicalType && { logicalType }),
  }
}

const VALID_NAME = /^[A-Za-z_]\w*$/

/** Confluent's scrubbing: URL-encode, then put `_` for whatever Avro still does not allow. */
export function scrubbedName(name: string): string {
  const encoded = new URLSearchParams({ '': name }).toString().slice(1)
  return encoded.replace(/^\d|^$/, 'x$&').replace(/\W/g, '_')
}

export function checkedName(name: string, setting: string): string {
  if (VALID_NAME.test(name)) return name
  throw new RecordError(`Avro does not allow the name "${name}". Rename it, or set ${setting}=true`)
}
