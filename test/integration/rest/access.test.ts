import { readFileSync } from 'node:fs'
import { connect } from 'node:net'
import supertest from 'supertest'
import { type Certificates, createCertificates } from '../../support/certificates.ts'
import { TEST_PLUGINS } from '../../support/collector.ts'
import { brokerAddress } from '../../support/kafka.ts'
import { eventually, freePort } from '../../support/wait.ts'
import { type TestWorker, spawnCli, spawnWorker, startWorker, writeProperties } from '../../support/worker.ts'

const OPEN = ['/health', '/health/live', '/health/ready', '/metrics']
/** Only ever created stopped, so its address is never called. */
const SOURCE = { 'connector.class': 'HttpSource', 'http.url': 'http://unused.invalid', 'http.secret': 'open sesame' }

const routes = Object.entries<object>(JSON.parse(readFileSync('openapi/openapi.json', 'utf8')).paths).flatMap(
  ([path, methods]) =>
    Object.keys(methods).map((method) => ({ method: method as 'get', path: path.replace(/\{\w+\}/g, '0') })),
)

describe('a worker with no users', () => {
  let worker: TestWorker

  beforeAll(async () => {
    worker = await startWorker({ 'rest.advertised.host.name': 'Connect.Example', 'topic.tracking.enable': 'false' })
  })

  test.each(['localhost:8083', 'LOCALHOST', '127.0.0.1', '[::1]:8083', 'connect.example'])(
    'answers to the Host %s',
    async (host) => {
      expect((await worker.api.get('/connectors').set({ host })).status).toBe(200)
    },
  )

  test.each(['other.example', 'localhost.other.example', '127.0.0.1.other.example'])(
    'refuses the Host %s',
    async (host) => {
      const { body } = await worker.api
        .get('/connectors')
        .set({ host, origin: `http://${host}` })
        .expect(403)
      expect(body.message).toContain('rest.advertised.host.name')
    },
  )

  test.each(['https://other.example', 'http://127.0.0.1:1', 'null'])(
    'refuses the Origin %s, with no CORS headers',
    async (origin) => {
      const { headers } = await worker.api.post('/connectors/x/restart').set({ origin }).expect(403)
      expect(headers).not.toHaveProperty('access-control-allow-origin')
      await worker.api.options('/connectors').set({ origin, 'access-control-request-method': 'POST' }).expect(403)
    },
  )

  test('serves its own pages, behind a proxy too', async () => {
    await worker.api.get('/connectors').set({ origin: worker.url }).expect(200)
    const proxied = await worker.api
      .get('/connectors')
      .set({ origin: 'https://proxy.example', 'sec-fetch-site': 'same-origin' })
    expect(proxied.status).toBe(200)
  })

  test('logs changes as anonymous', async () => {
    await worker.api.delete('/connectors/x').expect(404)
    await eventually(() => expect(worker.logs()).toContain('DELETE /connectors/x by anonymous at 127.0.0.1: 404'))
  })

  test('refuses the topic routes if tracking is off', async () => {
    expect((await worker.api.get('/connectors/x/topics')).status).toBe(403)
    expect((await worker.api.put('/connectors/x/topics/reset')).status).toBe(403)
  })
})

describe('a worker with users', () => {
  const origin = 'https://console.example'
  const basic = (user: string, password: string) => `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`
  const admin = { authorization: basic('ops', 'pä:ss word') }
  const reader = { authorization: 'Bearer viewer-token' }
  let worker: TestWorker
  let certificates: Certificates
  let secure: ReturnType<typeof supertest>

  beforeAll(async () => {
    certificates = await createCertificates()
    const https = `https://127.0.0.1:${await freePort()}`
    secure = supertest(https)
    worker = await startWorker({
      listeners: `http://127.0.0.1:${await freePort()},${https}`,
      'listeners.https.ssl.keystore.type': 'PEM',
      'listeners.https.ssl.keystore.key': certificates.server.key,
      'listeners.https.ssl.keystore.certificate.chain': certificates.server.cert,
      'listeners.https.ssl.truststore.type': 'PEM',
      'listeners.https.ssl.truststore.location': certificates.ca.certFile,
      'listeners.https.ssl.client.auth': 'required',
      'plugin.path': TEST_PLUGINS,
      'rest.auth.user.ops.password': 'pä:ss word',
      'rest.auth.user.ci.token': 'ci-token',
      'rest.auth.user.viewer.token': 'viewer-token',
      'rest.auth.user.viewer.role': 'Read-Only',
      'rest.mask.secrets': 'false',
      'topic.tracking.allow.reset': 'false',
      'access.control.allow.origin': 'https://Console.example/',
      'access.control.allow.methods': 'get,put',
    })
  })

  test('only health and metrics need no credentials', async () => {
    for (const { method, path } of [...routes, { method: 'get' as const, path: '/nothing' }]) {
      expect([path, (await worker.api[method](path)).status]).toEqual([path, OPEN.includes(path) ? 200 : 401])
    }
    await worker.api.get('/connectors').expect('www-authenticate', /^Basic realm=/)
  })

  test.each([admin.authorization, 'Bearer ci-token', 'bearer  ci-token'])(
    'accepts %s, from any Host',
    async (authorization) => {
      expect((await worker.api.get('/connectors').set({ authorization, host: 'connect.example' })).status).toBe(200)
    },
  )

  test.each([
    basic('ops', 'pä'),
    basic('ci', 'ci-token'),
    basic('viewer', ''),
    basic('', ''),
    'Bearer ci-toke',
    'Bearer',
    'ci-token',
  ])('refuses %s', async (authorization) => {
    expect((await worker.api.get('/connectors').set({ authorization })).body.error_code).toBe(401)
  })

  test('a read-only user may call every GET, and nothing else', async () => {
    for (const { method, path } of routes) {
      const { status } = await worker.api[method](path).set(reader)
      expect([method, path, status === 403]).toEqual([method, path, method !== 'get'])
    }
  })

  test('promise 7: rest.mask.secrets=false shows secrets to admins, but never to a read-only user', async () => {
    await worker.api
      .post('/connectors')
      .set(admin)
      .send({ name: 'shown', config: SOURCE, initial_state: 'STOPPED' })
      .expect(201)
    for (const path of ['/connectors/shown', '/connectors/shown/config', '/connectors?expand=info']) {
      expect((await worker.api.get(path).set(admin)).text).toContain('"open sesame"')
      expect((await worker.api.get(path).set(reader)).text).toContain('"http.secret":"[hidden]"')
    }
  })

  test('each change is logged with who made it, and reads and validations are not', async () => {
    const ci = { authorization: 'Bearer ci-token' }
    await worker.api.get('/connectors/only-read').set(ci)
    await worker.api.put('/connector-plugins/HttpSource/config/validate').set(ci).send(SOURCE).expect(200)
    await worker.api
      .post('/connectors')
      .set(ci)
      .send({ name: 'new', config: SOURCE, initial_state: 'STOPPED' })
      .expect(201)
    await worker.api.delete('/connectors/new').set(reader).expect(403)
    await eventually(() =>
      expect(worker.logs()).toContain(`POST /connectors by ci at 127.0.0.1: 201 ${worker.url}/connectors/new`),
    )
    await eventually(() => expect(worker.logs()).toContain('DELETE /connectors/new by viewer at 127.0.0.1: 403'))
    expect(worker.logs()).not.toMatch(/only-read|validate/)
  })

  test('a change is logged even if its caller does not wait for the answer', async () => {
    await worker.api
      .post('/connectors')
      .set(admin)
      .send({ name: 'left', config: SOURCE, initial_state: 'STOPPED' })
      .expect(201)
    const { port, hostname, host } = new URL(worker.url)
    const request = `DELETE /connectors/left HTTP/1.1\r\nHost: ${host}\r\nAuthorization: Bearer ci-token\r\n\r\n`
    connect(Number(port), hostname).end(request).resume()
    await eventually(() => expect(worker.logs()).toContain('DELETE /connectors/left by ci at 127.0.0.1: 204'))
  })

  test('an allowed origin gets CORS headers, and its preflight needs no credentials', async () => {
    const asked = { 'access-control-request-method': 'PUT', 'access-control-request-headers': 'authorization' }
    const { headers } = await worker.api
      .options('/connectors/x/config')
      .set({ origin, ...asked })
      .expect(200)
    expect(headers).toMatchObject({
      'access-control-allow-origin': origin,
      'access-control-allow-methods': 'GET, PUT',
      'access-control-allow-headers': 'authorization',
    })
    await worker.api.get('/connectors').set({ origin }).expect(401).expect('access-control-allow-origin', origin)
    await worker.api
      .get('/connectors')
      .set({ origin, ...admin })
      .expect(200)
      .expect('access-control-allow-origin', origin)
  })

  test('another origin is refused even with the password that a browser has saved', async () => {
    const { headers } = await worker.api
      .post('/connectors/x/restart')
      .set({ origin: 'https://other.example', ...admin })
      .expect(403)
    expect(headers).not.toHaveProperty('access-control-allow-origin')
  })

  test('topics cannot be reset if that is switched off', async () => {
    expect((await worker.api.put('/connectors/x/topics/reset').set(admin)).body.message).toBe(
      'Topic tracking reset is disabled.',
    )
  })

  test('HTTPS takes only clients with a certificate of its CA, and still asks who they are', async () => {
    const { ca, client } = certificates
    const stranger = (await createCertificates()).client
    await expect(secure.get('/health').ca(ca.cert)).rejects.toThrow(/alert|socket hang up|ECONNRESET/)
    await expect(secure.get('/health').ca(ca.cert).cert(stranger.cert).key(stranger.key)).rejects.toThrow(
      /alert|socket hang up|ECONNRESET/,
    )
    const create = () =>
      secure
        .post('/connectors')
        .ca(ca.cert)
        .cert(client.cert)
        .key(client.key)
        .send({ name: 'tls', config: SOURCE, initial_state: 'STOPPED' })
    await create().expect(401)
    await eventually(() => expect(worker.logs()).toContain('POST /connectors by CN=client at 127.0.0.1: 401'))
    await create()
      .set(admin)
      .expect(201)
      .expect('location', /^https:\/\/127/)
  })
})

describe('start-up', () => {
  test.each([
    [{ listeners: 'http://:8083' }, 'rest.auth=none'],
    [{ listeners: 'http://127.0.0.1:0,http://0.0.0.0:8083', 'rest.auth.user.ops.password': ' ' }, 'rest.auth=none'],
    [{ listeners: 'https://127.0.0.1:0' }, 'ssl.keystore.location'],
    [
      { 'rest.auth.user.viewer.token': 'viewer-token', 'rest.auth.user.veiwer.role': 'read-only' },
      'veiwer has no password or token',
    ],
  ])('%j is refused', async (properties, advice) => {
    const worker = await spawnWorker(properties)
    expect(await worker.exited).toBe(1)
    expect(worker.logs()).toContain(advice)
  })

  // A check opens no port.
  test.each<Record<string, string>>([{ 'rest.auth': 'none' }, { 'rest.auth.user.ops.token': 'ops-token' }])(
    'an open listener passes with %j',
    async (extra) => {
      const file = writeProperties({
        'bootstrap.servers': brokerAddress(),
        'group.id': 'open-listener',
        listeners: 'http://:8083',
        ...extra,
      })
      expect(await spawnCli(['check', file]).exited).toBe(0)
    },
  )
})
