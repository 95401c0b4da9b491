import {
  type Value,
  type ValueObject,
  getMember,
  isBytes,
  isDate,
  isMap,
  isNumeric,
  isObject,
  narrowFloat,
} from '../../api/index.ts'
import { type AvroType, type RecordType, isNullable, mapEntryOf } from './avro-type.ts'
import { logicalTypeOf } from './logical.ts'

/** Whether a branch of a union can hold a value unchanged, going by the value's top level. */
export function fits(branch: AvroType, value: Value): boolean {
  switch (branch.kind) {
    case 'boolean':
    case 'string':
      return typeof value === branch.kind
    case 'enum':
      return typeof value === 'string' && branch.symbols.includes(value)
    case 'int':
      return isDate(value) ? holdsLogical(branch, value) : typeof value === 'number' && (value | 0) === value
    case 'long':
      return isDate(value) ? holdsLogical(branch, value) : typeof value === 'bigint' || Number.isSafeInteger(value)
    case 'float':
      return isNumeric(value) && typeof value !== 'bigint' && narrowFloat(Number(value)) === Number(value)
    case 'double':
      return isNumeric(value) && typeof value !== 'bigint'
    case 'bytes':
    case 'fixed':
      if (logicalTypeOf(branch)) return isNumeric(value)
      return isBytes(value) && (branch.kind !== 'fixed' || value.length === branch.size)
    case 'array':
      return mapEntryOf(branch) ? isMap(value) : Array.isArray(value)
    case 'map':
      return isObject(value)
    case 'record':
      return isObject(value) && hasFieldsOf(branch, value)
    default:
      return false
  }
}

function holdsLogical(branch: AvroType, value: Value): boolean {
  try {
    return logicalTypeOf(branch)?.encode(value, '') !== undefined
  } catch {
    return false
  }
}

function hasFieldsOf({ fields }: RecordType, object: ValueObject): boolean {
  const given = fields.filter(({ name }) => getMember(object, name) !== undefined)
  const needed = fields.filter((field) => field.default === undefined && !isNullable(field.type))
  return given.length === Object.keys(object).length && needed.every((field) => given.includes(field))
}
