import {
  type Decimal,
  RecordError,
  type Value,
  type ValueObject,
  asBuffer,
  isBytes,
  isDate,
  isNumeric,
  isObject,
  kindOf,
  setMember,
} from '../../api/index.ts'
import { toComment } from './convert.ts'

/** Turns into text what Gorse would refuse (booleans) or round (long integers), and what JSON lacks. */
export function toLabels(value: Value): Value {
  if (typeof value === 'string' || value === null) return value
  if (typeof value === 'boolean') return String(value)
  if (isObject(value)) return objectLabels(value)
  if (isNumeric(value)) return isLongInteger(value) ? String(value) : value
  if (Array.isArray(value)) {
    // One long integer as text would leave a list of numbers mixed.
    return value.every(isNumeric) && value.some(isLongInteger) ? value.map(String) : value.map(toLabels)
  }
  if (isDate(value)) return value.toISOString()
  if (isBytes(value)) return asBuffer(value).toString('base64')
  return Object.fromEntries([...value].map(([name, member]) => [toComment(name), toLabels(member)]))
}

function objectLabels(object: ValueObject): ValueObject {
  let labels = object
  for (const name in object) {
    const label = toLabels(object[name]!)
    if (label === object[name]) continue
    if (labels === object) labels = { ...object }
    setMember(labels, name, label)
  }
  return labels
}

function isLongInteger(value: number | bigint | Decimal): boolean {
  return typeof value !== 'number' && !Number.isSafeInteger(Number(value)) && /^-?\d+$/.test(String(value))
}

/** For users and items, where one bad label makes Gorse refuse a whole request without saying which row it was. */
export function toCheckedLabels(value: Value): Value {
  const labels = toLabels(value)
  checkLabels(labels, '')
  return labels
}

function checkLabels(labels: Value, path: string): void {
  if (typeof labels === 'string') return
  if (isObject(labels)) {
    for (const name in labels) checkLabels(labels[name]!, path ? `${path}.${name}` : name)
    return
  }
  const fault = Array.isArray(labels) ? listFault(labels) : numberFault(labels)
  if (fault) throw new RecordError(`${path ? `label ${path.slice(0, 200)}` : 'the value'} ${fault}`)
}

function listFault(list: readonly Value[]): string | undefined {
  if (list.every((entry) => typeof entry === 'string')) return undefined
  if (list.every(isNumeric)) return list.map(numberFault).find(Boolean)
  const kinds = [...new Set(list.map(kindOf))].join(' and ')
  return `is a list that holds ${kinds}, but Gorse takes only lists of text and lists of numbers`
}

function numberFault(value: Value): string | undefined {
  return Number.isFinite(Number(value)) ? undefined : 'is a number that Gorse cannot store'
}
