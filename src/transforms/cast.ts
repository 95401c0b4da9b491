import { Logical, type Schema } from '../api/index.ts'
import { FIELD_SETTINGS, SettingError, defineSided, nonEmpty, pathIn } from './define.ts'
import { planEdits } from './edit-plan.ts'
import { Edits } from './edits.ts'
import { type Plan, rebuild } from './plan.ts'
import { SCALAR_TYPES, type ScalarType, converterTo } from './scalars.ts'

export const cast = defineSided({
  name: 'Cast',
  doc: 'Changes the type of fields, or of the whole key or value.',
  settings: {
    spec: {
      type: 'list',
      required: true,
      doc: `Pairs such as age:int32, or one type for the whole. The types are ${SCALAR_TYPES.join(', ')}.`,
    },
    ...FIELD_SETTINGS,
  },
  open(settings, side) {
    const edits = new Edits()
    for (const entry of nonEmpty('spec', settings.spec)) {
      const colon = entry.lastIndexOf(':')
      const typeName = entry.slice(colon + 1).trim()
      const type = SCALAR_TYPES.find((known) => known === typeName.toLowerCase())
      if (!type) throw new SettingError('spec', `"${typeName}" is not one of ${SCALAR_TYPES.join(', ')}`)
      if (colon < 0 && settings.spec.length > 1)
        throw new SettingError('spec', 'a type without a field must stand alone')
      const path = colon < 0 ? [] : pathIn(settings, 'spec', entry.slice(0, colon).trim())
      edits.at(path).change = (schema) => planCast(type, schema, colon < 0)
    }
    return rebuild(side, (schema) => planEdits(edits, schema, settings['replace.null.with.default']))
  },
})

function planCast(type: ScalarType, from: Schema | undefined, whole: boolean): Plan {
  const apply = converterTo(type, from)
  if (!from) return { apply }
  const fallback = from.default ?? null
  // A logical type's name would make the new value be read as the old type.
  const named = whole && !Object.values<string | undefined>(Logical).includes(from.name)
  return {
    schema: {
      ...(named && from),
      type,
      optional: from.optional,
      default: fallback === null ? undefined : apply(fallback),
    },
    apply,
  }
}
