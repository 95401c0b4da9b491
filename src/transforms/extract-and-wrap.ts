import { RecordError, type ValueObject, setMember } from '../api/index.ts'
import { FIELD_SETTINGS, PACKAGE, SYNTAX, defineBuiltIn, defineSided, nonEmpty, pathIn } from './define.ts'
import { KEY, type Plan, perSchema, rewrite } from './plan.ts'
import { planRequiredRead } from './structs.ts'

export const extractField = defineSided({
  name: 'ExtractField',
  doc: 'Replaces the key or value with one of its fields.',
  settings: { field: { type: 'string', required: true, doc: 'The field to keep.' }, ...FIELD_SETTINGS },
  open(settings, side) {
    const path = pathIn(settings, 'field', settings.field)
    return rewrite(side, (schema) => planRequiredRead(path, schema, settings['replace.null.with.default']), 'include')
  },
})

export const hoistField = defineSided({
  name: 'HoistField',
  doc: 'Wraps the key or value in an object of one field.',
  settings: { field: { type: 'string', required: true, doc: 'The name of that field.' }, ...SYNTAX },
  open(settings, side) {
    const path = pathIn(settings, 'field', settings.field)
    return rewrite(side, (schema) => path.reduceRight(wrap, { schema, apply: (value) => value }), 'include')
  },
})

function wrap({ schema, apply }: Plan, name: string): Plan {
  return {
    schema: schema && { type: 'struct', fields: [{ name, schema }] },
    apply: (value) => ({ [name]: apply(value) }),
  }
}

export const valueToKey = defineBuiltIn({
  name: `${PACKAGE}.ValueToKey`,
  doc: "Replaces the key with an object of some of the value's fields.",
  settings: {
    fields: { type: 'list', required: true, doc: 'The fields to copy. In the key, each is named as written here.' },
    ...FIELD_SETTINGS,
  },
  open(settings) {
    const names = [...new Set(nonEmpty('fields', settings.fields))]
    const fields = names.map((name) => ({ name, path: pathIn(settings, 'fields', name) }))
    const planFor = perSchema((schema): Plan => {
      const reads = fields.map(({ name, path }) => ({
        name,
        ...planRequiredRead(path, schema, settings['replace.null.with.default']),
      }))
      return {
        schema: schema && { type: 'struct', fields: reads.map((read) => ({ name: read.name, schema: read.schema! })) },
        apply(value) {
          const key: ValueObject = {}
          for (const { name, apply } of reads) setMember(key, name, apply(value))
          return key
        },
      }
    })
    return (record) => {
      if (record.value === null) {
        throw new RecordError(
          'A tombstone has no fields for a key. Pass it by with a negated RecordIsTombstone predicate',
        )
      }
      const plan = planFor(record.valueSchema)
      return KEY.with(record, plan.apply(record.value), plan.schema)
    }
  },
})
