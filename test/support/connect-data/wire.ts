import {
  Logical,
  type Schema,
  type Value,
  asBuffer,
  getMember,
  isBytes,
  isDate,
  isDecimal,
  isMap,
  isNumeric,
} from '../../../src/api/index.ts'

/** JSON that shows a value's Java type, such as `{"int32":"5"}`. ConnectData.java reads and writes the same. */
export type Wire = null | boolean | number | string | Wire[] | { [tag: string]: Wire }

export interface Typed {
  readonly value: Value
  readonly schema?: Schema
}

export interface TypedWire {
  schema: Wire
  value: Wire
}

export function toWire({ value, schema }: Typed): TypedWire {
  return { schema: schemaToWire(schema), value: valueToWire(value, schema) }
}

function schemaToWire(schema: Schema | undefined): Wire {
  if (!schema) return null
  const { type, optional, name, version, doc, parameters = {}, items, keys, values, fields } = schema
  return {
    type,
    ...(optional && { optional }),
    ...(name !== undefined && { name }),
    ...(version !== undefined && { version }),
    ...(doc !== undefined && { doc }),
    ...(Object.keys(parameters).length > 0 && { parameters }),
    ...((schema.default ?? null) !== null && { default: valueToWire(schema.default!, schema) }),
    ...(items && { items: schemaToWire(items) }),
    ...(keys && { keys: schemaToWire(keys), values: schemaToWire(values) }),
    ...(fields && { fields: fields.map((field) => ({ name: field.name, schema: schemaToWire(field.schema) })) }),
  }
}

/** With no schema, a whole number is an int64 and any other a float64, as Java's JsonConverter reads them. */
export function valueToWire(value: Value, schema?: Schema): Wire {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value
  if (isNumeric(value)) {
    if (schema?.name === Logical.decimal) return { decimal: String(value) }
    const whole = !isDecimal(value) && (typeof value === 'bigint' || Number.isSafeInteger(value))
    const type = schema?.type ?? (whole ? 'int64' : 'float64')
    if (type === 'float32') return { float32: floatText(Math.fround(Number(value))) }
    return { [type]: type === 'float64' ? floatText(Number(value)) : String(value) }
  }
  if (Array.isArray(value)) return value.map((item) => valueToWire(item, schema?.items))
  if (isBytes(value)) return { bytes: asBuffer(value).toString('base64') }
  if (isDate(value)) return { date: value.getTime() }
  if (schema?.fields && !isMap(value)) {
    const members = schema.fields.map(({ name, schema }) => [name, valueToWire(getMember(value, name) ?? null, schema)])
    return { struct: Object.fromEntries(members) }
  }
  const entries = isMap(value) ? [...value] : Object.entries(value)
  return { map: entries.map(([key, item]) => [valueToWire(key, schema?.keys), valueToWire(item, schema?.values)]) }
}

function floatText(value: number): string {
  return Object.is(value, -0) ? '-0' : String(value)
}

/** Makes two wires comparable: sorts each map's entries, and respells floats. Takes any JSON with wires inside. */
export function canonical<T>(wire: T): T {
  return JSON.parse(JSON.stringify(wire), (tag, content) => {
    if ((tag === 'float32' || tag === 'float64') && typeof content === 'string') return floatText(Number(content))
    if (tag !== 'map' || !Array.isArray(content)) return content
    return content.toSorted((left, right) => (JSON.stringify(left) < JSON.stringify(right) ? -1 : 1))
  }) as T
}
