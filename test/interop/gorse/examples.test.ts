import { startTestBroker } from '../../support/broker.ts'
import { type Holdings, NO_TIME } from '../../support/gorse/api.ts'
import { GorseSinks, json } from '../../support/gorse/connectors.ts'
import { startGorse } from '../../support/gorse/gorse.ts'

// The configs and records of Gorse's manual for the Java connector, with only the address changed.

// Their topic names are fixed, so they get a broker of their own.
const sinks = await GorseSinks.start((await startTestBroker()).address)
const Timestamp = '2024-01-01T00:00:00Z'

async function run(topic: string, config: Record<string, string>, record: object): Promise<Holdings> {
  const gorse = await startGorse({ apiKey: 'api_key' })
  await sinks.kafka.createTopic(topic)
  await sinks.kafka.produce(topic, [{ value: json(record)[0]!, timestamp: '1750000000000' }])
  await sinks.run([topic], { 'tasks.max': '1', ...gorse.config, ...config })
  return gorse.api.holdings()
}

test.concurrent('feedback', async () => {
  const row = { FeedbackType: 'click', UserId: 'u1', ItemId: 'i1', Value: 1, Timestamp, Comment: 'optional' }
  const config = { 'gorse.entity': 'feedback', 'gorse.batch.size': '500' }
  const { feedback } = await run('feedback', config, { ...row, Labels: { source: 'kafka' } })
  expect(feedback).toEqual([{ ...row, Updated: Timestamp }])
})

test.concurrent('a user, by the name of its topic', async () => {
  const row = { UserId: 'u1', Labels: { role: 'member' }, Comment: 'optional' }
  expect(await run('users', {}, row)).toEqual({ users: [row], items: [], feedback: [] })
})

test.concurrent('an item, by the name of its topic', async () => {
  const Labels = { category: 'book' }
  const row = { ItemId: 'i1', IsHidden: false, Labels, Categories: ['book'], Timestamp, Comment: 'optional' }
  expect(await run('items', {}, row)).toEqual({ users: [], items: [row], feedback: [] })
})

test.concurrent('mapped feedback', async () => {
  const config = {
    'topic.events.entity': 'feedback',
    'topic.events.field.feedback_type': 'event.type',
    'topic.events.field.user_id': 'user.id',
    'topic.events.field.item_id': 'item.id',
    'topic.events.field.value': 'score',
  }
  const record = { event: { type: 'like' }, user: { id: 'u1' }, item: { id: 'i1' }, score: 0.5 }
  expect(await run('events', config, record)).toMatchObject({
    feedback: [{ FeedbackType: 'like', UserId: 'u1', ItemId: 'i1', Value: 0.5, Timestamp: '2025-06-15T15:06:40Z' }],
    items: [{ ItemId: 'i1', Timestamp: NO_TIME }],
  })
})

test.concurrent('a mapped user', async () => {
  const config = {
    'topic.profiles.entity': 'user',
    'topic.profiles.field.user_id': 'profile.id',
    'topic.profiles.field.labels.role': 'profile.role',
    'topic.profiles.field.labels.country': 'profile.country',
    'topic.profiles.field.labels.source': 'context.source',
    'topic.profiles.field.comment': 'profile.bio',
  }
  const record = { profile: { id: 'u1', role: 'member', country: 'US', bio: 'optional' }, context: { source: 'web' } }
  expect((await run('profiles', config, record)).users).toEqual([
    { UserId: 'u1', Labels: { role: 'member', country: 'US', source: 'web' }, Comment: 'optional' },
  ])
})

test.concurrent('a mapped item', async () => {
  const config = {
    'topic.products.entity': 'item',
    'topic.products.field.item_id': 'product.id',
    'topic.products.field.labels.brand': 'product.brand',
    'topic.products.field.labels.category': 'product.category',
    'topic.products.field.categories': 'product.categories',
    'topic.products.field.timestamp': 'product.created_at',
    'topic.products.field.comment': 'product.description',
  }
  const Labels = { brand: 'gorse', category: 'book' }
  const product = { id: 'i1', ...Labels, categories: ['book'], created_at: Timestamp, description: 'optional' }
  expect((await run('products', config, { product })).items).toEqual([
    { ItemId: 'i1', IsHidden: false, Labels, Categories: ['book'], Timestamp, Comment: 'optional' },
  ])
})
