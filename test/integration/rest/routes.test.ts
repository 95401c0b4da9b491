import { readFileSync } from 'node:fs'
import { type Collector, TEST_PLUGINS, startCollector } from '../../support/collector.ts'
import { onCleanUp } from '../../support/cleanup.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { eventually } from '../../support/wait.ts'
import { type TestWorker, startWorker } from '../../support/worker.ts'

const kafka = new TestKafka()
let collector: Collector
let worker: TestWorker
let api: TestWorker['api']

beforeAll(async () => {
  collector = await startCollector()
  onCleanUp(() => collector.close())
  worker = await startWorker({ 'plugin.path': TEST_PLUGINS })
  api = worker.api
})

const at = (name: string, rest = '') => `/connectors/${encodeURIComponent(name)}${rest}`
const failure = (code: number, text: string) => ({ error_code: code, message: expect.stringContaining(text) })
const post = (name: string, config: object = collector.sourceConfig()) =>
  api.post('/connectors').send({ name, config, initial_state: 'STOPPED' })

async function stopped(config?: object): Promise<string> {
  const name = uniqueName()
  await post(name, config).expect(201)
  return name
}

describe('the worker', () => {
  test('says its versions, and serves its spec', async () => {
    expect((await api.get('/').expect(200)).body).toMatchObject({
      version: '4.4.0',
      kafka_cluster_id: expect.stringMatching(/./),
    })
    await api
      .get('/openapi.json')
      .expect('content-type', /json/)
      .expect(200, readFileSync('openapi/openapi.json', 'utf8'))
    await api
      .get('/metrics')
      .expect('content-type', /^text\/plain/)
      .expect(200, /kafka_connect_/)
  })

  test.each(['/health', '/health/live', '/health/ready'])('is healthy at %s', async (path) => {
    expect((await api.get(path).expect(200)).body.status).toBe('healthy')
  })

  test.each([
    ['get', '/nothing', 404],
    ['get', '/connectors/x/tasks/first/status', 404],
    ['delete', '/connectors/?a=b', 405],
    ['options', '/connectors', 405],
    ['get', '/connectors/%E0%A4', 400],
    ['delete', '/connectors//offsets', 400],
    ['post', '/connectors/x/tasks', 400],
    ['put', '/connectors/x/fence', 400],
  ] as const)("answers %s %s with %i in Connect's shape", async (method, path, code) => {
    expect((await api[method](path).expect(code)).body).toEqual(failure(code, ''))
  })
})

test('a sink is created, read, paused, restarted, changed, stopped and deleted', async () => {
  const [name, topic] = [uniqueName(), await kafka.createTopic()]
  const config = { ...collector.sinkConfig(topic), name }
  const created = await api.post('/connectors').send({ name: ` ${name} `, config: { ...config, 'tasks.max': 1 } })
  expect(created).toMatchObject({ status: 201, headers: { location: worker.url + at(name) } })
  await post(name, config).expect(409)
  const stored = { ...config, 'tasks.max': '1' }
  const info = { name, config: stored, tasks: [{ connector: name, task: 0 }], type: 'sink' }
  const status = await worker.waitForState(name, 'RUNNING')
  await api.get(at(name)).expect(200, info)
  await api.get(at(name, '/tasks')).expect(200, [{ id: info.tasks[0], config: stored }])
  await api.get(at(name, '/tasks/0/status')).expect(200, status.tasks[0])
  await api.get(at(name, '/tasks/1/status')).expect(404)
  expect((await api.get('/connectors?expand=info&expand=status')).body[name]).toEqual({ info, status })

  await kafka.produce(topic, ['1'])
  await eventually(() => api.get(at(name, '/topics')).expect(200, { [name]: { topics: [topic] } }))
  await api.put(at(name, '/pause')).expect(202, '')
  await worker.waitForState(name, 'PAUSED')
  await api.put(at(name, '/topics/reset')).expect(202)
  await api.get(at(name, '/topics')).expect(200, { [name]: { topics: [] } })
  await api.put(at(name, '/resume')).expect(202)
  await worker.waitForState(name, 'RUNNING')

  const restarts = new RegExp(`millrace_task_restarts_total\\{connector="${name}",task="0"\\} (\\d+)`)
  const restarted = (times: string) =>
    eventually(async () => expect(restarts.exec(await worker.metrics())?.[1]).toBe(times))
  await api.post(at(name, '/restart')).expect(204)
  await api.post(at(name, '/restart?includeTasks=true&onlyFailed=true')).expect(202, status)
  await api.post(at(name, '/restart?includeTasks=True')).expect(202, /"id":0.*RESTARTING/)
  await restarted('1')
  await api.post(at(name, '/tasks/0/restart')).expect(204)
  await restarted('2')

  const patched = await api.patch(at(name, '/config')).send({ 'tasks.max': null, 'http.bach': 5 }).expect(200)
  expect(patched.body.config).toEqual({ ...config, 'http.bach': '5' })
  expect(patched.body.warnings).toEqual([expect.stringContaining('http.batch')])
  await api.put(at(name, '/stop')).expect(204)
  await worker.waitForState(name, 'STOPPED')
  await api.delete(at(name)).expect(204)
  await api.get(at(name)).expect(404)
})

describe('names', () => {
  const odd = [
    'a/b',
    '/',
    '50%',
    '%2F',
    'a\\b',
    '{x}',
    'two words',
    'a+b?c#d&e;f',
    'größe-水車-🌊',
    '__proto__',
    'constructor',
    '<b>"x"</b>',
    'a-0',
    '...',
  ]

  test.each([...odd, 'n'.repeat(1000), '水'.repeat(1000)])(
    'number %# runs, and can be read and deleted',
    async (name) => {
      const { headers } = await api.post('/connectors').send({ name, config: collector.sourceConfig() }).expect(201)
      expect(headers.location).toBe(worker.url + at(name))
      expect((await api.get(at(name, '/config')).expect(200)).body.name).toBe(name)
      expect((await worker.waitForState(name, 'RUNNING')).name).toBe(name)
      expect(Object.keys((await api.get('/connectors?expand=info')).body)).toContain(name)
      expect(Object.keys((await api.get(at(name, '/topics'))).body)).toEqual([name])
      await api.delete(at(name)).expect(204)
      expect((await api.get('/connectors')).body).not.toContain(name)
    },
  )

  test.each(['', ' ', '.', '..', 'a\nb', '\ud800', 'n'.repeat(1001)])('bad number %# is refused', async (name) => {
    expect((await post(name).expect(400)).body).toEqual(failure(400, 'name'))
  })

  test('the name in a config must be the one in the path', async () => {
    const { body } = await api.put(at('one', '/config')).send(collector.sourceConfig({ name: 'other' }))
    expect(body).toEqual(failure(400, "doesn't match"))
  })
})

describe('requests as clients send them', () => {
  test('with trailing slashes, and a JSON content type but no body', async () => {
    const name = await stopped()
    const json = { 'content-type': 'application/json; charset=UTF-8' }
    expect((await api.get('/connectors/').set(json).expect(200)).body).toContain(name)
    await api.put(at(name, '/stop/')).set(json).expect(204)
    await api.post(at(name, '/restart/')).set(json).expect(204)
    await api.delete(at(name, '/')).set(json).expect(204)
  })

  test('promise 6: numbers keep their digits, a byte-order mark is passed over, and __proto__ is a key', async () => {
    const name = await stopped()
    const body = '\ufeff{"big": 9223372036854775807, "price": 1.50, "on": true, "__proto__": "x"}\r\n'
    await api.patch(at(name, '/config')).type('json').send(body).expect(200)
    expect((await api.get(at(name, '/config'))).text).toContain(
      '"big":"9223372036854775807","price":"1.50","on":"true","__proto__":"x"',
    )
  })

  test.each([
    ['', 'must be a JSON object'],
    ['{"name":', 'Not valid JSON'],
    ['{"name":"x","connector.class":"y"}', "required property 'config'"],
    ['{"name":"x","config":{},"tasks":[]}', "unknown member 'tasks'"],
    ['{"name":"x","config":[]}', 'config in the body must be a JSON object'],
    ['{"name":"x","config":{"a":null}}', 'The value of a must be'],
    ['{"name":"x","config":{},"initial_state":"ON"}', 'initial_state must be'],
  ])('the body %s is refused with the cause', async (text, cause) => {
    expect((await api.post('/connectors').type('json').send(text)).body).toEqual(failure(400, cause))
  })

  test('a form, as curl sends by default, is refused with the header to set', async () => {
    expect((await api.post('/connectors').type('form').send('{}')).body).toEqual(failure(415, 'application/json'))
  })

  test('an unknown class is refused in the words that tools match', async () => {
    const { body } = await post('x', { 'connector.class': 'Nothing' }).expect(400)
    expect(body.message).toMatch(/^Failed to find any class that implements Connector and which name matches Nothing/)
  })
})

describe('limits', () => {
  const keys = (count: number) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`key.${index}`, 'v']))

  test('a config just under them is stored whole', async () => {
    const config = collector.sourceConfig({ ...keys(4990), long: '"1\\'.repeat(80_000) })
    const name = await stopped(config)
    expect((await api.get(at(name, '/config'))).body).toEqual({ ...config, name })
    await api.delete(at(name)).expect(204)
  })

  test.each([
    ['bytes', { long: 'x'.repeat(512 << 10) }, 413, '524288 bytes'],
    ['keys', keys(5001), 400, '5000 keys'],
    ['tasks', { 'tasks.max': '1001' }, 400, 'tasks.max'],
  ])('too many %s are refused', async (_, extra, code, text) => {
    expect((await post('x', collector.sourceConfig(extra))).body).toEqual(failure(code, text))
  })

  test('deep nesting is refused', async () => {
    expect((await api.post('/connectors').type('json').send('['.repeat(100_000))).body).toEqual(failure(400, 'nested'))
  })
})

describe('offsets', () => {
  test("a sink's are read, altered and reset, and it then reads from there", async () => {
    const [name, topic] = [uniqueName(), await kafka.createTopic()]
    const path = at(name, '/offsets')
    const offsets = (offset, kafka_partition = 0) => ({
      offsets: [{ partition: { kafka_topic: topic, kafka_partition }, offset }],
    })
    const values = () => collector.records.filter((record) => record.topic === topic).map(({ value }) => value)
    await kafka.produce(topic, ['1', '2', '3'])
    await worker.put(name, collector.sinkConfig(topic))
    await eventually(() => api.get(path).expect(200, offsets({ kafka_offset: 3 })))
    expect((await api.delete(path)).body).toEqual(failure(400, 'STOPPED'))

    await api.put(at(name, '/stop')).expect(204)
    await api
      .patch(path)
      .send(offsets({ kafka_offset: -1 }))
      .expect(400)
    await api
      .patch(path)
      .send(offsets({ kafka_offset: 0 }, 1))
      .expect(400)
    await api
      .patch(path)
      .send(offsets({ kafka_offset: '2' }))
      .expect(200)
    await api.put(at(name, '/resume')).expect(202)
    await eventually(() => expect(values()).toEqual([1, 2, 3, 3]))

    await api.put(at(name, '/stop')).expect(204)
    await api.patch(path).send(offsets(null)).expect(200)
    await api.get(path).expect(200, { offsets: [] })
    await api
      .patch(path)
      .send(offsets({ kafka_offset: 1 }))
      .expect(200)
    await api.delete(path).expect(200)
    await api.get(path).expect(200, { offsets: [] })
  })

  test("promise 6: a source's keep their digits, and a partition's members may come in any order", async () => {
    const path = at(await stopped(), '/offsets')
    const text =
      '{"offsets":[{"partition":{"a":1,"b":"x"},"offset":{"at":9223372036854775807,"rate":0.12345678901234567890123}}]}'
    await api.patch(path).type('json').send(text).expect(200)
    expect((await api.get(path)).text).toBe(text)
    await api
      .patch(path)
      .send({ offsets: [{ partition: { b: 'x', a: 1 }, offset: null }] })
      .expect(200)
    await api.get(path).expect(200, { offsets: [] })
    await api.patch(path).type('json').send(text).expect(200)
    await api.delete(path).expect(200)
    await api.get(path).expect(200, { offsets: [] })
  })

  test.each(['[]', '[{}]', '[{"partition":1.0}]', '[{"partition":{},"offset":1.0}]', '[{"partition":{"a":[]}}]'])(
    '%s are refused',
    async (entries) => {
      const { body } = await api
        .patch(at(await stopped(), '/offsets'))
        .type('json')
        .send(`{"offsets":${entries}}`)
      expect(body).toEqual(failure(400, 'offsets'))
    },
  )

  test('can be changed when a stop comes before the task has started', async () => {
    const name = await stopped()
    for (let round = 0; round < 20; round++) {
      await api.put(at(name, '/resume')).expect(202)
      await api.put(at(name, '/stop')).expect(204)
      expect((await api.delete(at(name, '/offsets'))).status).toBe(200)
    }
  })
})

describe('promise 7: a literal secret', () => {
  const withSecret = (secret: string, rest = {}) => collector.sourceConfig({ 'http.secret': secret, ...rest })
  const elsewhere = () => ({ 'http.url': `${collector.sourceConfig()['http.url']}/other` })

  test('shows as [hidden], and is kept when that is sent back', async () => {
    const [name, topic] = [uniqueName(), await kafka.createTopic()]
    const { body } = await worker.put(name, collector.sinkConfig(topic, { 'http.secret': 'open sesame' }))
    expect(body.config['http.secret']).toBe('[hidden]')
    await worker.put(name, { ...body.config, 'http.batch': '7' })
    await api.patch(at(name, '/config')).send({ 'http.batch': '8' }).expect(200)
    await worker.waitForState(name, 'RUNNING')
    await kafka.produce(topic, ['1'])
    await eventually(() =>
      expect(collector.records.find((record) => record.topic === topic)?.secret).toBe('open sesame'),
    )
  })

  test('must be sent when none is stored', async () => {
    expect((await post('x', withSecret('[hidden]'))).body).toEqual(failure(400, 'no value is stored'))
  })

  test('must be sent again when its address changes', async () => {
    const path = at(await stopped(withSecret('open sesame')), '/config')
    const refusal = failure(400, 'http.secret is [hidden], but http.url has changed')
    expect((await api.put(path).send(withSecret('[hidden]', elsewhere()))).body).toEqual(refusal)
    expect((await api.patch(path).send(elsewhere())).body).toEqual(refusal)
    await api.patch(path).send(withSecret('open sesame', elsewhere())).expect(200)
  })
})

describe('plugins', () => {
  const validate = (config: object) => api.put('/connector-plugins/HttpSink/config/validate').send(config)

  test('are listed, with or without those that are not connectors', async () => {
    const types = async (query: string) =>
      new Set((await api.get(`/connector-plugins${query}`)).body.map(({ type }) => type))
    expect(await types('')).toEqual(new Set(['sink', 'source']))
    const others = ['converter', 'header_converter', 'transformation', 'predicate']
    expect(await types('?connectorsOnly=false')).toEqual(new Set(['sink', 'source', ...others]))
  })

  test('each describes its settings, and validates a bare config as form builders need', async () => {
    const plugins = (await api.get('/connector-plugins?connectorsOnly=false')).body
    for (const plugin of plugins) await api.get(`/connector-plugins/${plugin.class}/config`).expect(200)
    for (const plugin of plugins.filter(({ type }) => type === 'sink' || type === 'source')) {
      const bare = { 'connector.class': plugin.class, topics: 'any' }
      const { body } = await api.put(`/connector-plugins/${plugin.class}/config/validate`).send(bare).expect(200)
      expect(body.configs.filter(({ definition }) => !definition)).toEqual([])
    }
    await api.get('/connector-plugins/Nothing/config').expect(404)
    await api.get('/connector-plugins/HttpSink/config?version=2').expect(400)
  })

  test('validation puts each error at its setting, and stores nothing', async () => {
    const { body } = await validate(collector.sinkConfig('any', { name: 'unsaved', 'http.batch': 'x' })).expect(200)
    expect(body.error_count).toBe(1)
    expect(body.configs.filter(({ value }) => value.errors.length > 0)).toMatchObject([
      { definition: { name: 'http.batch', type: 'INT', default_value: '100' }, value: { value: 'x' } },
    ])
    await validate(collector.sinkConfig('any', { name: 'unsaved' })).expect(200, /"error_count":0/)
    await api.get(at('unsaved')).expect(404)
    await validate(collector.sourceConfig()).expect(400)
    await validate({}).expect(400)
  })
})

test('log levels are read and set, on one worker or all', async () => {
  const level = (name: string, to: string) => api.put(`/admin/loggers/${name}`).send({ level: to })
  await api.get('/admin/loggers/root').expect(200, { level: 'INFO', last_modified: null })
  await level('millrace.rest', 'error').expect(200, ['millrace.rest'])
  await level('millrace.rest', 'ERROR').expect(200, [])
  await api.delete(at('unlogged')).expect(404)
  await level('millrace?scope=cluster', 'INFO').expect(204)
  expect((await api.get('/admin/loggers')).body['millrace.rest']).toEqual({
    level: 'INFO',
    last_modified: expect.any(Number),
  })
  await eventually(() => expect(worker.logs()).toContain('scope=cluster'))
  expect(worker.logs()).not.toContain('unlogged')
  await level('root', 'LOUD').expect(404)
  await api.get('/admin/loggers/nothing').expect(404)
})
