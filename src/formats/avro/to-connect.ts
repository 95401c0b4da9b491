import type { Schema, SchemaType, Value } from '../../api/index.ts'
import { type AvroType, CONNECT_NAMESPACE, branchNames, isNullable, mapEntryOf, presentBranches } from './avro-type.ts'
import { defaultValue } from './defaults.ts'
import { connectParameters, logicalTypeOf } from './logical.ts'

const SCALAR_TYPES = {
  null: 'string',
  boolean: 'boolean',
  int: 'int32',
  long: 'int64',
  float: 'float32',
  double: 'float64',
  string: 'string',
  enum: 'string',
  bytes: 'bytes',
  fixed: 'bytes',
} as const satisfies Record<string, SchemaType>

export function integerTypeOf({ kind, props }: AvroType): 'int8' | 'int16' | 'int32' | 'int64' {
  const narrow = props['connect.type']
  return kind === 'long' ? 'int64' : narrow === 'int8' || narrow === 'int16' ? narrow : 'int32'
}

/** Named types that each use the next twice make a short schema stand for billions of fields. */
const MAX_PARTS = 100_000

/** The Connect schema of an Avro type. One that contains itself or is vast has none, so its values are schemaless. */
export function connectSchemaOf(root: AvroType, fullNames: boolean): Schema | undefined {
  const done = new Map<AvroType, { schema: Schema; parts: number }>()
  const begun = new Set<AvroType>()
  let recursive = false
  let parts = 0

  function convert(type: AvroType): Schema {
    const known = done.get(type)
    parts += known?.parts ?? 0
    if (known) return known.schema
    recursive ||= begun.has(type)
    if (recursive) return { type: 'struct' }
    begun.add(type)
    const before = parts++
    const schema = annotated(type, logicalTypeOf(type)?.schema ?? shape(type))
    done.set(type, { schema, parts: parts - before })
    return schema
  }

  function shape(type: AvroType): Schema {
    switch (type.kind) {
      case 'int':
        return { type: integerTypeOf(type) }
      case 'map':
        return { type: 'map', keys: { type: 'string' }, values: convert(type.values) }
      case 'array': {
        const [key, value] = mapEntryOf(type)?.fields ?? []
        if (!key || !value) return { type: 'array', items: convert(type.items) }
        return { type: 'map', keys: convert(key.type), values: convert(value.type) }
      }
      case 'record':
        return {
          type: 'struct',
          fields: type.fields.map(({ name, type, default: json }) => ({
            name,
            schema: withDefault(convert(type), type, json),
          })),
        }
      case 'union':
        return union(presentBranches(type))
      default:
        return { type: SCALAR_TYPES[type.kind] }
    }
  }

  function union(branches: readonly AvroType[]): Schema {
    if (branches.length <= 1) return branches[0] ? convert(branches[0]) : { type: 'string' }
    const names = branchNames(branches, fullNames)
    const fields = branches.map((branch, index) => ({
      name: names[index]!,
      schema: { ...convert(branch), optional: true },
    }))
    return { type: 'struct', name: `${CONNECT_NAMESPACE}.Union`, fields }
  }

  const schema = convert(root)
  return recursive || !(parts <= MAX_PARTS) ? undefined : schema
}

function annotated(type: AvroType, schema: Schema): Schema {
  const { 'connect.name': name = type.name, 'connect.version': version, 'connect.doc': doc } = type.props
  const parameters = connectParameters(type)
  const described = {
    ...(typeof name === 'string' && !name.startsWith(`${CONNECT_NAMESPACE}.ConnectDefault`) && { name }),
    ...(typeof version === 'number' && { version }),
    ...(typeof doc === 'string' && { doc }),
    ...(parameters && { parameters }),
    ...schema,
    ...(isNullable(type) && { optional: true }),
  }
  return withDefault(described, type, type.props['connect.default'])
}

/** As in Java, a union takes no default from its field. Transforms would put it in place of a real null. */
function withDefault(schema: Schema, type: AvroType, json: Value | undefined): Schema {
  const value = type.kind === 'union' ? null : (defaultValue(type, json) ?? null)
  return value === null ? schema : { ...schema, default: value }
}
