import { randomUUID } from 'node:crypto'
import {
  type ConnectRecord,
  type Outgoing,
  type RawHeader,
  RecordError,
  type Value,
  asBuffer,
  defineEventWriter,
  headerText,
  isBytes,
  isDate,
  stringifyJson,
} from '../../api/index.ts'
import { readJson } from '../json/read-json.ts'
import { CONTENT_TYPE, HEADER_PREFIX, isJsonType, isStructuredType, rfc3339, uriReference } from './attributes.ts'
import { eventData } from './raw-json.ts'
import { KIE_PACKAGE } from './settings.ts'

/** One writer serves every connector, so a connector's settings come with each record. */
export interface CloudEventOutgoing extends Outgoing {
  readonly cloudEvents?: {
    readonly connector: string
    readonly mode: 'structured' | 'binary'
    readonly type: string | undefined
    readonly source: string | undefined
  }
}

type Attributes = Record<string, string>

const JSON_DATA = 'application/json'
const STRUCTURED: RawHeader = { key: CONTENT_TYPE, value: Buffer.from('application/cloudevents+json; charset=UTF-8') }

export const cloudEventWriter = defineEventWriter({
  name: `${KIE_PACKAGE}.CloudEventWriter`,
  aliases: ['cloudevents', 'cloudevent'],
  doc: "CloudEvents 1.0 in structured or binary mode. The record's `ce_` headers become attributes.",
  open: () => ({
    writeEvent(value, to: CloudEventOutgoing) {
      const attributes = attributesOf(to)
      const others = to.headers.filter(({ key }) => attributeName(key) === undefined)
      to.headers.splice(0, Infinity, ...others)
      const write = to.cloudEvents?.mode === 'binary' ? writeBinary : writeStructured
      return write(eventData(value, to), attributes, to.headers)
    },
  }),
})

/** The attribute that a header stands for, in the lower-case letters and digits that CloudEvents allows. */
function attributeName(key: string): string | undefined {
  const lower = key.toLowerCase()
  if (lower === CONTENT_TYPE) return 'datacontenttype'
  return lower.startsWith(HEADER_PREFIX) ? lower.slice(HEADER_PREFIX.length).replace(/[^a-z\d]/g, '') : undefined
}

function attributesOf({ record, cloudEvents: settings }: CloudEventOutgoing): Attributes {
  const given = fromHeaders(record)
  const { event } = record
  return {
    specversion: '1.0',
    id: event?.id ?? randomUUID(),
    type: settings?.type ?? event?.type ?? record.topic,
    ...given,
    source: uriReference(
      given.source ?? settings?.source ?? event?.source ?? `/connectors/${settings?.connector ?? ''}`,
    ),
    time: given.time ?? new Date(record.timestamp ?? Date.now()).toISOString(),
  }
}

function fromHeaders({ headers }: ConnectRecord): Attributes {
  const attributes: Attributes = {}
  const spellings = new Map<string, string>()
  for (const { key, value, schema } of headers) {
    const name = attributeName(key)
    if (name === undefined || name === 'specversion' || value === null || value === '') continue
    const text = isDate(value) ? value.toISOString() : headerText(value, schema)
    if (name === 'datacontenttype' && isStructuredType(text)) continue
    if (name === '' || name === 'data')
      throw new RecordError(`The header ${key} cannot be a CloudEvents attribute. Rename it`)
    const twin = spellings.get(name) ?? key
    if (twin !== key && attributes[name] !== checked(name, text)) {
      throw new RecordError(
        `The headers ${twin} and ${key} differ, but would both be the attribute ${name}. Rename one`,
      )
    }
    spellings.set(name, key)
    attributes[name] = checked(name, text)
  }
  return attributes
}

function checked(name: string, text: string): string {
  if (name === 'dataschema') {
    if (!URL.canParse(text)) throw new RecordError('The header ce_dataschema must be an absolute URI')
    return uriReference(text)
  }
  if (name !== 'time') return text
  const time = rfc3339(text)
  if (time && isRealTime(time)) return time
  throw new RecordError('The header ce_time must be a time with an offset, such as 2025-06-03T08:15:00+02:00')
}

/** `Date.parse` lets 30 February and 24:00 through as the next day. */
function isRealTime(time: string): boolean {
  const local = time.slice(0, 19)
  return !Number.isNaN(Date.parse(time)) && new Date(`${local}Z`).toISOString().startsWith(local)
}

/** The declared content type, if the data is text or bytes that can go out as they are under it. */
function verbatimType(data: Value, { datacontenttype: type }: Attributes): string | undefined {
  return type !== undefined && (isBytes(data) || (typeof data === 'string' && !isJsonType(type))) ? type : undefined
}

function jsonType({ datacontenttype: type }: Attributes): string {
  return type !== undefined && isJsonType(type) ? type : JSON_DATA
}

/** KIE needs a `data` member and a JSON content type, so bytes go in `data_base64` only under a type of their own. */
function writeStructured(data: Value, attributes: Attributes, headers: RawHeader[]): Buffer {
  const verbatim = verbatimType(data, attributes)
  if (verbatim !== undefined && isBytes(data) && isJsonType(verbatim)) {
    return writeStructured(readJson(asBuffer(data)), attributes, headers)
  }
  const member = verbatim !== undefined && isBytes(data) ? 'data_base64' : 'data'
  attributes.datacontenttype = verbatim ?? jsonType(attributes)
  headers.push(STRUCTURED)
  return Buffer.from(`${JSON.stringify(attributes).slice(0, -1)},"${member}":${stringifyJson(data)}}`)
}

function writeBinary(data: Value, attributes: Attributes, headers: RawHeader[]): Buffer | null {
  for (const name in attributes) {
    if (name !== 'datacontenttype') headers.push({ key: HEADER_PREFIX + name, value: Buffer.from(attributes[name]!) })
  }
  if (data === null) return null
  const verbatim = verbatimType(data, attributes) ?? (isBytes(data) ? 'application/octet-stream' : undefined)
  headers.push({ key: CONTENT_TYPE, value: Buffer.from(verbatim ?? jsonType(attributes)) })
  if (isBytes(data)) return asBuffer(data)
  return Buffer.from(verbatim !== undefined && typeof data === 'string' ? data : stringifyJson(data))
}
