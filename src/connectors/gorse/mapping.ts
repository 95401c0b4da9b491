import { RecordError, type SinkRecord, type Value, asDocument, errorKind, isObject, kindOf } from '../../api/index.ts'
import { configuredEntity } from './check.ts'
import { guessEntity } from './entity.ts'
import type { GorseEntry } from './entries.ts'
import { feedbackGuard } from './feedback-guard.ts'
import { ROW_MAPPERS } from './rows.ts'
import type { GorseSettings } from './settings.ts'
import { toElement } from './sources.ts'
import { tombstoneMapper } from './tombstones.ts'

type Mapper = (record: SinkRecord) => GorseEntry | (GorseEntry | RecordError)[] | undefined

/** A router transform can make a new topic name for every record. */
const MAX_REMEMBERED_TOPICS = 10_000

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

  const toEntry = (record: SinkRecord, value: Value): GorseEntry => {
    if (!isObject(value)) throw new RecordError(`Expected a JSON object, but found ${kindOf(value)}`)
    const element = toElement(record, value)
    guard?.(element)
    return toRow(element)
  }
  return (record) => {
    // Twice, since JSON inside a JSON string must mean the same from StringConverter as from JsonConverter.
    const document = isObject(record.value) ? record.value : asDocument(asDocument(record.value))
    if (document === null) return toRemoval(record)
    if (!Array.isArray(document)) return toEntry(record, document)
    return document.map((value) => orRefusal(() => toEntry(record, value)))
  }
}

function orRefusal(map: () => GorseEntry): GorseEntry | RecordError {
  try {
    return map()
  } catch (error) {
    if (errorKind(error) !== 'record') throw error
    return error as RecordError
  }
}
