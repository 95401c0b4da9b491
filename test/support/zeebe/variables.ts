import { type ValueObject, isObject, parseJson, stringifyJson } from '../../../src/api/index.ts'
import { Refusal } from './refusal.ts'

// Variables are kept as JSON text, so that they come back with the digits that they were given.

export function checkVariables(text: string): string {
  if (text === '' || text === 'null') return '{}'
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch {
    throw new Refusal('INVALID_ARGUMENT', 'Invalid JSON value in variables')
  }
  if (isObject(value)) return text
  throw new Refusal('INVALID_ARGUMENT', "Property 'variables' is invalid: Expected document to be a root level object")
}

export function pickVariables(text: string, names: readonly string[]): string {
  if (names.length === 0) return text
  const entries = Object.entries(parseJson(text) as ValueObject)
  return stringifyJson(Object.fromEntries(entries.filter(([name]) => names.includes(name))))
}

export function mergeVariables(text: string, added: string): string {
  if (added === '{}') return text
  return stringifyJson({ ...(parseJson(text) as ValueObject), ...(parseJson(added) as ValueObject) })
}
