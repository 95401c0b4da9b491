import { ConfigError, type ConnectRecord, Logical } from '../api/index.ts'
import { FIELD_SETTINGS, SettingError, defineSided, pathIn } from './define.ts'
import { planEdits } from './edit-plan.ts'
import { Edits, type Insert } from './edits.ts'
import { rebuild } from './plan.ts'
import { required } from './structs.ts'

const SETTINGS = {
  'topic.field': { type: 'string', doc: 'A field for the topic. End any of these names with ! to make it required.' },
  'partition.field': { type: 'string', doc: 'A field for the partition.' },
  'offset.field': { type: 'string', doc: 'A field for the offset. Sinks only.' },
  'timestamp.field': { type: 'string', doc: "A field for the record's timestamp." },
  'static.field': { type: 'string', doc: 'A field for static.value.' },
  'static.value': { type: 'string', keepBlank: true, doc: 'A fixed text.' },
  ...FIELD_SETTINGS,
} as const

type FieldKey = Extract<keyof typeof SETTINGS, `${string}.field`>

export const insertField = defineSided({
  name: 'InsertField',
  doc: "Adds fields that hold the record's position, its timestamp or a fixed text.",
  settings: SETTINGS,
  open(settings, side) {
    const text = settings['static.value']
    if (settings['static.field'] !== undefined && text === undefined) {
      throw new SettingError('static.value', 'is needed with static.field')
    }
    const inserts: Record<FieldKey, Insert> = {
      'topic.field': { schema: { type: 'string' }, read: (record) => record.topic },
      'partition.field': { schema: { type: 'int32' }, read: (record) => record.partition },
      'offset.field': { schema: { type: 'int64' }, read: offsetOf },
      'timestamp.field': {
        schema: { type: 'int64', name: Logical.timestamp, version: 1 },
        read: ({ timestamp }, hasSchema) => (hasSchema && timestamp !== undefined ? new Date(timestamp) : timestamp),
      },
      'static.field': { schema: { type: 'string' }, read: () => text },
    }
    const edits = new Edits()
    for (const [key, { schema, read }] of Object.entries(inserts)) {
      const field = settings[key as FieldKey]
      if (field === undefined) continue
      const path = pathIn(settings, key, field.replace(/[?!]$/, ''))
      if (edits.at(path).inserts() || path.some((_, depth) => edits.at(path.slice(0, depth)).insert)) {
        throw new SettingError(key, 'overlaps another inserted field')
      }
      edits.at(path).insert = { schema: { ...schema, optional: !field.endsWith('!') }, read }
    }
    if (!edits.inserts()) throw new SettingError('static.field', `set one of ${Object.keys(inserts).join(', ')}`)
    return rebuild(side, (schema) => required(planEdits(edits, schema, settings['replace.null.with.default'])))
  },
})

function offsetOf(record: ConnectRecord): number {
  if (record.origin) return record.origin.offset
  throw new ConfigError("offset.field works only in a sink, since a source's records have no offset yet")
}
