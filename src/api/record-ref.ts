import { headerText } from './header-text.ts'
import { parseJson } from './json.ts'
import type { Header, SinkRecord } from './records.ts'
import { decodeText } from './text.ts'
import { type Value, getMember, isBytes, isDate, isObject } from './values.ts'

/** Reads one thing from a record; undefined if it is not there. */
export type RecordRef = (record: SinkRecord) => Value | undefined

const RECORD_PARTS: Record<string, RecordRef> = {
  key: (record) => asText(record.key),
  topic: (record) => record.topic,
  partition: (record) => record.origin.partition,
  offset: (record) => record.origin.offset,
  timestamp: (record) => (record.timestamp === undefined ? undefined : new Date(record.timestamp)),
}

/**
 * Compiles the syntax that every mapping shares for what lies outside the value: `const:<text>`, `header:<name>`,
 * `record:key`, `record:key.<member>`, `record:topic`, `record:partition`, `record:offset` and `record:timestamp`.
 * Gives undefined for any other text, which is then a path into the value.
 */
export function compileRecordRef(text: string): RecordRef | undefined {
  const [, source, rest = ''] = /^(const|header|record)\s*:\s*(.*)$/is.exec(text.trim()) ?? []
  if (source === undefined) return undefined
  if (source.toLowerCase() === 'const') return () => rest
  if (source.toLowerCase() === 'header') {
    if (rest === '') throw new Error('header: needs the name of a header')
    // CloudEvents attributes are read in lower case.
    const key = /^ce_/i.test(rest) ? rest.toLowerCase() : rest
    return (record) => headerValue(record.headers.findLast((header) => header.key === key || header.key === rest))
  }
  const [first = '', ...members] = rest.split('.')
  const part = first.toLowerCase()
  if (part === 'key' && members.length > 0) return (record) => memberOfKey(record.key, members)
  if (members.length === 0 && Object.hasOwn(RECORD_PARTS, part)) return RECORD_PARTS[part]
  throw new Error(`record: must be followed by one of ${Object.keys(RECORD_PARTS).join(', ')}, or by key.<member>`)
}

/** A header that was only guessed to be a time keeps its text, in case it is used as an id. */
function headerValue(header: Header | undefined): Value | undefined {
  return header && isDate(header.value) ? headerText(header.value, header.schema) : asText(header?.value)
}

function asText(value: Value | undefined): Value | undefined {
  return isBytes(value) ? decodeText(value) : (value ?? undefined)
}

function memberOfKey(key: Value, members: readonly string[]): Value | undefined {
  const text = asText(key)
  let value = typeof text === 'string' && text.trimStart().startsWith('{') ? parseJson(text) : text
  for (const member of members) value = isObject(value) ? getMember(value, member) : undefined
  return value
}
