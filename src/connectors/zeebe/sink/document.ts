import {
  Decimal,
  Logical,
  type Schema,
  type Value,
  asDocument,
  getMember,
  isDate,
  isObject,
  javaNumber,
} from '../../../api/index.ts'

const DAY_MS = 86_400_000

/**
 * A value as the JSON that paths are read from, whichever converter delivered it. That includes JSON within a JSON
 * string, which is how the Zeebe source writes a job through JsonConverter.
 */
export function documentOf(value: Value, schema?: Schema): Value {
  let document = asDocument(value)
  if (document === value) return schema ? asWritten(value, schema) : value
  while (typeof document === 'string') document = asDocument(document)
  return document
}

/** Times and floats as JsonConverter writes them, so that a schema changes nothing in a message. */
function asWritten(value: Value, schema: Schema | undefined): Value {
  if (isDate(value)) return schema?.name === Logical.date ? Math.floor(value.getTime() / DAY_MS) : value.getTime()
  if (Array.isArray(value)) return value.map((item) => asWritten(item, schema?.items))
  if (isObject(value)) {
    const members = schema?.fields?.map(({ name, schema }) => [name, asWritten(getMember(value, name) ?? null, schema)])
    return Object.fromEntries(
      members ?? Object.entries(value).map(([name, member]) => [name, asWritten(member, schema?.values)]),
    )
  }
  const isWholeFloat = typeof value === 'number' && Number.isInteger(value) && schema?.type.startsWith('float')
  return isWholeFloat ? new Decimal(javaNumber(value, schema)) : value
}
