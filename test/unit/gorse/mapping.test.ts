import fc from 'fast-check'
import { ConfigError, Decimal, RecordError, type Value, parseJson } from '../../../src/api/index.ts'
import type { Row } from '../../../src/connectors/gorse/entries.ts'
import { gorseMapper, openGorseSink } from '../../support/gorse/sink.ts'
import { sinkRecord } from '../../support/plugin.ts'

const [feedback, users, items] = await Promise.all(['feedback', 'users', 'items'].map((topic) => gorseMapper(topic)))
const click = { FeedbackType: 'click', UserId: 'u1', ItemId: 'i1', Value: 1, Timestamp: '2024-01-01T00:00:00Z' }

describe('default names', () => {
  test.each([
    ['FeedbackType', 'UserId', 'ItemId', 'Value', 'Timestamp'],
    ['feedback_type', 'user_id', 'item_id', 'value', 'timestamp'],
    ['feedbackType', 'userId', 'itemId', 'score', 'createdAt'],
    ['type', 'uid', 'iid', 'value', 'time'],
    ['TYPE', 'USER_ID', 'ITEM_ID', 'SCORE', 'CREATED_AT'],
    ['Feedback Type', 'userID', 'item-id', ' value ', 'TimeStamp'],
  ])('%s, %s, %s, %s, %s', (...names) => {
    const values = Object.values(click)
    expect(feedback!(Object.fromEntries(names.map((name, index) => [name, values[index]!])))).toEqual(click)
  })

  test('the best name with a value wins, whatever the order of members', () => {
    expect(users!({ USERID: 'loose', uid: 'last', user_id: 'second', UserId: null })).toEqual({ UserId: 'second' })
    expect(users!({ uid: 'exact', USERID: 'loose' })).toEqual({ UserId: 'exact' })
  })

  test('a member with a leading underscore is not read', () => {
    expect(feedback!({ type: 'click', uid: 'u1', iid: 'i1', _score: 9 })).toMatchObject({ Value: 0 })
  })

  test('a missing id names the setting and its paths', () => {
    expect(() => feedback!({ type: 'click', uid: 'u1' })).toThrow(
      new RecordError('field.item_id (ItemId,item_id,itemId,iid): the record has no value there'),
    )
    expect(() => users!({ schema: {}, payload: { UserId: 'u1' } })).toThrow('schemas.enable=true')
  })
})

describe('values', () => {
  const json = JSON.stringify(click)

  test.each<[string, Value]>([
    ['an object', parseJson(json)],
    ['text', json],
    ['bytes', Buffer.from(json)],
    ['bytes with a byte-order mark and CRLF', Buffer.from(`\ufeff ${json.replaceAll(',', ',\r\n')}\r\n`)],
    ['JSON inside a JSON string', JSON.stringify(json)],
  ])('%s gives the same row', (_, value) => expect(feedback!(value)).toEqual(click))

  test.each<Value>(['', 'click', '7', true, '{"UserId":', Buffer.from([0xff])])('%p is refused', (value) => {
    expect(() => users!(value)).toThrow(RecordError)
  })

  test('a bad element of an array is refused in its place', () => {
    expect(users!('[{"uid":"a"},{},3,{"uid":"b"}]')).toEqual([
      { UserId: 'a' },
      expect.stringContaining('field.user_id'),
      'Expected a JSON object, but found a number',
      { UserId: 'b' },
    ])
    expect(users!([])).toEqual([])
  })
})

describe('conversions', () => {
  test('promise 6: a numeric id keeps its digits', () => {
    expect(users!('[{"uid":12345678901234567890},{"uid":42},{"uid":42.0}]')).toEqual(
      ['12345678901234567890', '42', '42.0'].map((UserId) => ({ UserId })),
    )
  })

  test.each<[Value, string]>([
    [{ depot: 'east' }, 'found an object'],
    [['u1'], 'found an array'],
    [' ', 'blank'],
  ])('the id %j is refused', (uid, reason) => expect(() => users!({ uid })).toThrow(reason))

  test('any text survives as an id or a comment', () => {
    const text = fc.string({
      unit: fc.oneof(fc.string({ unit: 'binary', maxLength: 1 }), fc.constantFrom('"', '\\', '\n')),
    })
    const ids = text.map((id) => `x${id}`)
    const rows = fc.record({ FeedbackType: ids, UserId: ids, ItemId: ids, Comment: text })
    fc.assert(
      fc.property(rows, (row) => expect(feedback!({ ...click, ...row })).toEqual({ ...click, ...row })),
      { seed: 7 },
    )
  })

  test.each<[Value, number]>([
    [' 2.5 ', 2.5],
    ['-1e2', -100],
    [new Decimal('4.50'), 4.5],
    ['', 0],
    [null, 0],
  ])('the value %p is %p', (given, Value) => expect(feedback!({ ...click, Value: given })).toMatchObject({ Value }))

  test.each<Value>(['1,5', 'high', '0x10', true, {}, NaN, Infinity, '1e999'])('the value %p is refused', (Value) => {
    expect(() => feedback!({ ...click, Value })).toThrow(/^field\.value /)
  })

  test.each<[boolean, Value[]]>([
    [true, [true, 1, '1', 'true', ' TRUE ', 'Yes', new Decimal('1.0')]],
    [false, [false, 0, '0', 'False', 'no', '']],
  ])('hidden is %p', (IsHidden, spellings) => {
    for (const hidden of spellings) expect(items!({ iid: 'i1', hidden })).toEqual({ ItemId: 'i1', IsHidden })
  })

  test('hidden is never guessed', () => {
    for (const hidden of [2, 'maybe', [true]]) expect(() => items!({ iid: 'i1', hidden })).toThrow('field.is_hidden')
  })

  test('categories become a list of text', () => {
    expect(items!({ iid: 'i1', categories: 'a,b' })).toMatchObject({ Categories: ['a,b'] })
    expect(items!({ iid: 'i1', categories: ['a', 7, null, true] })).toMatchObject({ Categories: ['a', '7', 'true'] })
    expect(() => items!({ iid: 'i1', categories: [{ id: 1 }] })).toThrow('field.categories')
  })

  test('a comment that is an object is written as JSON', () => {
    expect(users!({ uid: 'u1', comment: { depot: 'east', lane: 3 } })).toMatchObject({
      Comment: '{"depot":"east","lane":3}',
    })
  })
})

describe('labels', () => {
  test('what Gorse would refuse or round becomes text, and the record is left alone', () => {
    const labels = Object.freeze({
      in_stock: true,
      deep: { flags: [false, 'new'], none: null, sizes: [1, 2.5] },
      at: new Date(0),
      raw: Buffer.from('hi'),
      byYear: new Map([[2024, true]]),
      sku: 7300000000000000123n,
      related: [1, 7300000000000000123n],
    })
    expect(items!({ iid: 'i1', labels })).toEqual({
      ItemId: 'i1',
      Labels: {
        in_stock: 'true',
        deep: { flags: ['false', 'new'], none: null, sizes: [1, 2.5] },
        at: '1970-01-01T00:00:00.000Z',
        raw: 'aGk=',
        byYear: { 2024: 'true' },
        sku: '7300000000000000123',
        related: ['1', '7300000000000000123'],
      },
    })
  })

  test('promise 6: decimals keep their digits, and __proto__ is ordinary data', async () => {
    const value = '{"uid":"u1","labels":{"rate":0.12345678901234567890,"__proto__":true}}'
    const entry = (await openGorseSink()).prepare(sinkRecord({ topic: 'users', value })) as Row
    expect(entry.json).toBe('{"UserId":"u1","Labels":{"rate":0.12345678901234567890,"__proto__":"true"}}')
  })

  test.each(['["a",1]', '[{"a":1}]', '[["a"]]', '["a",null]', '1e999'])('%s is refused by name', (label) => {
    expect(() => users!(`{"uid":"u1","labels":{"a":{"b":${label}}}}`)).toThrow(/^field\.labels .*label a\.b is/)
  })

  test('they are no reason to refuse feedback', () => {
    const Labels = { trail: [{ page: 1 }] }
    expect(feedback!({ ...click, Labels })).toEqual({ ...click, Labels })
  })

  test('composed labels merge, the topic winning, and replace the labels field', async () => {
    const map = await gorseMapper('shop.users', {
      'field.labels.role': 'role',
      'field.labels.geo.country': 'country',
      'topic.shop.users.field.labels.role': 'profile.role',
      'topic.shop.users.field.labels.entity': 'kind',
    })
    expect(map({ uid: 'u1', role: 'no', profile: { role: 'admin' }, country: 'US', kind: 'k', labels: ['x'] })).toEqual(
      {
        UserId: 'u1',
        Labels: { role: 'admin', 'geo.country': 'US', entity: 'k' },
      },
    )
    expect(map({ uid: 'u1', labels: ['x'] })).toEqual({ UserId: 'u1' })
    expect(() => map({ uid: 'u1', country: [{}] })).toThrow('field.labels.geo.country (country)')
  })
})

describe('field settings', () => {
  test("a topic's paths replace the global ones, which replace the defaults", async () => {
    const map = await gorseMapper('users', {
      'gorse.entity': 'user',
      'field.user_id': 'account.id , login',
      'field.comment': ' ',
      'topic.crm.field.user_id': 'customer',
    })
    expect(map({ account: { id: null }, login: 'l', customer: 'c', comment: 'hi' })).toEqual({
      UserId: 'l',
      Comment: 'hi',
    })
    expect(map({ login: 'l', customer: 'c' }, { topic: 'crm' })).toEqual({ UserId: 'c' })
    expect(() => map({ UserId: 'u1', account: 'a' })).toThrow('field.user_id (account.id,login)')
    expect(() => map({ login: 'l' }, { topic: 'crm' })).toThrow('topic.crm.field.user_id (customer)')
  })

  test('a path sees only the members that the record has', async () => {
    const map = await gorseMapper('users', { 'field.comment': 'constructor.name,toString' })
    expect(map({ uid: 'u1' })).toEqual({ UserId: 'u1' })
  })

  test('any field can take a constant, the key, a header, the topic or the timestamp', async () => {
    const map = await gorseMapper('feedback', {
      'field.feedback_type': 'record:topic',
      'field.user_id': 'record:key',
      'field.item_id': 'header:sku',
      'field.value': 'weight,const:1',
      'field.timestamp': 'record:timestamp',
    })
    const parts = { key: 'u1', headers: [{ key: 'sku', value: 'i1' }], timestamp: Date.UTC(2024, 0, 1) }
    expect(map({ time: '1999-01-01' }, parts)).toEqual({ ...click, FeedbackType: 'feedback' })
  })
})

describe('a guessed entity', () => {
  test('refuses a record that looks like feedback, unless the entity is set', async () => {
    const doubt = /looks like feedback.*Set gorse\.entity/
    expect(() => users!({ user_id: 'u1', item_id: 'i1' })).toThrow(doubt)
    expect(() => users!({ user_id: 'u1', feedback_type: 'click' })).toThrow(doubt)
    expect(() => items!({ user_id: 'u1', item_id: 'i1' })).toThrow(doubt)
    const mapped = await gorseMapper('users', { 'field.item_id': 'product.sku' })
    expect(() => mapped({ uid: 'u1', product: { sku: 'i1' } })).toThrow(doubt)
    const told = await gorseMapper('items', { 'gorse.entity': 'Items' })
    expect(told({ user_id: 'seller', item_id: 'i1' })).toEqual({ ItemId: 'i1' })
  })

  test('is not put in doubt by a type, or by settings that serve other topics', async () => {
    const map = await gorseMapper('items', {
      'field.feedback_type': 'const:click',
      'field.user_id': 'id,record:key',
      'field.item_id': 'id,uid',
    })
    expect(map({ id: 'i1', uid: 'x', type: 'book' }, { key: 'i1' })).toEqual({ ItemId: 'i1' })
  })

  test('fails the task for a doubtful topic that validation did not see', () => {
    expect(() => users!({ uid: 'u1' }, { topic: 'user-clicks' })).toThrow(ConfigError)
  })
})

describe('tombstones', () => {
  test('are skipped by default', () => {
    expect([null, 'null'].map((value) => items!(value, { key: 'i1' }))).toEqual([undefined, undefined])
  })

  test('hide only items', async () => {
    const map = await gorseMapper('items', { 'gorse.tombstones': 'HIDE', 'topic.old-items.tombstones': 'delete' })
    const removals = ['items', 'old-items', 'users', 'feedback'].map((topic) => map(null, { topic, key: 'a' }))
    expect(removals).toEqual(['PATCH item/a', 'DELETE item/a', undefined, undefined])
  })

  test.each<[Value, string]>([
    ['a b?#%é', 'a%20b%3F%23%25%C3%A9'],
    ['"u1"', 'u1'],
    ['{6F96}', '%7B6F96%7D'],
    [Buffer.from('u1'), 'u1'],
    [42, '42'],
    ['{"user_id":12345678901234567890}', '12345678901234567890'],
    [{ UserId: 'u1' }, 'u1'],
  ])('the key %p names the id', async (key, id) => {
    const map = await gorseMapper('users', { 'gorse.tombstones': 'delete' })
    expect(map(null, { key })).toBe(`DELETE user/${id}`)
  })

  test.each<Value>([null, '', { id: 'u1' }, 'a/b', '..', '\ud800'])('the key %j is refused', async (key) => {
    const map = await gorseMapper('users', { 'gorse.tombstones': 'delete' })
    expect(() => map(null, { key })).toThrow(/^field\.user_id /)
  })

  test('feedback needs its type, user and item, so that it never deletes more than one row', async () => {
    const map = await gorseMapper('feedback', { 'gorse.tombstones': 'delete' })
    expect(map(null, { key: '{"type":"star","uid":"u1","iid":"i1"}' })).toBe('DELETE feedback/star/u1/i1')
    expect(() => map(null, { key: { uid: 'u1', iid: 'i1' } })).toThrow('field.feedback_type')
    expect(() => map(null, { key: 'u1' })).toThrow('field.feedback_type')
  })
})
