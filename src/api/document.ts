import { parseJson } from './json.ts'
import { decodeText } from './text.ts'
import { type Value, isBytes } from './values.ts'

/** A record's value as data, whichever converter delivered it: text and bytes are parsed as JSON. */
export function asDocument(value: Value): Value {
  if (typeof value === 'string') return parseJson(value)
  if (!isBytes(value)) return value
  return parseJson(decodeText(value))
}
