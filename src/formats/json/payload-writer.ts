import { Logical, type Schema, type Value, getMember, javaDouble, javaFloat } from '../../api/index.ts'
import { fromUnscaled, scaleOf, unscaledBytes } from '../decimals.ts'
import * as scalars from '../scalars.ts'

interface PayloadOptions {
  readonly useDefaults: boolean
  readonly numericDecimals: boolean
}

type Write = (value: Value) => string
type PayloadWriter = (value: Value | undefined) => string

/** Compiles the writing of a value under a schema as JSON text. */
export function payloadWriter(schema: Schema, options: PayloadOptions, path = ''): PayloadWriter {
  const write = presentWriter(schema, options, path)
  const fallback = options.useDefaults ? (schema.default ?? null) : null
  return (value) => {
    const present = value ?? fallback
    if (present !== null) return write(present)
    if (schema.optional) return 'null'
    throw scalars.refusal(path, 'is required by the schema, but has no value')
  }
}

function presentWriter(schema: Schema, options: PayloadOptions, path: string): Write {
  if (schema.name === Logical.decimal) return decimalWriter(scaleOf(schema), options, path)
  const clock = scalars.clockOf(schema)
  if (clock) return (value) => String(scalars.asTicks(value, clock, path))
  const { type } = schema
  switch (type) {
    case 'boolean':
      return (value) => String(scalars.asBoolean(value, path))
    case 'string':
      return (value) => JSON.stringify(scalars.asString(value, path))
    case 'bytes':
      return (value) => `"${scalars.asBytes(value, path).toString('base64')}"`
    case 'float32':
    case 'float64':
      return floatWriter(type, path)
    case 'array': {
      const writeItem = payloadWriter(schema.items!, options, `${path}[]`)
      return (value) => `[${scalars.asArray(value, path).map(writeItem).join(',')}]`
    }
    case 'map':
      return mapWriter(schema, options, path)
    case 'struct':
      return structWriter(schema, options, path)
    default:
      return (value) => String(scalars.asInteger(value, type, path))
  }
}

function floatWriter(type: 'float32' | 'float64', path: string): Write {
  const spell = type === 'float32' ? javaFloat : javaDouble
  return (value) => {
    const number = scalars.asFloat(value, type, path)
    return Number.isFinite(number) ? spell(number) : `"${number}"`
  }
}

function decimalWriter(scale: number, options: PayloadOptions, path: string): Write {
  return (value) => {
    const unscaled = scalars.asUnscaled(value, scale, path)
    return options.numericDecimals
      ? fromUnscaled(unscaled, scale).text
      : `"${unscaledBytes(unscaled).toString('base64')}"`
  }
}

function mapWriter(schema: Schema, options: PayloadOptions, path: string): Write {
  const writeKey = payloadWriter(schema.keys!, options, `${path}[key]`)
  const writeValue = payloadWriter(schema.values!, options, `${path}[]`)
  const writeMember = ([key, item]: [Value, Value]): string => `${writeKey(key ?? 'null')}:${writeValue(item)}`
  const writePair = ([key, item]: [Value, Value]): string => `[${writeKey(key)},${writeValue(item)}]`
  return schema.keys!.type === 'string'
    ? (value) => `{${scalars.asEntries(value, path).map(writeMember).join(',')}}`
    : (value) => `[${scalars.asEntries(value, path).map(writePair).join(',')}]`
}

function structWriter({ fields = [] }: Schema, options: PayloadOptions, path: string): Write {
  const writers = fields.map(({ name, schema }, index) => ({
    name,
    label: `${index === 0 ? '' : ','}${JSON.stringify(name)}:`,
    write: payloadWriter(schema, options, scalars.memberPath(path, name)),
  }))
  return (value) => {
    const struct = scalars.asObject(value, path)
    let text = '{'
    for (const { name, label, write } of writers) text += label + write(getMember(struct, name))
    return `${text}}`
  }
}
