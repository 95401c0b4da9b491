import {
  RecordError,
  type SinkRecord,
  type Value,
  asDocument,
  errorKind,
  isObject,
  isTombstone,
  kindOf,
} from '../../api/index.ts'
import { configuredEntity } from './check.ts'
import { guessEntity } from './entity.ts'
import { type GorseEntry, sizeOf } from './entries.ts'
import { feedbackGuard } from './feedback-guard.ts'
import { fieldReader } from './fields.ts'
import { ROW_MAPPERS } from './rows.ts'
import type { GorseSettings } from './settings.ts'
import { toElement } from './sources.ts'
import { ID_FIELDS, tombstoneMapper } from './tombstones.ts'

type Mapper = (record: SinkRecord) => GorseEntry | (GorseEntry | RecordError)[] | undefined

/** A router transform can make a new topic name for every record. */
const MAX_REMEMBERED_TOPICS = 10_000
const MAX_ELEMENTS = 50_000
/** Every row can repeat the record's key or a header. */
const MAX_ROWS_MIB = 64

/** Maps records to entries. Each topic's mapping is compiled when its first record comes. */
export function recordMapper(settings: GorseSettings): Mapper {
  const mappers = new Map<string, Mapper>()
  return (record) => {
    let mapper = mappers.get(record.topic)
    if (!mapper) {
      if (mappers.size >= MAX_REMEMBERED_TOPICS) mappers.clear()
      mappers.set(record.topic, (mapper = topicMapper(settings, record.topic)))
    }
    return mapper(record)
  }
}

function topicMapper(settings: GorseSettings, topic: string): Mapper {
  const configured = configuredEntity(settings, topic)
  const entity = configured ?? guessEntity(topic)
  const toRow = ROW_MAPPERS[entity](settings, topic)
  const guard = configured || entity === 'feedback' ? undefined : feedbackGuard(settings, topic, entity)
  const toRemoval = tombstoneMapper(settings, topic, entity)
  // As a user or an item, an event without data would blank the stored row.
  const takesBareEvents =
    entity === 'feedback' &&
    ID_FIELDS.feedback.every((field) => fieldReader(settings, topic, field).sources?.some(({ inValue }) => !inValue))

  const toEntry = (record: SinkRecord, value: Value): GorseEntry => {
    if (!isObject(value)) throw new RecordError(`Expected a JSON object, but found ${kindOf(value)}`)
    const element = toElement(record, value)
    guard?.(element)
    return toRow(element)
  }
  return (record) => {
    // Twice, since JSON inside a JSON string must mean the same from StringConverter as from JsonConverter.
    const document = isObject(record.value) ? record.value : asDocument(asDocument(record.value))
    if (document === null) {
      if (isTombstone({ ...record, value: null })) return toRemoval(record)
      return takesBareEvents ? toEntry(record, {}) : undefined
    }
    if (!Array.isArray(document)) return toEntry(record, document)
    return mapElements(document, (value) => toEntry(record, value))
  }
}

function mapElements(elements: readonly Value[], map: (value: Value) => GorseEntry): (GorseEntry | RecordError)[] {
  if (elements.length > MAX_ELEMENTS) throw new RecordError(`The array has more than ${MAX_ELEMENTS} elements`)
  let size = 0
  return elements.map((value) => {
    const entry = orRefusal(() => map(value))
    size += entry instanceof Error ? entry.message.length : sizeOf(entry)
    if (size > MAX_ROWS_MIB * 2 ** 20) throw new RecordError(`The array's rows take more than ${MAX_ROWS_MIB} MiB`)
    return entry
  })
}

function orRefusal(map: () => GorseEntry): GorseEntry | RecordError {
  try {
    return map()
  } catch (error) {
    if (errorKind(error) !== 'record') throw error
    return error as RecordError
  }
}
