import { RecordError, type Value, type ValueObject, isObject } from '../../api/index.ts'

const PRIMITIVES = ['null', 'boolean', 'int', 'long', 'float', 'double', 'bytes', 'string'] as const
export const CONNECT_NAMESPACE = 'io.confluent.connect.avro'

interface AvroField {
  readonly name: string
  readonly type: AvroType
  /** In Avro's JSON form. */
  readonly default: Value | undefined
}

interface Common {
  /** The type's JSON object, for `logicalType` and the `connect.*` properties. */
  readonly props: ValueObject
  /** The full name of a record, enum or fixed. */
  readonly name?: string
}

export interface RecordType extends Common {
  readonly kind: 'record'
  readonly name: string
  readonly fields: AvroField[]
}

/** An Avro schema with its names resolved. A record may contain itself. */
export type AvroType =
  | RecordType
  | (Common &
      (
        | { readonly kind: (typeof PRIMITIVES)[number] }
        | { readonly kind: 'fixed'; readonly size: number }
        | { readonly kind: 'enum'; readonly symbols: readonly string[] }
        | { readonly kind: 'array'; readonly items: AvroType }
        | { readonly kind: 'map'; readonly values: AvroType }
        | { readonly kind: 'union'; readonly branches: readonly AvroType[] }
      ))

function invalid(problem: string): RecordError {
  return new RecordError(`The Avro schema is not valid: ${problem}`)
}

export function simpleName(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1)
}

/** @param named the types defined so far, such as those of referenced schemas; this schema's are added. */
export function parseAvro(json: Value | undefined, named = new Map<string, AvroType>(), namespace = ''): AvroType {
  if (typeof json === 'string') return parseAvro({ type: json }, named, namespace)
  if (Array.isArray(json)) {
    return { kind: 'union', props: {}, branches: json.map((branch) => parseAvro(branch, named, namespace)) }
  }
  if (!isObject(json) || json.type === undefined) throw invalid('a type is missing')
  const { type } = json
  if (typeof type !== 'string') return parseAvro(type, named, namespace)
  const primitive = PRIMITIVES.find((kind) => kind === type)
  if (primitive) return { kind: primitive, props: json }
  if (type === 'array') return { kind: type, props: json, items: parseAvro(json.items, named, namespace) }
  if (type === 'map') return { kind: type, props: json, values: parseAvro(json.values, named, namespace) }
  if (['record', 'error', 'enum', 'fixed'].includes(type)) return define(json, named, namespace)
  const known = named.get(qualified(type, namespace)) ?? named.get(type)
  if (!known) throw invalid(`the type ${type} is not defined`)
  return known
}

function qualified(name: string, namespace: string): string {
  return name.includes('.') || namespace === '' ? name.replace(/^\./, '') : `${namespace}.${name}`
}

function define(props: ValueObject, named: Map<string, AvroType>, outer: string): AvroType {
  if (typeof props.name !== 'string') throw invalid('a record, enum or fixed has no name')
  const name = qualified(props.name, typeof props.namespace === 'string' ? props.namespace : outer)
  const type = definition(props, name)
  named.set(name, type)
  if (type.kind !== 'record') return type
  if (!Array.isArray(props.fields)) throw invalid(`the record ${name} has no fields`)
  const namespace = name.slice(0, Math.max(0, name.lastIndexOf('.')))
  for (const field of props.fields) {
    if (!isObject(field) || typeof field.name !== 'string') throw invalid(`a field of ${name} has no name`)
    type.fields.push({ name: field.name, type: parseAvro(field.type, named, namespace), default: field.default })
  }
  return type
}

function definition(props: ValueObject, name: string): AvroType {
  const { type, size, symbols } = props
  if (type === 'fixed') {
    if (typeof size !== 'number' || !Number.isInteger(size) || size < 0) throw invalid(`the fixed ${name} has no size`)
    return { kind: type, props, name, size }
  }
  if (type !== 'enum') return { kind: 'record', props, name, fields: [] }
  if (Array.isArray(symbols) && symbols.every((symbol) => typeof symbol === 'string')) {
    return { kind: type, props, name, symbols }
  }
  throw invalid(`the enum ${name} has no symbols`)
}

/** A union's branches other than null; any other type is its own only branch. */
export function presentBranches(type: AvroType): readonly AvroType[] {
  return (type.kind === 'union' ? type.branches : [type]).filter(({ kind }) => kind !== 'null')
}

export function isNullable(type: AvroType): boolean {
  return type.kind === 'null' || (type.kind === 'union' && type.branches.some(isNullable))
}

/** Avro's maps have text keys, so any other map is stored as an array of key and value records. */
export function mapEntryOf(type: AvroType): RecordType | undefined {
  if (type.kind !== 'array' || type.items.kind !== 'record') return undefined
  const { name, props, fields } = type.items
  const marked = name === `${CONNECT_NAMESPACE}.MapEntry` || props['connect.internal.type'] === 'MapEntry'
  return marked && fields.map((field) => field.name).join() === 'key,value' ? type.items : undefined
}

/** As in Java, a union of several types is read as a struct with one field for each. These are their names. */
export function branchNames(branches: readonly AvroType[], fullNames: boolean): string[] {
  const full = branches.map(({ name, kind }) => name ?? kind)
  const simple = full.map(simpleName)
  return fullNames || new Set(simple).size < simple.length ? full : simple
}
