import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { onCleanUp, tempDir } from '../../support/cleanup.ts'
import { TEST_PLUGINS } from '../../support/collector.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { eventually } from '../../support/wait.ts'
import { type TestWorker, spawnCli, startWorker, writeProperties } from '../../support/worker.ts'

// Every secret holds MARKER. The tests cause failures and gather all that the worker says; the last one searches it.

const secret = (place: string) => `MARKER-${place}`
/** Changes its spelling in JSON and in a URL. */
const AWKWARD = `MARKER "q" \\ a&b=ü`
const ADMIN = { authorization: `Bearer ${secret('token')}` }
const DEAD_LETTERS = {
  'errors.tolerance': 'all',
  'errors.log.enable': 'true',
  'errors.log.include.messages': 'true',
  'errors.deadletterqueue.context.headers.enable': 'true',
}

const kafka = new TestKafka()
const id = uniqueName('secrets')
const [file, folder] = [join(tempDir(), 'secrets.properties'), tempDir()]
const env = { TARGET_KEY: secret('environment') }
const answers: string[] = []
let worker: TestWorker
let host: string
let topic: string
let deadLetters: string

/** A target that answers with the status in its path, and quotes the request's credentials and body. */
async function startEcho(): Promise<string> {
  const server = createServer((request, response) => {
    const { authorization = '', 'x-api-key': key } = request.headers
    const decoded = Buffer.from(authorization.replace('Basic ', ''), 'base64').toString()
    const status = Number(/\d{3}/.exec(request.url!)?.[0] ?? 404)
    void text(request).then(
      (body) => {
        const words = `Echo: ${[authorization, decoded, key, body].join(' ')}`
        const asJson = JSON.stringify({ error: 'invalid_client', error_description: words, message: words })
        response.writeHead(status).end(request.url!.includes('json') ? asJson : words)
      },
      () => response.destroy(),
    )
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onCleanUp(() => server.close().closeAllConnections())
  return `127.0.0.1:${(server.address() as AddressInfo).port}`
}

beforeAll(async () => {
  writeFileSync(file, `key=${secret('file')}\n`)
  writeFileSync(join(folder, 'broken.yaml'), `http.secret: ${secret('yaml')}: [\n`)
  writeFileSync(join(folder, 'broken.json'), `{"http.secret": ${secret('json')}}`)
  ;[host, topic, deadLetters] = await Promise.all([startEcho(), kafka.createTopic(), kafka.createTopic()])
  // In the Schema Registry's framing, so that the Avro converter asks for schema 1.
  await kafka.produce(topic, [
    {
      key: Buffer.from([0, 0, 0, 0, 1, 0]),
      value: '{"user_id":"u1","item_id":"i1","type":"like","messageName":"m","correlationKey":"k"}',
    },
  ])
  const properties = {
    'log.level': 'TRACE',
    'plugin.path': TEST_PLUGINS,
    'connectors.path': folder,
    'config.providers': 'file,env',
    'config.providers.file.class': 'FileConfigProvider',
    'config.providers.env.class': 'EnvVarConfigProvider',
    'rest.auth.user.ops.token': secret('token'),
    'rest.auth.user.ops.password': secret('password'),
    'producer.ssl.key.password': secret('worker'),
    'database.password': secret('unknown-worker-key'),
  }
  worker = await startWorker(properties, { env })
})

async function call(method: 'get' | 'put' | 'post' | 'patch', path: string, body?: object | string, headers = ADMIN) {
  const response = await worker.api[method](path).set(headers).type('json').send(body)
  answers.push(`${method} ${path}: ${JSON.stringify(response.headers)} ${response.text}`)
  return response
}

const http = (status: number, rest: object) => ({
  'connector.class': 'HttpSink',
  topics: topic,
  'http.url': `http://${host}/${status}`,
  ...rest,
})
const gorse = (status: number) => ({
  'connector.class': 'GorseSink',
  topics: topic,
  'gorse.entity': 'feedback',
  'gorse.endpoint': `http://${host}/${status}`,
  'gorse.api.key': secret('gorse'),
})
const avro = (rest: object) =>
  http(200, {
    'key.converter': 'AvroConverter',
    'key.converter.schema.registry.url': `http://${host}/json/503`,
    ...rest,
  })
const sasl = (mechanism: string, jaas: string, rest = {}) =>
  http(200, {
    'consumer.override.security.protocol': 'SASL_PLAINTEXT',
    'consumer.override.sasl.mechanism': mechanism,
    'consumer.override.sasl.jaas.config': jaas,
    ...rest,
  })
const PLAIN = 'org.apache.kafka.common.security.plain.PlainLoginModule required'
const OAUTH = 'org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required'

/** By name: a config whose task cannot deliver, and what its trace must say. */
const failing = (): Record<string, [object, string]> => ({
  literal: [http(403, { 'http.secret': secret('literal') }), 'Echo'],
  awkward: [http(503, { 'http.secret': AWKWARD }), 'Echo'],
  file: [http(400, { 'http.secret': `\${file:${file}:key}` }), 'Echo'],
  environment: [http(503, { 'http.secret': 'key-${env:TARGET_KEY}' }), 'Echo'],
  url: [http(403, { 'http.url': `http://user:${secret('url')}@${host}/403` }), 'Echo'],
  'escaped-url': [http(403, { 'http.url': `http://user:${encodeURIComponent('MARKER/a@b')}@${host}/403` }), 'Echo'],
  source: [
    { 'connector.class': 'HttpSource', 'http.url': `http://${host}/403`, 'http.secret': secret('source') },
    'Echo',
  ],
  gorse: [gorse(401), '401'],
  registry: [avro({ 'key.converter.basic.auth.user.info': `user:${secret('registry')}` }), 'Echo'],
  registries: [
    avro({
      'key.converter.schema.registry.url': ['one', 'two']
        .map((each) => `http://user:${secret(each)}@${host}/json/503`)
        .join(),
    }),
    'Echo',
  ],
  zeebe: [
    {
      'connector.class': 'ZeebeSink',
      topics: topic,
      'zeebe.client.gateway.address': `grpc://${host}`,
      'zeebe.client.cloud.clientId': 'client',
      'zeebe.client.cloud.clientSecret': `${AWKWARD} zeebe`,
      'zeebe.client.cloud.authorization.server.url': `http://${host}/json/401`,
    },
    '401',
  ],
  jaas: [sasl('PLAIN', `${PLAIN} username="user" password="${secret('jaas')}";`), 'SASL'],
})

test('configs are refused', async () => {
  const refused = [
    http(200, { 'http.secret': secret('beside-an-error'), 'tasks.max': '0' }),
    http(200, { 'http.batch': `\${file:${file}:key}` }),
    http(200, { 'topics.regex': '(${env:TARGET_KEY}' }),
    http(200, { 'http.secret': [secret('in-a-list')] }),
    http(200, { 'connector.class': 'Nothing', 'db.password': secret('unknown-class') }),
    http(200, { 'http.password': secret('mistyped'), topics: '' }),
    { ...gorse(200), 'gorse.endpoint': `http://user:${secret('gorse-url')}@${host}` },
    { ...gorse(200), 'gorse.tls.key': secret('not-a-key') },
    avro({ 'key.converter.basic.auth.user.info': secret('no-colon') }),
    sasl('PLAIN', `${PLAIN} username="user" password="${secret('unclosed')}`),
    sasl('PLAIN', `${PLAIN} password ${secret('no-equals')};`),
    sasl('PLAIN', secret('no-module')),
    sasl('OAUTHBEARER', `${OAUTH} clientId="client" clientSecret="${secret('oauth')}";`),
    `{"http.secret": "${secret('broken-body')}" x}`,
    `{"http.secret": ${secret('bare-word')}}`,
  ]
  for (const config of refused) {
    expect((await call('put', '/connectors/refused/config', config)).body).toMatchObject({ error_code: 400 })
    const plugin = (config as Record<string, string>)['connector.class'] ?? 'HttpSink'
    await call('put', `/connector-plugins/${plugin}/config/validate`, config)
  }
  const guess = { authorization: `Bearer ${secret('wrong-token')}` }
  expect((await call('post', '/connectors', {}, guess)).status).toBe(401)
})

test('tasks fail, retry and refuse records while their targets quote the secrets', async () => {
  const tolerant = { ...DEAD_LETTERS, 'errors.deadletterqueue.topic.name': deadLetters }
  for (const config of [http(400, { 'http.secret': AWKWARD }), gorse(400)]) {
    expect(
      (await call('post', '/connectors', { name: uniqueName(id), config: { ...config, ...tolerant } })).status,
    ).toBe(201)
  }
  const cases = Object.entries(failing())
  for (const [name, [config]] of cases) {
    expect((await call('put', `/connectors/${id}-${name}/config`, config)).body).toHaveProperty('type')
  }
  for (const [name, [, cause]] of cases) {
    await eventually(async () =>
      expect([name, (await call('get', `/connectors/${id}-${name}/status`)).body.tasks[0]]).toMatchObject([
        name,
        { trace: expect.stringContaining(cause) },
      ]),
    )
  }
  await eventually(async () => expect(await kafka.readTopic(deadLetters)).toHaveLength(2))
})

test('promise 7: no answer, log, metric, status record or dead letter holds a secret', async () => {
  for (const name of (await call('get', '/connectors')).body) {
    for (const part of [
      '',
      '/config',
      '/status',
      '/tasks',
      '/tasks/0/status',
      '/topics',
      '/offsets',
      '/progress',
      '/dead-letters',
    ]) {
      await call('get', `/connectors/${name}${part}`)
    }
    const { body: config } = await call('get', `/connectors/${name}/config`)
    await call('put', `/connector-plugins/${config['connector.class']}/config/validate`, config)
    await call('post', '/preview', { connector: name, records: [{ value: '{}' }] })
    await call('patch', `/connectors/${name}/config`, { 'tasks.max': 'x' })
    await call('post', `/connectors/${name}/restart?onlyFailed=true`)
  }
  for (const path of ['/', '/health', '/metrics', '/progress', '/connectors?expand=info&expand=status'])
    await call('get', path)
  const check = spawnCli(['check', writeProperties(worker.properties)], { env })
  await Promise.all([check.exited, worker.stop()])
  const dump = async (name: string) =>
    (await kafka.readTopic(name)).map(
      ({ key, value, headers }) => `${String(key)} ${String(value)} ${JSON.stringify(headers)}`,
    )
  const places = {
    answers,
    log: worker.logs().split('\n'),
    statuses: await dump(`${worker.properties['group.id']}-status`),
    deadLetters: await dump(deadLetters),
  }

  // The quotes did arrive in each place, so the search proves something.
  for (const lines of Object.values(places)) expect(lines.join('\n')).toMatch(/Echo: .*\[hidden\]/)
  expect(check.logs()).toContain('broken.yaml')
  const withBase64Decoded = (line: string) =>
    line.replace(/[\w+/]{12,}/g, (word) => word + Buffer.from(word, 'base64').toString('latin1'))
  const everything = [...Object.values(places).flat(), ...check.logs().split('\n')]
  const leaks = everything.flatMap((line) => /.{0,150}MARKER.{0,30}/.exec(withBase64Decoded(line))?.[0] ?? [])
  expect([...new Set(leaks)]).toEqual([])
})
