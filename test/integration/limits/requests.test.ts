import { startGorseStandIn } from '../../support/gorse/stand-in.ts'
import { eventually } from '../../support/wait.ts'
import { Clients } from '../kafka/clients.ts'
import { GORSE, ZEEBE_SINK, ZEEBE_SOURCE, chain, startCappedWorker, times } from './capped.ts'

const [worker, gorse] = await Promise.all([startCappedWorker(), startGorseStandIn()])
const clients = new Clients()
const base = { 'connector.class': GORSE, topics: 'users', ...gorse.config }
const source = { name: 'c', 'connector.class': ZEEBE_SOURCE, topics: undefined }
const zeebe = { 'connector.class': ZEEBE_SINK }

type Config = Record<string, string | undefined>
const keys = (count: number, entry: (index: number) => [string, string]) => Object.fromEntries(times(count, entry))
const filled = (piece: string, length = 500_000) => piece.repeat(length / piece.length)

async function validate(config: Config) {
  const whole = { name: 'checked', ...base, ...config }
  return worker.api.put(`/connector-plugins/${GORSE}/config/validate`).send(whole)
}

afterEach(() => eventually(() => worker.api.get('/health').expect(200)))

test.each<[string, Config, string]>([
  ['keys', keys(5001, (n) => [`k${n}`, '']), 'up to 5000 keys'],
  ['the length of a key', { [filled('.override.')]: '' }, 'longer than 1000 characters'],
  ['tasks', { 'tasks.max': '1001' }, 'must be <= 1000'],
  ['topics', { topics: times(80_000, String).join() }, 'more than 10000 are listed'],
  ['transforms', chain(101, 'Filter', {}), 'more than 100 are listed'],
  ['placeholders', { note: filled('${a:b}') }, 'up to 1000 placeholders'],
  ['the length of a regex', { topics: '', 'topics.regex': filled('a') }, '20000'],
  ['the depth of a regex', { topics: '', 'topics.regex': `${'('.repeat(51)}${')'.repeat(51)}` }, '50'],
  [
    'the time of a regex',
    chain(100, 'RegexRouter', { regex: `${filled('(a*|b*)', 280)}(?<=x)`, replacement: '' }),
    'takes too long',
  ],
  ['a replacement', chain(1, 'RegexRouter', { regex: '.*', replacement: filled('$0') }), 'at most 1000 characters'],
  ['a date pattern', chain(1, 'TimestampRouter', { 'timestamp.format': filled("'") }), 'at most 1000 characters'],
  ['a field path', chain(1, 'ExtractField$Value', { 'field.syntax.version': 'V2', field: filled('a.') }), '100 steps'],
  ['the length of a JSONPath', { ...zeebe, 'message.path.variables': `$${filled('.a')}` }, '10000'],
  ['the depth of a JSONPath', { ...zeebe, 'message.path.variables': `$${filled('[?(@', 4000)}` }, '50'],
  ['topic patterns', { ...source, 'topic.creation.default.include': filled('a,') }, 'up to 500 patterns'],
])('a config past the limit on %s is refused, and the answer names the limit', async (_, config, words) => {
  const { status, body } = await worker.api
    .put('/connectors/refused/config')
    .send({ ...base, ...config, name: 'refused' })
  expect([status, body.message?.slice(-200)]).toEqual([400, expect.stringContaining(words)])
})

test('a request that is too large or too deep, and a name that is too long, are refused', async () => {
  const post = (body: string | object) => worker.api.post('/connectors').type('json').send(body)
  expect((await post({ name: 'large', config: { note: filled('a', 512 << 10) } })).status).toBe(413)
  await post(filled('[')).expect(400, /deeper than 1000 levels/)
  await post(`{"name":${filled('1')}}`).expect(400, /longer than 1000 characters/)
  await post({ name: filled('n', 1001), config: base }).expect(400, /longer than 1000 characters/)
})

test.each<[string, Config]>([
  ['the most topics', { topics: times(10_000, String).join() }],
  ['many unknown keys', keys(4990, (n) => [`topic.${filled('.field', 80)}${n}`, ''])],
  ['long keys that almost fit a pattern', keys(500, (n) => [`topic.${filled('.field.', 980)}${n}`, 'x'])],
  ['many secrets', keys(4990, (n) => [`k${n}.password`, `${filled('hidden', 60)}${n}`])],
  ['the most transforms', chain(100, 'RegexRouter', { regex: filled('(a|b)?', 4800), replacement: '' })],
])('a config with %s is checked, and at most 100 problems of a kind are shown', async (_, config) => {
  const { status, body } = await validate(config)
  expect(status).toBe(200)
  expect(Math.max(body.error_count, body.warnings?.length ?? 0)).toBeLessThanOrEqual(100)
})

test('patches cannot grow a config past what Kafka stores', async () => {
  await worker.put('growing', { ...base, first: filled('a') })
  await worker.api
    .patch('/connectors/growing/config')
    .send({ second: filled('b') })
    .expect(200)
  await worker.api
    .patch('/connectors/growing/config')
    .send({ third: filled('c') })
    .expect(400, /larger than/)
  expect((await worker.api.get('/connectors/growing/config')).body).not.toHaveProperty('third')
  await worker.api.delete('/connectors/growing').expect(204)
})

test.each(['__proto__', 'constructor'])('%s is an ordinary name, key, alias, topic, header and field', async (word) => {
  // kafkajs cannot use a topic of such a name.
  await clients.topic(1, {}, word)
  const config = {
    ...base,
    topics: word,
    [word]: 'kept',
    [`topic.${word}.entity`]: 'user',
    [`topic.${word}.field.user_id`]: `header:${word}`,
    [`topic.${word}.field.labels`]: word,
    transforms: word,
    [`transforms.${word}.type`]: 'org.apache.kafka.connect.transforms.HoistField$Value',
    [`transforms.${word}.field`]: word,
  }
  await worker.put(word, config)
  await worker.waitForState(word, 'RUNNING')
  const headers = [{ key: word, value: Buffer.from(`user-${word}`) }]
  await clients.producer().send({ topic: word, key: null, value: Buffer.from(`{"${word}":"label"}`), headers })
  await eventually(() => expect(gorse.store.users.has(`user-${word}`)).toBe(true))
  expect(gorse.requests.at(-1)!.body).toContain(`{"UserId":"user-${word}","Labels":{"${word}":"label"}}`)

  const own = async (path: string) =>
    new Map(Object.entries<any>((await worker.api.get(path).expect(200)).body)).get(word)
  expect(await own(`/connectors/${word}/config`)).toBe('kept')
  expect(await own(`/connectors/${word}/topics`)).toEqual({ topics: [word] })
  expect(await own('/connectors?expand=status&expand=info')).toMatchObject({ status: { name: word } })
  expect(await worker.metrics()).toContain(`connector="${word}"`)
  await eventually(() => worker.api.get(`/connectors/${word}/offsets`).expect(200, new RegExp(`_topic":"${word}"`)))
  await worker.api.patch(`/connectors/${word}/config`).type('json').send(`{"${word}":null}`).expect(200)
  expect(await own(`/connectors/${word}/config`)).toBeUndefined()
  await worker.put(word, { ...config, 'gorse.api.key': '[hidden]' })
  await worker.api.delete(`/connectors/${word}`).expect(204)
})
