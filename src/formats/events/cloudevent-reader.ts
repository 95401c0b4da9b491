import { isUtf8 } from 'node:buffer'
import {
  type Converted,
  type Header,
  type Incoming,
  RecordError,
  type Schema,
  type Value,
  type ValueObject,
  decodeText,
  defineEventReader,
  errorMessage,
  isObject,
  kindOf,
  stringifyJson,
} from '../../api/index.ts'
import { readJson } from '../json/read-json.ts'
import { fromBase64 } from '../scalars.ts'
import { CONTENT_TYPE, HEADER_PREFIX, isJsonType, isStructuredType, rfc3339 } from './attributes.ts'
import { withTrueHour } from './kie-time.ts'
import { KIE_PACKAGE } from './settings.ts'

const STRING: Schema = { type: 'string' }
const MAX_ATTRIBUTES = 1000
const REQUIRED = ['specversion', 'id', 'source', 'type']
/** Header keys of the attributes that the specification defines. */
const KEYS = new Map(
  [...REQUIRED, 'time', 'subject', 'datacontenttype', 'dataschema'].map((name) => [name, HEADER_PREFIX + name]),
)
const JSON_FORMAT = /^\s*application\/cloudevents(?:\+json)?\s*(?:;|$)/i
const TEXT_TYPE = /^(?:text\/|[^/;]+\/(?:[^;]*\+)?xml\s*(?:;|$))/i
const OTHER_CHARSET = /;\s*charset\s*=(?!\s*"?(?:utf-?8|us-ascii))/i

export const cloudEventReader = defineEventReader({
  name: `${KIE_PACKAGE}.CloudEventReader`,
  aliases: ['cloudevents', 'cloudevent'],
  doc: "CloudEvents in structured mode, binary mode or KIE's form. The value is the data; attributes become `ce_` headers.",
  open: () => ({
    readEvent(bytes, from) {
      try {
        const event = readEvent(bytes, from)
        if ((event.headers?.length ?? 0) <= MAX_ATTRIBUTES) return event
        throw new RecordError(`The event has more than ${MAX_ATTRIBUTES} attributes`)
      } catch (error) {
        throw new RecordError(
          `${errorMessage(error)}. If this topic does not hold CloudEvents, set event.topics.${from.topic}.reader (raw reads plain JSON)`,
        )
      }
    },
  }),
})

function readEvent(bytes: Buffer | null, from: Incoming): Converted {
  let contentType: string | undefined
  const attributes: Header[] = []
  for (const { key, value } of from.headers) {
    const name = key.toLowerCase()
    if (value === null) continue
    if (name === CONTENT_TYPE) contentType = value.toString()
    else if (name.startsWith(HEADER_PREFIX)) attributes.push(attribute(name, decodeText(value)))
  }
  const declared = contentType !== undefined && isStructuredType(contentType)
  if (!declared && textOf(attributes, 'specversion') !== undefined) return readBinary(bytes, attributes, contentType)
  if (bytes === null) return { value: null }
  if (declared && !JSON_FORMAT.test(contentType!)) {
    throw new RecordError('Its content-type is a batch, or an event format other than JSON')
  }
  const event = readJson(bytes)
  if (!isObject(event)) throw new RecordError(`A CloudEvent must be a JSON object, but this is ${kindOf(event)}`)
  return readStructured(event, declared, from)
}

function readBinary(bytes: Buffer | null, headers: Header[], contentType: string | undefined): Converted {
  requireAttributes(headers, `header ${HEADER_PREFIX}`)
  const declared = textOf(headers, 'datacontenttype')
  if (declared === undefined && contentType !== undefined) headers.push(attribute('ce_datacontenttype', contentType))
  return { value: bytes?.length ? decodeData(bytes, contentType ?? declared ?? 'application/json') : null, headers }
}

function readStructured(event: ValueObject, declared: boolean, from: Incoming): Converted {
  const headers: Header[] = []
  let extended = false
  for (const member in event) {
    const value = event[member]!
    if (member === 'data' || member === 'data_base64' || value === null) continue
    const name = KEYS.has(member) ? member : member.toLowerCase()
    if (name === 'data') throw new RecordError(`The event's member ${member} must be spelled data`)
    if (name !== member && Object.hasOwn(event, name)) continue
    const key = KEYS.get(name)
    if (key === undefined) extended = true
    else if (isObject(value) || Array.isArray(value)) throw new RecordError(`The event's ${name} must be text`)
    let text = typeof value === 'string' ? value : stringifyJson(value)
    if (name === 'time' && !declared && isFromKie(event)) text = withTrueHour(text, from.timestamp)
    headers.push(attribute(key ?? HEADER_PREFIX + name, text))
  }
  // KIE asks for nothing but data. That is enough here too, unless it looks like plain JSON that has such a member.
  const kieWouldRead = !declared && event.data !== undefined && (!extended || event.specversion !== undefined)
  if (!kieWouldRead) requireAttributes(headers, '')
  return { value: dataOf(event, headers), headers }
}

function isFromKie({ source }: ValueObject): boolean {
  return typeof source === 'string' && source.startsWith('/process/')
}

function dataOf({ data = null, data_base64: base64 = null }: ValueObject, headers: Header[]): Value {
  if (base64 === null) return data
  if (data !== null) throw new RecordError('The event has both data and data_base64')
  return decodeData(fromBase64(base64, 'data_base64'), textOf(headers, 'datacontenttype') ?? '')
}

function decodeData(bytes: Buffer, contentType: string): Value {
  if (isJsonType(contentType)) return readJson(bytes)
  return TEXT_TYPE.test(contentType.trimStart()) && !OTHER_CHARSET.test(contentType) && isUtf8(bytes)
    ? decodeText(bytes)
    : bytes
}

/** Always text, so that an id of `42` is not turned into a number. */
function attribute(key: string, text: string): Header {
  return { key, value: key === 'ce_time' ? (rfc3339(text) ?? text) : text, schema: STRING }
}

function textOf(headers: readonly Header[], name: string): string | undefined {
  const key = KEYS.get(name)
  return headers.findLast((header) => header.key === key)?.value as string | undefined
}

function requireAttributes(headers: readonly Header[], label: string): void {
  const missing = REQUIRED.filter((name) => !textOf(headers, name))
  if (missing.length > 0)
    throw new RecordError(`Not a CloudEvent: it has no ${missing.map((name) => label + name).join(', ')}`)
}
