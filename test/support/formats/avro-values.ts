import fc from 'fast-check'
import { Logical, type Schema } from '../../../src/api/index.ts'
import { schemas, structSchemas, typedValues } from '../connect-data/generators.ts'

/** Avro allows a name only once, and a decimal no more digits than its precision. */
function forAvro(schema: Schema, names = { count: 0 }): Schema {
  const { name, parameters, fields, items, values } = schema
  return {
    ...schema,
    ...(fields && name && { name: `${name}${++names.count}` }),
    ...(name === Logical.decimal && { parameters: { ...parameters, 'connect.decimal.precision': '90' } }),
    ...(fields && { fields: fields.map((field) => ({ ...field, schema: forAvro(field.schema, names) })) }),
    ...(items && { items: forAvro(items, names) }),
    ...(values && { values: forAvro(values, names) }),
  }
}

export const avroValues = typedValues(fc.oneof(schemas(), structSchemas(3)).map((schema) => forAvro(schema))).filter(
  ({ value }) => value !== null,
)
