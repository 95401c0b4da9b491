import { type SinkRecord, type Value, decodeText, isBytes, isObject, parseJson } from '../../api/index.ts'
import { toId } from './convert.ts'
import type { Entity } from './entity.ts'
import { type Removal, UNADDRESSABLE } from './entries.ts'
import { type FieldReader, fieldReader } from './fields.ts'
import { type GorseSettings, forTopic } from './settings.ts'
import { type Element, type Field, toElement } from './sources.ts'

export const ID_FIELDS: Record<Entity, readonly Field[]> = {
  user: ['user_id'],
  item: ['item_id'],
  feedback: ['feedback_type', 'user_id', 'item_id'],
}

/** Maps a topic's tombstones. The ids come from the key, read with the paths that a value is read with. */
export function tombstoneMapper(
  settings: GorseSettings,
  topic: string,
  entity: Entity,
): (record: SinkRecord) => Removal | undefined {
  const action = forTopic(settings['topic.<topic>.tombstones'], topic)[0]?.value ?? settings['gorse.tombstones']
  if (action === 'skip' || (action === 'hide' && entity !== 'item')) return () => undefined
  const readers = ID_FIELDS[entity].map((field) => fieldReader(settings, topic, field))
  const request = action === 'hide' ? ({ method: 'PATCH', body: '{"IsHidden":true}' } as const) : undefined
  return (record) => {
    const key = keyData(record.key)
    const element = toElement(record, isObject(key) ? key : {})
    const plainId = isObject(key) || entity === 'feedback' ? null : key
    const ids = readers.map((reader) => pathPart(reader, element, plainId))
    return { barrier: true, group: entity, method: 'DELETE', path: `${entity}/${ids.join('/')}`, ...request }
  }
}

/** A key that is a JSON object or string means the same whichever converter read it. */
function keyData(key: Value): Value {
  const text = isBytes(key) ? decodeText(key) : key
  return typeof text === 'string' && /^\s*(?:\{\s*"|".*"\s*$)/s.test(text) ? parseJson(text) : text
}

function pathPart(reader: FieldReader, element: Element, plainId: Value): string {
  const id = reader.optional(element, toId) ?? (plainId === null ? undefined : reader.convert(plainId, toId))
  if (id === undefined) throw reader.refusal("the tombstone's key has no value there")
  if (UNADDRESSABLE.test(id)) throw reader.refusal('Gorse cannot delete or hide an id that holds a / or is . or ..')
  return encodeURIComponent(id)
}
