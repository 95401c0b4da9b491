import { Decimal, isDecimal } from './decimal.ts'
import { RecordError, errorMessage } from './errors.ts'
import { type Value, type ValueObject, asBuffer, isBytes, isDate, isMap, isObject, narrowInteger } from './values.ts'

/** Both are the limits of Jackson, which Java Connect parses with. */
export const MAX_JSON_DEPTH = 1000
export const MAX_NUMBER_LENGTH = 1000
/** In one document. A value of three bytes can take a hundred in memory, so its size alone is no guard. */
export const MAX_VALUES = 1_000_000
/** What an object or array counts as. */
const CONTAINER_VALUES = 3

/** Matches the end of every number that a double might not write back as it was, and little else. */
// The repeat is spelt out, since V8 matches that six times as fast as {15}.
const DOUBTFUL_NUMBER = new RegExp(String.raw`\d(?:${'[\\d.]'.repeat(15)}[\d.]?|\.0+|[eE][+-]?\d+)(?:[\s,}\]]|$)`)
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/
/** Starts a string that stands in for a number. Random, so that no input can hold it. */
const MARK = `#${Math.random().toString(36).slice(2)}${Math.random().toString(36).slice(2)}#`

/** Reads a number in JSON syntax without losing digits, or gives undefined if the text is not one. */
export function parseNumber(text: string): number | bigint | Decimal | undefined {
  if (text.length > MAX_NUMBER_LENGTH || !NUMBER.test(text)) return undefined
  if (!/[.eE]/.test(text)) return text.length < 16 ? Number(text) : narrowInteger(BigInt(text))
  const near = Number(text)
  if (Number.isInteger(near)) return new Decimal(text)
  return (text.length < 16 && !/[eE]/.test(text)) || String(near) === text ? near : new Decimal(text)
}

/** Parses JSON, keeping every number's digits. A leading byte-order mark is ignored. Throws a RecordError. */
export function parseJson(input: string): Value {
  const text = input.charCodeAt(0) === 0xfeff ? input.slice(1) : input
  const doubtful = DOUBTFUL_NUMBER.test(text)
  const marked = doubtful || text.length > 2 * MAX_JSON_DEPTH ? markNumbers(text) : text
  if (marked === text) return parseNative(text)
  try {
    return restoreNumbers(JSON.parse(marked) as Value)
  } catch {
    // The message must point into the text that the user has.
    return parseNative(text)
  }
}

function parseNative(text: string): Value {
  try {
    return JSON.parse(text) as Value
  } catch (error) {
    // V8 quotes the text around the fault, which would copy record content into logs.
    throw new RecordError(
      `Not valid JSON: ${errorMessage(error).replace(/(?:^|, )(?:\.\.\.)?".*is not valid JSON$/s, '') || 'unexpected text'}`,
    )
  }
}

/** Enforces the limits, and wraps each number that JSON.parse would change in a marked string. */
function markNumbers(text: string): string {
  let marked = ''
  let copied = 0
  let depth = 0
  let values = 0
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code === 0x22) {
      at = endOfString(text, at)
    } else if (code === 0x2c) {
      values++
    } else if (code === 0x5b || code === 0x7b) {
      values += CONTAINER_VALUES
      if (++depth > MAX_JSON_DEPTH) throw new RecordError(`JSON is nested deeper than ${MAX_JSON_DEPTH} levels`)
    } else if (code === 0x5d || code === 0x7d) {
      depth--
    } else if (code === 0x2d || isDigit(code)) {
      let end = at + 1
      while (isDigit(text.charCodeAt(end))) end++
      const integerEnd = end
      while (isNumberPart(text.charCodeAt(end))) end++
      if (end - at > MAX_NUMBER_LENGTH) throw new RecordError(`A number is longer than ${MAX_NUMBER_LENGTH} characters`)
      if (end - at >= 16 || end > integerEnd) {
        const token = text.slice(at, end)
        if (DOUBTFUL_NUMBER.test(token) && NUMBER.test(token) && !isMemberName(text, end)) {
          marked += `${text.slice(copied, at)}"${MARK}${token}"`
          copied = end
        }
      }
      at = end - 1
    }
    if (values > MAX_VALUES) throw new RecordError(`JSON holds more than ${MAX_VALUES} values`)
  }
  return copied === 0 ? text : marked + text.slice(copied)
}

function isDigit(code: number): boolean {
  return code >= 0x30 && code <= 0x39
}

function isNumberPart(code: number): boolean {
  return isDigit(code) || code === 0x2e || code === 0x65 || code === 0x45 || code === 0x2b || code === 0x2d
}

/** Quoting a number in front of a colon would turn broken JSON into valid JSON. */
function isMemberName(text: string, end: number): boolean {
  let at = end
  while (text.charCodeAt(at) <= 0x20) at++
  return text.charCodeAt(at) === 0x3a
}

function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let before = quote - 1
    while (text.charCodeAt(before) === 0x5c) before--
    if ((quote - before) % 2 === 1) return quote
  }
  return text.length
}

function restoreNumbers(value: Value): Value {
  if (typeof value === 'string') return value.startsWith(MARK) ? parseNumber(value.slice(MARK.length))! : value
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map(restoreNumbers)
  const object = value as ValueObject
  for (const name in object) object[name] = restoreNumbers(object[name]!)
  return object
}

/**
 * Writes compact JSON, keeping every number's digits. Bytes become base64, a time RFC 3339 text, and a map whose keys
 * are not text an array of pairs. NaN and the infinities, which JSON lacks, become text as they do in Java.
 */
export function stringifyJson(value: Value): string {
  return isNative(value) ? JSON.stringify(value) : stringifyExact(value)
}

function isNative(value: Value | undefined): boolean {
  if (typeof value === 'number') return Number.isFinite(value)
  if (typeof value !== 'object' || value === null) return typeof value !== 'bigint'
  if (Array.isArray(value)) return value.every(isNative)
  if (!isObject(value)) return false
  for (const name in value) if (!isNative(value[name])) return false
  return true
}

function stringifyExact(value: Value | undefined): string {
  if (typeof value === 'string') return JSON.stringify(value)
  if (typeof value === 'number') return Number.isFinite(value) ? String(value) : `"${value}"`
  if (typeof value !== 'object' || value === null) return String(value ?? null)
  if (Array.isArray(value)) return `[${value.map(stringifyExact).join(',')}]`
  if (!isObject(value)) {
    if (isDecimal(value)) return value.text
    if (isBytes(value)) return `"${asBuffer(value).toString('base64')}"`
    if (isDate(value)) return JSON.stringify(value)
    if (isMap(value)) return stringifyExact([...value])
  }
  let members = ''
  for (const name of Object.keys(value)) {
    if (value[name] !== undefined) members += `${members && ','}${JSON.stringify(name)}:${stringifyExact(value[name])}`
  }
  return `{${members}}`
}
