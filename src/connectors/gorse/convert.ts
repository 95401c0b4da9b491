import {
  RecordError,
  type Value,
  decodeText,
  isBytes,
  isDate,
  isNumeric,
  kindOf,
  stringifyJson,
} from '../../api/index.ts'

const NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i
const TRUE = /^(?:true|t|yes|y|on|1(?:\.0+)?)$/i
const FALSE = /^(?:false|f|no|n|off|0(?:\.0+)?|)$/i

/** A single value as text, or undefined for an array or an object. */
export function scalarText(value: Value): string | undefined {
  if (typeof value === 'string') return value
  if (typeof value === 'boolean' || isNumeric(value)) return String(value)
  if (isDate(value)) return value.toISOString()
  return isBytes(value) ? decodeText(value) : undefined
}

export function toId(value: Value): string {
  const id = scalarText(value)
  if (id === undefined) throw new RecordError(`expected text or a number, but found ${kindOf(value)}`)
  if (id.trim() === '') throw new RecordError('the value is blank')
  return id
}

export function toComment(value: Value): string {
  return scalarText(value) ?? stringifyJson(value)
}

export function toCategories(value: Value): string[] {
  return (Array.isArray(value) ? value : [value])
    .filter((category) => category !== null)
    .map((category) => {
      const text = scalarText(category)
      if (text === undefined) throw new RecordError(`a category must be text or a number, not ${kindOf(category)}`)
      return text
    })
}

export function toNumber(value: Value): number {
  if (typeof value === 'number' && Number.isFinite(value)) return value
  const text = scalarText(value)?.trim()
  if (text === undefined || (text !== '' && !NUMBER.test(text))) {
    throw new RecordError(`expected a number such as 1 or 2.5, but found ${kindOf(value)} that is not one`)
  }
  if (!Number.isFinite(Number(text))) throw new RecordError('the number is too large for Gorse')
  return Number(text)
}

export function toBoolean(value: Value): boolean {
  if (typeof value === 'boolean') return value
  const text = scalarText(value)?.trim()
  if (text !== undefined && TRUE.test(text)) return true
  if (text !== undefined && FALSE.test(text)) return false
  throw new RecordError(`expected true, false, yes, no, 1 or 0, but found ${kindOf(value)} that is none of them`)
}
