import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { loadWorkerConfig } from '../../../src/config/worker-config.ts'
import { loadPlugins } from '../../../src/plugins/load.ts'
import { masked, unmasked } from '../../../src/runtime/plan/masking.ts'
import { Planner } from '../../../src/runtime/plan/planner.ts'
import { tempDir } from '../../support/cleanup.ts'

const { registry } = await loadPlugins()
const worker = {
  'bootstrap.servers': '127.0.0.1:1',
  'group.id': 'connect-workers',
  'config.providers': 'file',
  'config.providers.file.class': 'org.apache.kafka.common.config.provider.FileConfigProvider',
}
const sink = {
  name: 'a',
  'connector.class': 'GorseSink',
  topics: 'feedback',
  'gorse.endpoint': 'http://127.0.0.1:1',
  'gorse.api.key': 'hunter2',
}
const source = { name: 'a', 'connector.class': 'zeebesource' }

const check = async (config, more = {}) =>
  new Planner(await loadWorkerConfig(undefined, {}, { ...worker, ...more }), registry).check(config)

test.each([
  [{ topics: '' }, 'Must configure one of topics or topics.regex'],
  [{ 'topics.regex': 'f.*' }, 'mutually exclusive'],
  [{ topics: 'feedback,feedback' }, 'listed twice'],
  [{ topics: 'user feedback' }, 'is not a topic name'],
  [
    { topics: '', 'topics.regex': 'ship.*', 'errors.deadletterqueue.topic.name': 'ship-dlq' },
    'may not be among those read',
  ],
  [{ name: 'workers' }, "may not be the workers' own group.id"],
  [{ name: 'a\nb' }, 'control characters'],
  [{ 'tasks.max': '1001' }, 'must be <= 1000'],
  [{ 'connector.class': 'com.example.Jdbc' }, 'Failed to find any class that implements Connector'],
  [{ 'value.converter': 'JsonConvertor' }, 'Did you mean JsonConverter?'],
  [{ 'key.converter': 'EventFormatConverter' }, 'converts values, not keys. Change key.converter'],
  [{ 'header.converter': 'EventFormatConverter' }, 'converts values, not headers'],
  [
    { 'header.converter': 'Avro', 'header.converter.schema.registry.url': 'http://127.0.0.1:1' },
    'converts keys and values, not headers',
  ],
  [{ transforms: 'x' }, 'Missing required configuration "transforms.x.type"'],
  [{ transforms: 'x', 'transforms.x.type': 'Filter', 'transforms.x.predicate': 'p' }, 'not listed in predicates'],
  [{ transforms: 'x', 'transforms.x.type': 'RegexRouter', 'transforms.x.regex': 'a' }, 'transforms.x.replacement'],
])('%j is refused', async (change, message) => {
  const { plan, problems } = await check({ ...sink, ...change })
  expect([plan, problems]).toEqual([
    undefined,
    [{ key: expect.any(String), message: expect.stringContaining(message) }],
  ])
})

test('a source that requires exactly-once delivery is refused by name', async () => {
  expect((await check({ ...source, 'exactly.once.support': 'required' })).problems).toMatchObject([
    { key: 'exactly.once.support' },
  ])
})

test.each([
  ['gorse.batch.sise', 'Did you mean gorse.batch.size?'],
  ['errors.tolerence', 'Did you mean errors.tolerance?'],
  ['max.poll.interval.ms', 'consumer.override.max.poll.interval.ms'],
  ['value.converter.schemas.enable', 'only if this config sets value.converter too'],
  ['transforms.x.type', 'x is not listed in transforms'],
])('%s gets a warning', async (key, message) => {
  const { plan, problems } = await check({ ...sink, [key]: 'true' })
  expect([plan?.name, problems]).toEqual(['a', [{ key, warning: true, message: expect.stringContaining(message) }]])
})

test('a converter takes all its settings from the level that names it', async () => {
  const schemas = async (config, more) =>
    (await check({ ...sink, ...config }, more)).plan!.converters.value.settings['schemas.enable']
  const named = { 'value.converter': 'JsonConverter' }
  const off = { ...named, 'value.converter.schemas.enable': 'false' }
  expect([await schemas({}, {}), await schemas({}, named), await schemas({}, off), await schemas(named, off)]).toEqual([
    false,
    true,
    false,
    true,
  ])
})

test('the first topic creation group that fits wins, and inherits from the default', async () => {
  const { plan } = await check({
    ...source,
    'topic.creation.groups': 'big',
    'topic.creation.default.partitions': '2',
    'topic.creation.default.replication.factor': '1',
    'topic.creation.big.include': 'big.*',
    'topic.creation.big.exclude': '.*not',
    'topic.creation.big.partitions': '9',
    'topic.creation.big.cleanup.policy': 'compact',
  })
  expect(['big1', 'big-not'].map((topic) => plan?.type === 'source' && plan.topicSpec!(topic))).toEqual([
    { name: 'big1', partitions: 9, replicationFactor: 1, config: { 'cleanup.policy': 'compact' } },
    { name: 'big-not', partitions: 2, replicationFactor: 1, config: {} },
  ])
})

test('promise 7: a problem shows the placeholder, not what it stood for', async () => {
  const file = join(tempDir(), 'secrets.properties')
  writeFileSync(file, 'size=hunter3')
  const { problems } = await check({ ...sink, 'gorse.batch.size': `\${file:${file}:size}` })
  expect(problems[0]!.message).toBe(
    `Invalid value \${file:${file}:size} for configuration gorse.batch.size: must be a whole number`,
  )
})

test.each([
  ['value.converter', 'JsonConverter', {}],
  ['transforms.x.type', 'Filter', { transforms: 'x' }],
  ['transforms', 'x', { 'transforms.x.type': 'Filter' }],
])('%s cannot come from a provider, since tasks are placed by it', async (key, value, more) => {
  const file = join(tempDir(), 'values.properties')
  writeFileSync(file, `value=${value}`)
  const { plan, problems } = await check({ ...sink, ...more, [key]: `\${file:${file}:value}` })
  expect([plan, problems]).toEqual([undefined, [{ key, message: `${key} cannot come from a config provider` }]])
})

test("while a worker's provider file is away, tasks keep its latest values, not those from the start", async () => {
  const file = join(tempDir(), 'values.properties')
  writeFileSync(file, 'id=first')
  const written = { ...worker, 'consumer.client.id': `\${file:${file}:id}` }
  const planner = new Planner(await loadWorkerConfig(undefined, {}, written), registry)
  const first = await planner.fingerprint(sink)
  writeFileSync(file, 'id=second')
  const second = await planner.fingerprint(sink)
  rmSync(file)
  expect(second).not.toBe(first)
  expect(await planner.fingerprint(sink)).toBe(second)
  expect((await planner.require(sink)).plan).toMatchObject({ consumer: { clientId: 'second' } })
})

describe('promise 7: masking', () => {
  const shown = masked(sink, registry)

  test('literal secrets are hidden, also under keys that no plugin declares', () => {
    const more = { 'gorse.apikey': 'x', 'db.url': 'pg://u:pw@h/d', 'gorse.api.key': '${file:/f:k}' }
    expect(shown).toEqual({ ...sink, 'gorse.api.key': '[hidden]' })
    expect(masked({ ...sink, ...more }, registry)).toEqual({
      ...sink,
      ...more,
      'gorse.apikey': '[hidden]',
      'db.url': '[hidden]',
    })
  })

  test.each([' abc', ';abc', "'abc"])('the JAAS password "%s" is hidden beside a placeholder', (password) => {
    const key = 'consumer.override.sasl.jaas.config'
    const shownWith = (text) =>
      masked({ ...sink, [key]: `Plain required username="\${file:/f:u}" password="${text}";` }, registry)[key]
    expect(shownWith(password)).toBe('[hidden]')
    expect(shownWith('${file:/f:p}')).toContain('password="${file:/f:p}"')
  })

  test('a secret is not kept while its converter is switched off or on, when its address would go unwatched', () => {
    const key = 'value.converter.basic.auth.user.info'
    const off = { ...sink, 'value.converter.schema.registry.url': 'http://127.0.0.1:1', [key]: 'user:hunter4' }
    const on = { ...off, 'value.converter': 'AvroConverter' }
    const problems = (next, stored) => unmasked(masked(next, registry), stored, registry).problems
    const refused = [{ key, message: expect.stringContaining('value.converter has changed') }]
    expect([problems(off, on), problems(on, off)]).toEqual([refused, refused])
    expect(problems({ ...on, 'value.converter': 'Avro' }, on)).toEqual([])
  })

  test('a Kafka password is not kept when TLS is switched off', () => {
    const protocol = 'consumer.override.security.protocol'
    const stored = { ...sink, [protocol]: 'SASL_SSL', 'consumer.override.sasl.jaas.config': 'x password="y";' }
    const { problems } = unmasked({ ...masked(stored, registry), [protocol]: 'SASL_PLAINTEXT' }, stored, registry)
    expect(problems[0]!.message).toContain(`${protocol} has changed`)
  })

  test('sending [hidden] back keeps the secret, but never for another address', () => {
    expect(unmasked({ ...shown, 'tasks.max': '2' }, sink, registry)).toEqual({
      config: { ...sink, 'tasks.max': '2' },
      problems: [],
    })
    const moved = unmasked({ ...shown, 'gorse.endpoint': 'http://127.0.0.1:2' }, sink, registry)
    expect([moved.config['gorse.api.key'], moved.problems[0]!.message]).toEqual([
      '[hidden]',
      expect.stringContaining('gorse.endpoint has changed'),
    ])
    expect(unmasked(shown, undefined, registry).problems[0]!.message).toContain('no value is stored')
  })
})
