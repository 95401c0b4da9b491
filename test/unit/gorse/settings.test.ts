import { guessEntity } from '../../../src/connectors/gorse/entity.ts'
import gorse from '../../../src/connectors/gorse/index.ts'
import { openGorseSink } from '../../support/gorse/sink.ts'
import { pluginProblems } from '../../support/plugin.ts'

const problems = (config: Record<string, string>, topics = ['feedback']) =>
  pluginProblems(gorse, { 'gorse.endpoint': 'https://gorse.invalid', ...config }, topics)

test.each([
  ['user', ['users', 'USER', 'user-profiles', 'gorse_users_v2', 'orders.public.users', 'user-player']],
  ['item', ['items', 'item-updates', 'shop.catalogItems', 'item-overview']],
  ['feedback', ['feedback', 'user-item-feedback', 'Feedbacks']],
])('these topics hold %s', (entity, topics) => expect(topics.map(guessEntity)).toEqual(topics.map(() => entity)))

test.each([
  'events',
  'user-item-clicks',
  'user-clicks',
  'user.clicks',
  'UserLikes',
  'userratings',
  'user_activity',
  'user-events',
  'item-views',
  'order-items',
  'liked_items',
  'user-purchase-history',
])('topic %s needs its entity set', async (topic) => {
  expect(await problems({}, ['users', topic])).toEqual([
    { key: 'gorse.entity', message: expect.stringContaining(`Set gorse.entity or topic.${topic}.entity`) },
  ])
  expect(await problems({ [`topic.${topic}.entity`]: ' Feedbacks ' }, [topic])).toEqual([])
  expect(await problems({ 'gorse.entity': 'USER' }, [topic])).toEqual([])
})

test.each([
  ['gorse.entity', 'feedbak', 'must be one of'],
  ['topic.feedback.entity', 'clicks', 'must be one of'],
  ['gorse.endpoint', '', 'Missing required'],
  ['gorse.endpoint', 'gorse-server:8088', 'http://'],
  ['gorse.endpoint', 'http://gorse.invalid?key=1', 'query'],
  ['gorse.api.key', 'a\nb', 'line break'],
  ['gorse.batch.size', '0', '>= 1'],
  ['gorse.timestamp.format', 'dd-MM-yyyyTHH', 'quotes'],
  ['field.user_id', '$.user.id', 'no $'],
  ['field.user_id', 'users[0].id', 'no indexes'],
  ['field.user_id', 'record:kye', 'must be followed by'],
  ['field.user_id', ',', 'at least one'],
  ['topic.feedback.tombstones', 'hide', 'only items'],
])('%s=%j is refused', async (key, value, reason) => {
  expect(await problems({ [key]: value })).toEqual([{ key, message: expect.stringContaining(reason) }])
})

test('promise 7: a password in the endpoint is refused without being quoted', async () => {
  const found = await problems({ 'gorse.endpoint': 'http://me:hunter2@gorse.invalid' })
  expect(found).toMatchObject([{ key: 'gorse.endpoint' }])
  expect(JSON.stringify(found)).not.toContain('hunter2')
})

test('TLS settings must be complete, and need https', async () => {
  expect(await problems({ 'gorse.tls.cert': 'cert.pem' })).toMatchObject([{ key: 'gorse.tls.key' }])
  expect(await problems({ 'gorse.tls.key': 'key.pem' })).toMatchObject([{ key: 'gorse.tls.cert' }])
  expect(await problems({ 'gorse.tls.ca': 'ca.pem', 'gorse.endpoint': 'http://gorse.invalid' })).toMatchObject([
    { key: 'gorse.endpoint' },
  ])
})

test('a setting for a topic that is not read gets a warning', async () => {
  const config = { 'topic.feedbak.field.value': 'stars' }
  expect(await problems(config)).toMatchObject([{ key: 'topic.feedbak.field.value', warning: true }])
  expect(await problems(config, [])).toEqual([])
})

test('batches hold 500 rows, four at a time, and never more than Gorse stores at once', async () => {
  expect((await openGorseSink()).batch).toEqual({ entries: 500, inFlight: 4 })
  expect((await openGorseSink({ 'gorse.batch.size': '5000' })).batch).toMatchObject({ entries: 1000 })
  expect(await problems({ 'gorse.batch.size': '5000' })).toMatchObject([{ key: 'gorse.batch.size', warning: true }])
})
