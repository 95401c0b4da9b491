import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { createCertificates } from '../../support/certificates.ts'
import { onCleanUp, tempDir } from '../../support/cleanup.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { eventually } from '../../support/wait.ts'
import { type TestWorker, startWorker } from '../../support/worker.ts'
import { standIn } from '../../support/zeebe/client.ts'
import type { ZeebeStandIn } from '../../support/zeebe/stand-in.ts'
import { type TokenServerMock, startTokenServer } from '../../support/zeebe/token-server.ts'

// These tests inject faults or look inside the gateway, so they use the stand-in even if MILLRACE_TEST_ZEEBE is set.

const kafka = new TestKafka()
const home = tempDir()
let worker: TestWorker
/** What the worker's environment names, and no connector may use. */
let ambient: TokenServerMock

beforeAll(async () => {
  ambient = await tokenServer()
  const env = {
    HOME: home,
    CAMUNDA_OAUTH_URL: ambient.url,
    ZEEBE_AUTHORIZATION_SERVER_URL: ambient.url,
    ZEEBE_CLIENT_ID: 'ambient',
    ZEEBE_CLIENT_SECRET: ambient.config['zeebe.client.cloud.clientSecret']!,
    CAMUNDA_TOKEN_SCOPE: 'ambient',
    CAMUNDA_SUPPORT_LOG_ENABLED: 'true',
    CAMUNDA_SUPPORT_LOG_FILE_PATH: join(home, 'support.log'),
  }
  worker = await startWorker({}, { env })
})

async function tokenServer(lifetimeS?: number) {
  const tokens = await startTokenServer({ lifetimeS })
  onCleanUp(() => tokens.close())
  return tokens
}

async function connect(zeebe: ZeebeStandIn, config = {}, on = worker) {
  const name = uniqueName('source')
  await on.put(name, { 'connector.class': 'ZeebeSourceConnector', ...zeebe.config, ...config })
  return name
}

function jobs(zeebe: ZeebeStandIn, count: number, topic: string, more = {}) {
  return Array.from({ length: count }, () =>
    zeebe.createJob({ type: 'kafka', headers: { 'kafka-topic': topic }, ...more }),
  )
}

const completed = (zeebe: ZeebeStandIn, count: number) =>
  eventually(() => expect(zeebe.engine.jobs.completed).toBe(count))
const trace = async (name: string) => (await worker.status(name)).tasks[0]!.trace
const keysIn = async (topic: string) => (await kafka.readTopic(topic)).map(({ key }) => String(key)).sort()
const keysOf = (made: { key: string }[]) => made.map(({ key }) => key).sort()

async function metric(name: string, connector: string) {
  const lines = (await worker.metrics()).split('\n')
  return Number(lines.find((line) => line.startsWith(`millrace_${name}{`) && line.includes(connector))?.split(' ')[1])
}

test('promise 3: jobs that cannot be stored become incidents, and the good ones behind them complete', async () => {
  const [zeebe, topic] = await Promise.all([standIn({ partitions: 5 }), kafka.createTopic()])
  const [badName] = jobs(zeebe, 1, 'order events')
  const [tooLarge] = jobs(zeebe, 1, topic, { variables: { text: 'x'.repeat(1 << 20) } })
  const noHeader = zeebe.createJob({ type: 'kafka' })
  const good = jobs(zeebe, 5, topic, { variables: '{"n":12345678901234567890}' })
  const name = await connect(zeebe)
  await completed(zeebe, 5)
  await eventually(() => expect(zeebe.engine.jobs.incidents).toHaveLength(3))
  expect(badName!.errorMessage).toContain('names the topic "order events"')
  expect(tooLarge!.errorMessage).toContain('max.request.size')
  expect(noHeader.errorMessage).toContain('"kafka-topic" (job.header.topics)')
  const records = await kafka.readTopic(topic)
  expect(records.map(({ key }) => String(key)).sort()).toEqual(keysOf(good))
  expect(String(records[0]!.value)).toContain(':12345678901234567890}')
  expect((await worker.status(name)).tasks).toMatchObject([{ state: 'RUNNING' }])
  await eventually(async () => expect(await metric('zeebe_jobs_completed_total', name)).toBe(5))
  expect(await metric('zeebe_jobs_failed_total', name)).toBe(7)
})

test('a completion that fails is repeated, without a second record', async () => {
  const [zeebe, topic] = await Promise.all([standIn(), kafka.createTopic()])
  const lift = zeebe.inject('CompleteJob', { code: 'UNAVAILABLE', message: 'no leader' })
  const made = jobs(zeebe, 3, topic)
  const name = await connect(zeebe, { 'zeebe.client.job.timeout': 300 })
  await eventually(async () => expect(await trace(name)).toContain('UNAVAILABLE: no leader'))
  await eventually(() => expect(zeebe.calls('UpdateJobTimeout').length).toBeGreaterThan(9))
  lift()
  await completed(zeebe, 3)
  expect(await keysIn(topic)).toEqual(keysOf(made))
  await eventually(async () => expect(await trace(name)).toBeUndefined())
})

test('each type has its own long poll with the configured timeout, so an idle one delays no other', async () => {
  const [zeebe, topic] = await Promise.all([standIn(), kafka.createTopic()])
  await connect(zeebe, { 'job.types': 'idle,kafka', 'zeebe.client.requestTimeout': 150_000 })
  await eventually(() => expect(zeebe.engine.jobs.polls).toBe(2))
  for (const count of [1, 2, 3]) {
    jobs(zeebe, 1, topic)
    await completed(zeebe, count)
  }
  const polls = zeebe.calls('ActivateJobs').map(({ request }) => request)
  expect(polls.filter(({ type }) => type === 'idle')).toHaveLength(1)
  for (const poll of polls) {
    expect(poll).toMatchObject({
      requestTimeout: '150000',
      timeout: '5000',
      maxJobsToActivate: 100,
      worker: 'kafka-connector',
    })
  }
})

test('promise 9: a gateway that is away shows in the status, log and metrics, and polling resumes', async () => {
  const [zeebe, topic] = await Promise.all([standIn(), kafka.createTopic()])
  zeebe.stopListening()
  const name = await connect(zeebe, { 'zeebe.client.requestTimeout': 600_000 })
  await eventually(async () => expect(await trace(name)).toContain(`ECONNREFUSED ${zeebe.address}`))
  await eventually(async () => expect(await metric('task_stalled_seconds', name)).toBeGreaterThan(0))
  await eventually(() => expect(worker.logs()).toContain(`ECONNREFUSED ${zeebe.address}`))
  await zeebe.listen()
  await eventually(async () => expect(await trace(name)).toBeUndefined())
  jobs(zeebe, 1, topic)
  await completed(zeebe, 1)
})

test.each(['away', 'in mid-poll'])('pause, stop and delete work while the gateway is %s', async (state) => {
  const zeebe = await standIn()
  if (state === 'away') zeebe.stopListening()
  const name = await connect(zeebe, { 'zeebe.client.requestTimeout': 600_000 })
  const polls = (count: number) => eventually(() => expect(zeebe.engine.jobs.polls).toBe(state === 'away' ? 0 : count))
  await worker.waitForState(name, 'RUNNING')
  for (const [action, next] of [
    ['pause', 'PAUSED'],
    ['resume', 'RUNNING'],
    ['stop', 'STOPPED'],
    ['resume', 'RUNNING'],
  ]) {
    await worker.api.put(`/connectors/${name}/${action}`)
    await worker.waitForState(name, next!)
    await polls(action === 'resume' ? 1 : 0)
  }
  expect((await worker.api.delete(`/connectors/${name}`)).status).toBe(204)
  await polls(0)
})

test('promise 5: restarts in mid-stream send no job twice and cost none a retry', async () => {
  const [zeebe, topic] = await Promise.all([standIn({ latencyMs: 10 }), kafka.createTopic()])
  const made = jobs(zeebe, 900, topic)
  const name = await connect(zeebe, { 'zeebe.client.worker.maxJobsActive': 5, 'tasks.max': 2 })
  for (const count of [50, 300]) {
    await eventually(() => expect(zeebe.engine.jobs.completed).toBeGreaterThan(count))
    expect((await worker.api.post(`/connectors/${name}/restart?includeTasks=true`)).status).toBe(202)
  }
  await completed(zeebe, 900)
  expect(await keysIn(topic)).toEqual(keysOf(made))
  expect(made.filter(({ retries }) => retries !== 3)).toEqual([])
})

test('a rate limit spreads the records, and jobs that wait for it beyond their timeout are sent once', async () => {
  const [zeebe, topic] = await Promise.all([standIn(), kafka.createTopic()])
  const made = jobs(zeebe, 40, topic)
  await connect(zeebe, { 'rate.limit.per.second': 20, 'zeebe.client.job.timeout': 1000 })
  await completed(zeebe, 40)
  const times = (await kafka.readTopic(topic)).map(({ timestamp }) => timestamp)
  expect(Math.max(...times) - Math.min(...times)).toBeGreaterThan(1000)
  expect(await keysIn(topic)).toEqual(keysOf(made))
})

test('promise 3: after SIGKILL, a stored job that was not completed comes again with the same key and event id', async () => {
  const [zeebe, topic, doomed] = await Promise.all([standIn(), kafka.createTopic(), startWorker()])
  const lift = zeebe.inject('CompleteJob', { code: 'UNAVAILABLE' })
  const [job] = jobs(zeebe, 1, topic)
  const config = { 'event.writer': 'cloudevents', 'zeebe.client.job.timeout': 300 }
  await connect(zeebe, config, doomed)
  await eventually(() => expect(zeebe.calls('CompleteJob')).not.toEqual([]))
  doomed.child.kill('SIGKILL')
  await once(doomed.child, 'exit')
  zeebe.stopListening()
  lift()
  await zeebe.listen()
  await connect(zeebe, config)
  await completed(zeebe, 1)
  const records = await kafka.readTopic(topic)
  expect(records.map(({ key, value }) => [String(key), JSON.parse(String(value)).id])).toEqual([
    [job!.key, job!.key],
    [job!.key, job!.key],
  ])
})

describe('access', () => {
  test('mutual TLS, OAuth and two tenants together', async () => {
    const [pki, tokens, topic] = await Promise.all([createCertificates(), tokenServer(), kafka.createTopic()])
    const tls = { ...pki.server, clientCa: pki.ca.cert }
    const zeebe = await standIn({ tls, authorize: tokens.authorize, tenants: ['north', 'south', 'west'] })
    const [west] = ['west', 'north', 'south'].flatMap((tenantId) => jobs(zeebe, 1, topic, { tenantId }))
    await connect(zeebe, {
      ...tokens.config,
      'zeebe.client.cloud.token.audience': 'zeebe-api',
      'zeebe.client.security.certpath': pki.ca.certFile,
      'zeebe.client.security.clientCert': pki.client.certFile,
      'zeebe.client.security.clientKey': pki.client.keyFile,
      'zeebe.client.worker.tenantIds': 'north, south',
      'job.record.key': '$.tenantId',
    })
    await completed(zeebe, 2)
    expect([await keysIn(topic), west!.activations]).toEqual([['north', 'south'], 0])
    expect(tokens.requests).toMatchObject([{ audience: 'zeebe-api' }])
  })

  test('polling outlives short tokens, a 503 at renewal and a revoked token', async () => {
    const [tokens, topic] = await Promise.all([tokenServer(1), kafka.createTopic()])
    const zeebe = await standIn({ authorize: tokens.authorize })
    await connect(zeebe, { ...tokens.config, 'zeebe.client.requestTimeout': 300 })
    await eventually(() => expect(zeebe.calls('ActivateJobs')).not.toEqual([]))
    tokens.script.push((response) => response.writeHead(503).end())
    await eventually(() => expect(tokens.requests.length).toBeGreaterThan(2))
    tokens.revokeAll()
    jobs(zeebe, 3, topic)
    await completed(zeebe, 3)
    expect(tokens.script).toEqual([])
  })

  test("promise 7: no token is shared or stored, no secret shown, and the environment's credentials go unused", async () => {
    const tokens = await tokenServer()
    const zeebe = await standIn({ authorize: tokens.authorize })
    await connect(zeebe, { ...tokens.config, 'zeebe.client.requestTimeout': 600_000 })
    await eventually(() => expect(zeebe.engine.jobs.polls).toBe(1))
    const wrong = await connect(zeebe, { ...tokens.config, 'zeebe.client.cloud.clientSecret': 'not-the-secret' })
    const anonymous = await connect(zeebe, { 'job.types': 'anonymous' })
    await eventually(async () => expect(await trace(wrong)).toContain('HTTP 401 without a token: invalid_client'))
    await eventually(async () => expect(await trace(anonymous)).toContain('UNAUTHENTICATED: Expected a valid bearer'))

    const calls = zeebe.calls('ActivateJobs')
    expect(calls.filter(({ authorization }) => authorization !== undefined)).toHaveLength(1)
    expect(tokens.requests.filter((form) => 'scope' in form)).toEqual([])
    expect([ambient.requests, readdirSync(home)]).toEqual([[], []])
    const shown = worker.logs() + (await worker.api.get('/connectors?expand=info&expand=status')).text
    const secrets = ['not-the-secret', tokens.requests[0]!.client_secret!, calls[0]!.authorization!.slice(7)]
    expect(secrets.filter((secret) => shown.includes(secret))).toEqual([])
  })
})
