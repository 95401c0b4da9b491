import {
  type ConnectRecord,
  type Header,
  RecordError,
  type Schema,
  type Settings,
  type Value,
  type ValueObject,
  defineTransform,
  getMember,
  isObject,
  kindOf,
} from '../../api/index.ts'
import { planEdits } from '../edit-plan.ts'
import { Edits } from '../edits.ts'
import { type Plan, VALUE, perSchema, withHeaders, withTopic } from '../plan.ts'
import { planRequiredRead, requireObject, required } from '../structs.ts'
import { type MetadataRead, planMetadata } from './metadata.ts'
import { SETTINGS, deleteHandling } from './settings.ts'

type Options = Settings<typeof SETTINGS>

export const extractNewRecordState = defineTransform({
  name: 'io.debezium.transforms.ExtractNewRecordState',
  aliases: ['io.debezium.transforms.UnwrapFromEnvelope'],
  doc: "Replaces a Debezium change event with the row's new state.",
  settings: SETTINGS,
  open(settings) {
    const { deletes, keepTombstones } = deleteHandling(settings)
    const { 'add.headers': wanted = [], 'add.headers.prefix': prefix, 'route.by.field': routeBy } = settings
    const tombstoneHeaders = wanted
      .filter(({ field }) => field === 'op')
      .map(({ name }): Header => ({ key: prefix + name, value: 'd', schema: { type: 'string' } }))
    const headersFor = perSchema((envelope) => planMetadata(wanted, prefix, envelope))
    const beforeFor = perSchema((envelope) => planRow('before', envelope, settings))
    const afterFor = perSchema((envelope) => planRow('after', envelope, settings))

    return (record) => {
      if (record.value === null) {
        return keepTombstones ? withHeaders(record, [...record.headers, ...tombstoneHeaders]) : null
      }
      if (!isEnvelope(record.value, record.valueSchema)) return record
      const { before = null, after = null, op } = record.value
      const row = after ?? before
      // With neither state it is a truncate, or the delete of a row whose old state the database does not log.
      if (after === null && (deletes === 'drop' || (before === null && op !== 'd'))) return null
      const planFor = after === null ? beforeFor : afterFor
      const plan =
        after === null && (deletes === 'tombstone' || before === null) ? undefined : planFor(record.valueSchema)
      const unwrapped = VALUE.with(record, plan ? plan.apply(row, record) : null, plan?.schema)
      return route(addHeaders(unwrapped, headersFor(record.valueSchema), record.value), row, routeBy)
    }
  },
})

function isEnvelope(value: Value, schema: Schema | undefined): value is ValueObject {
  if (!isObject(value)) return false
  if (schema) return schema.name?.endsWith('.Envelope') ?? false
  return typeof value.op === 'string' && isObject(value.source) && ('after' in value || 'before' in value)
}

function planRow(state: 'before' | 'after', envelope: Schema | undefined, settings: Options): Plan {
  const rewrites = deleteHandling(settings).deletes === 'rewrite'
  const edits = new Edits()
  const text: Schema = { type: 'string', optional: true }
  if (rewrites) edits.at(['__deleted']).insert = { schema: text, read: () => String(state === 'before') }
  const added = planMetadata(settings['add.fields'] ?? [], settings['add.fields.prefix'], envelope)
  for (const { name, schema = text, read } of added) {
    edits.at([name]).insert = { schema, read: (record) => read(record.value) }
  }
  const row = planRequiredRead([state], envelope, false).schema
  const plan = required(planEdits(edits, row, rewrites && settings['replace.null.with.default']))
  return { schema: plan.schema, apply: (value, record) => plan.apply(requireObject(value, [state]), record) }
}

function addHeaders(record: ConnectRecord, reads: readonly MetadataRead[], envelope: Value): ConnectRecord {
  if (reads.length === 0) return record
  const headers = [...record.headers]
  for (const { name, schema, read } of reads) {
    const value = read(envelope)
    if (value !== undefined) headers.push({ key: name, value, schema })
  }
  return withHeaders(record, headers)
}

function route(record: ConnectRecord, row: Value, column: string | undefined): ConnectRecord {
  if (column === undefined || !isObject(row)) return record
  const topic = getMember(row, column)
  if (topic !== null && typeof topic !== 'string') {
    throw new RecordError(`route.by.field needs text in ${column}, but found ${kindOf(topic)}`)
  }
  return topic?.trim() ? withTopic(record, topic) : record
}
