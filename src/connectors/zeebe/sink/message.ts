import {
  type Entry,
  type Problem,
  RecordError,
  type SinkRecord,
  type Value,
  errorKind,
  errorMessage,
  isDate,
  isNumeric,
  isObject,
  isTombstone,
  javaText,
  kindOf,
  stringifyJson,
} from '../../../api/index.ts'
import type { PublishMessageRequest } from '../gateway/gateway.ts'
import { documentOf } from './document.ts'
import { durationMs } from './duration.ts'
import { type Selector, readsValue } from './selector.ts'
import type { SinkSettings } from './settings.ts'

export type Message = Entry & PublishMessageRequest

const CONVERSIONS = {
  'message.path.messageName': toFilledText,
  'message.path.correlationKey': toText,
  'message.path.messageId': toFilledText,
  'message.path.timeToLive': toDuration,
  'message.path.variables': toVariables,
}

type PathKey = keyof typeof CONVERSIONS
type Part<K extends PathKey> = (record: SinkRecord, document: Value) => ReturnType<(typeof CONVERSIONS)[K]>

const PATH_KEYS = Object.keys(CONVERSIONS) as PathKey[]

const REQUIRED = ['message.path.messageName', 'message.path.correlationKey', 'message.path.messageId'] as const

/** Gives the function that maps a record to its message, or to undefined if it has no value to make one from. */
export function compileMapping(settings: SinkSettings): (record: SinkRecord) => Message | undefined {
  const needsJson = PATH_KEYS.some((key) => readsValue(settings[key]))
  const needsValue = REQUIRED.some((key) => readsValue(settings[key]))
  const name = compilePart(settings, 'message.path.messageName')!
  const correlationKey = compilePart(settings, 'message.path.correlationKey')!
  const messageId = compilePart(settings, 'message.path.messageId') ?? positionOf
  const timeToLive = compilePart(settings, 'message.path.timeToLive')
  const variables = compilePart(settings, 'message.path.variables')
  const defaultTimeToLive = settings['zeebe.client.message.timeToLive']

  return (record) => {
    const document = needsJson ? documentOf(record.value, record.valueSchema) : record.value
    if (document === null && (needsValue || isTombstone({ ...record, value: null }))) return undefined
    const key = correlationKey(record, document)
    return {
      // Messages without a key only start processes, so none needs to wait for another.
      key: key || undefined,
      name: name(record, document),
      correlationKey: key,
      messageId: messageId(record, document),
      timeToLive: timeToLive?.(record, document) ?? defaultTimeToLive,
      variables: variables?.(record, document),
    }
  }
}

/** A constant that would refuse every record is refused itself. */
export function checkConstants(settings: SinkSettings): Problem[] {
  return PATH_KEYS.filter((key) => settings[key]?.kind === 'constant').flatMap((key): Problem[] => {
    try {
      compilePart(settings, key)!({} as SinkRecord, null)
    } catch (error) {
      return [{ key, message: errorMessage(error) }]
    }
    const message = `${key} is a constant, so Zeebe keeps only the first message of each name and correlation key`
    return key === 'message.path.messageId' ? [{ key, message, warning: true }] : []
  })
}

function compilePart<K extends PathKey>(settings: SinkSettings, key: K): Part<K> | undefined {
  const selector: Selector | undefined = settings[key]
  if (selector === undefined) return undefined
  const convert = CONVERSIONS[key]
  return (record, document) => {
    try {
      return convert(selector.read(record, document), selector, document) as ReturnType<Part<K>>
    } catch (error) {
      if (errorKind(error) !== 'record') throw error
      throw new RecordError(`${key} (${selector.text}): ${errorMessage(error)}`)
    }
  }
}

function positionOf({ origin }: SinkRecord): string {
  return `${origin.topic}:${origin.partition}:${origin.offset}`
}

/** Numbers in the value are spelt as the Java connector spells them, so that keys stay the same. */
function toText(found: Value | undefined, selector: Selector): string {
  if (typeof found === 'string') return found
  if (isDate(found)) return String(found.getTime())
  if (typeof found === 'boolean' || isNumeric(found)) return readsValue(selector) ? javaText(found) : String(found)
  throw new RecordError(`found ${kindOf(found)} where text, a number or a boolean is needed`)
}

function toFilledText(found: Value | undefined, selector: Selector): string {
  const text = toText(found, selector)
  if (text === '') throw new RecordError('found empty text')
  return text
}

function toDuration(found: Value | undefined): number | undefined {
  const isUnset = found === undefined || found === null || (typeof found === 'string' && found.trim() === '')
  return isUnset ? undefined : durationMs(found)
}

function toVariables(found: Value | undefined, selector: Selector, document: Value): string | undefined {
  const variables = found === undefined && selector.kind === 'path' ? document : documentOf(found ?? null)
  if (variables === null) return undefined
  if (isObject(variables)) return stringifyJson(variables)
  throw new RecordError(`found ${kindOf(found)} where a JSON object is needed`)
}
