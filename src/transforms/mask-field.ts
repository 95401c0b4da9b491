import {
  Logical,
  RecordError,
  type Schema,
  type Value,
  Decimal,
  isBytes,
  isDate,
  isMap,
  isNumeric,
  kindOf,
  parseNumber,
} from '../api/index.ts'
import { FIELD_SETTINGS, defineSided, nonEmpty, pathIn } from './define.ts'
import { planEdits } from './edit-plan.ts'
import { Edits } from './edits.ts'
import { refuseMissedPaths } from './missed-path.ts'
import { type Plan, type Planner, rebuild } from './plan.ts'
import { type ScalarType, converterTo } from './scalars.ts'

export const maskField = defineSided({
  name: 'MaskField',
  doc: 'Overwrites fields with an empty value or a replacement.',
  settings: {
    fields: { type: 'list', required: true, doc: 'The fields to mask.' },
    replacement: { type: 'string', doc: 'For text and numbers. Without it a field becomes 0, false or empty.' },
    ...FIELD_SETTINGS,
  },
  open(settings, side) {
    const paths = nonEmpty('fields', settings.fields).map((field) => pathIn(settings, 'fields', field))
    const edits = new Edits()
    for (const path of paths) edits.at(path).change = (schema) => planMask(settings.replacement, schema)
    const planner: Planner = (schema) => ({
      schema,
      apply: planEdits(edits, schema, settings['replace.null.with.default']).apply,
    })
    return rebuild(side, refuseMissedPaths(paths, settings['field.syntax.version'], planner))
  },
})

function planMask(replacement: string | undefined, schema: Schema | undefined): Plan {
  let integer: Value | undefined
  let fraction: Value | undefined
  const apply = (value: Value): Value => {
    if (typeof value === 'string') return replacement ?? ''
    if (typeof value === 'bigint' || Number.isSafeInteger(value)) return (integer ??= asNumber('int64'))
    if (isNumeric(value)) return (fraction ??= asNumber('float64'))
    if (replacement === undefined) return emptied(value, schema)
    throw new RecordError(`A replacement fits text and numbers, but this is ${kindOf(value)}`)
  }
  const asNumber = (inferred: ScalarType): Value => {
    const text = replacement ?? '0'
    if (parseNumber(text) === undefined) throw new RecordError('This is a number, and the replacement is not')
    if (schema?.name === Logical.decimal) return new Decimal(text)
    return converterTo((schema?.type as ScalarType | undefined) ?? inferred, schema)(new Decimal(text))
  }
  return { schema, apply }
}

function emptied(value: Value, schema: Schema | undefined): Value {
  if (typeof value === 'boolean') return false
  if (Array.isArray(value)) return []
  if (isDate(value)) return new Date(0)
  if (isBytes(value)) return Buffer.alloc(0)
  if (schema?.type === 'struct') throw new RecordError('A struct cannot be empty. Mask its fields, or exclude it')
  return isMap(value) ? new Map() : {}
}
