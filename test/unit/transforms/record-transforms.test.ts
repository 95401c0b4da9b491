import type { PredicatePlugin } from '../../../src/api/index.ts'
import { openPlugin, pluginProblems, sinkRecord } from '../../support/plugin.ts'
import { changeEvent } from '../../support/transforms/change-events.ts'
import { openTransform, pluginNamed, transformed } from '../../support/transforms/steps.ts'

type Config = Record<string, string>

test.each<[string, Config, string]>([
  ['RegexRouter', { regex: 'shop\\.(?<table>.*)', replacement: 'db-${table}' }, 'db-orders'],
  ['RegexRouter', { regex: 'shop', replacement: 'x' }, 'shop.orders'],
  ['TimestampRouter', {}, 'shop.orders-20231114'],
  ['TimestampRouter', { 'topic.format': '${timestamp}.${topic}', 'timestamp.format': 'yy-ww' }, '23-46.shop.orders'],
])('%s with %j routes to %s and keeps the origin', async (name, config, topic) => {
  const record = sinkRecord({ topic: 'shop.orders', key: 'k', value: 1, event: { id: 'i', type: 't', source: 's' } })
  expect(await transformed(name, config, record)).toEqual({ ...record, topic })
})

test('InsertHeader appends, and DropHeaders removes every header of a name', async () => {
  const record = await transformed(
    'InsertHeader',
    { header: 'a', 'value.literal': '7' },
    {
      headers: [
        { key: 'a', value: 'x' },
        { key: 'b', value: 'y' },
      ],
    },
  )
  expect(record.headers.map(({ value }) => value)).toEqual(['x', 'y', 7])
  expect((await transformed('DropHeaders', { headers: 'a' }, record)).headers).toEqual([{ key: 'b', value: 'y' }])
})

test('ValueToKey says how to pass a tombstone by', async () => {
  await expect(transformed('ValueToKey', { fields: 'id' }, {})).rejects.toThrow('RecordIsTombstone')
})

test.each([
  ['TopicNameMatches', { pattern: '^(?!internal).*' }, { topic: 'orders' }, { topic: 'internal.x' }],
  ['HasHeaderKey', { name: 'a' }, { headers: [{ key: 'a', value: null }] }, { headers: [{ key: 'A', value: 1 }] }],
  ['RecordIsTombstone', {}, { value: null }, { value: '' }],
])('%s tells records apart', async (name, config, yes, no) => {
  const holds = await openPlugin(pluginNamed(name) as PredicatePlugin, config)
  expect([holds(sinkRecord(yes)), holds(sinkRecord(no))]).toEqual([true, false])
})

test.each<[string, Config, string, string]>([
  ['Cast$Value', { spec: 'a:int' }, 'spec', '"int" is not one of'],
  ['Cast$Key', { spec: 'int8,a:int8' }, 'spec', 'must stand alone'],
  ['MaskField$Value', { fields: ',' }, 'fields', 'at least one'],
  ['ExtractField$Value', { field: '`a', 'field.syntax.version': 'v2' }, 'field', 'backtick'],
  ['HeaderFrom$Value', { fields: 'a,b', headers: 'h', operation: 'copy' }, 'headers', 'as many'],
  ['InsertField$Value', {}, 'static.field', 'set one of'],
  ['InsertField$Value', { 'static.field': 'a' }, 'static.value', 'is needed'],
  ['InsertField$Value', { 'topic.field': 'a', 'offset.field': 'a!' }, 'offset.field', 'overlaps'],
  ['ReplaceField$Value', { renames: 'a' }, 'renames', 'is not old:new'],
  ['ReplaceField$Value', { renames: 'a.b:c.d', 'field.syntax.version': 'V2' }, 'renames', 'would move'],
  ['SetSchemaMetadata$Value', {}, 'schema.name', 'schema.version'],
  ['TimestampConverter$Value', { 'target.type': 'string' }, 'format', 'is needed'],
  ['TimestampRouter', { 'timestamp.format': 'yyyyTHH' }, 'timestamp.format', "quotes: 'T'"],
  ['RegexRouter', { regex: '*', replacement: 'x' }, 'regex', 'nothing to repeat'],
  ['RegexRouter', { regex: '.*', replacement: '$1' }, 'replacement', 'no such group'],
  ['ExtractNewRecordState', { 'drop.fields.header.name': 'h' }, 'drop.fields.header.name', 'does not support'],
  ['ExtractNewRecordState', { 'add.fields': 'a.b.c' }, 'add.fields', 'is not field'],
])('validation refuses %s with %j', async (name, config, key, message) => {
  expect(await pluginProblems(pluginNamed(name), config)).toEqual([{ key, message: expect.stringContaining(message) }])
})

describe.each(['with', 'without'])('ExtractNewRecordState %s schemas', (schemas) => {
  const old = { id: 7, region: 'south', status: 'new' }
  const row = { id: 7, region: 'north', status: 'paid' }
  const events = [
    changeEvent('u', old, row),
    changeEvent('d', old, null),
    sinkRecord(),
    changeEvent('t', null, null),
  ].map((event) => (schemas === 'with' ? event : { ...event, valueSchema: undefined }))
  const unwrap = async (config: Config) => {
    const transform = await openTransform('ExtractNewRecordState', config)
    return events.flatMap((event) => transform(event) ?? [])
  }
  const rewritten = [
    { ...row, __deleted: 'false' },
    { ...old, __deleted: 'true' },
  ]

  test.each<[Config, unknown[]]>([
    [{}, [row, null]],
    [{ 'delete.tombstone.handling.mode': 'drop', 'drop.tombstones': 'false' }, [row]],
    [{ 'delete.tombstone.handling.mode': 'rewrite-with-tombstone' }, [...rewritten, null]],
    [{ 'delete.handling.mode': 'rewrite' }, rewritten],
    [{ 'delete.handling.mode': 'none', 'drop.tombstones': 'false' }, [row, null, null]],
    [{ 'drop.tombstones': 'true' }, [row]],
  ])('handles an update, a delete, its tombstone and a truncate under %j', async (config, values) => {
    expect((await unwrap(config)).map(({ value }) => value)).toEqual(values)
  })

  test('adds metadata and routes by a column', async () => {
    const config = {
      'add.fields': 'table,source.ts_ms,ts_ms:at,id,absent',
      'add.headers': 'op',
      'route.by.field': 'region',
    }
    const [update, tombstone] = await unwrap(config)
    expect(update!.value).toEqual({ ...row, __table: 'orders', __source_ts_ms: 1000, __at: 2000, __id: null })
    expect(update).toMatchObject({ topic: 'north', headers: [{ key: '__op', value: 'u' }] })
    expect(tombstone).toMatchObject({ topic: 'south', key: { id: 7 }, value: null, headers: [{ value: 'd' }] })
  })
})

test('ExtractNewRecordState passes what is not a change event', async () => {
  const record = sinkRecord({ value: { op: 'c', after: {} } })
  expect((await openTransform('ExtractNewRecordState'))(record)).toBe(record)
})
