import { once } from 'node:events'
import type { Socket } from 'node:net'
import { type ValueObject, errorKind, errorMessage } from '../../../src/api/index.ts'
import type { GorseEntry } from '../../../src/connectors/gorse/entries.ts'
import { createCertificates } from '../../support/certificates.ts'
import { openGorseSink } from '../../support/gorse/sink.ts'
import { type Fault, type StandInOptions, startGorseStandIn } from '../../support/gorse/stand-in.ts'
import { sinkRecord } from '../../support/plugin.ts'
import { eventually } from '../../support/wait.ts'

const click = { type: 'click', uid: 'u1', iid: 'i1', value: 1 }
const never = new Promise(() => {})

async function setUp(config: Record<string, string> = {}, options?: StandInOptions) {
  const gorse = await startGorseStandIn(options)
  const sink = await openGorseSink({ ...gorse.config, ...config })
  const entry = (topic: string, value: ValueObject) => sink.prepare(sinkRecord({ topic, value })) as GorseEntry
  const write = (one = entry('feedback', click), signal = new AbortController().signal) =>
    sink.write([one], signal).then(
      () => 'stored',
      (error: unknown) => `${errorKind(error) ?? 'fatal'}: ${errorMessage(error)}`,
    )
  return { gorse, sink, entry, write }
}

describe('errors', () => {
  test.each<[Fault['status'], string, string, string]>([
    [400, 'unsupported labels', 'record', 'record'],
    [413, '', 'record', 'record'],
    [500, "Error 1406 (22001): Data too long for column 'user_id'", 'record', 'record'],
    [500, 'pq: value too long for type character varying(256)', 'record', 'record'],
    [500, 'database is locked', 'outcome-unknown', 'retriable'],
    [504, '', 'outcome-unknown', 'retriable'],
    ['reset', '', 'outcome-unknown', 'retriable'],
    [502, '', 'retriable', 'retriable'],
    [503, 'starting', 'retriable', 'retriable'],
    [429, 'slow down', 'retriable', 'retriable'],
    [429, 'users count exceeds limit (11 > 10)', 'fatal', 'fatal'],
    [400, 'Client sent an HTTP request to an HTTPS server.', 'fatal', 'fatal'],
    [401, 'unauthorized', 'fatal', 'fatal'],
    [403, '', 'fatal', 'fatal'],
    [404, '', 'fatal', 'fatal'],
    [200, '<html>Dashboard</html>', 'fatal', 'fatal'],
  ])('%s %j is %s for feedback that adds, and %s for the rest', async (status, text, adding, safe) => {
    const adds = await setUp()
    const overwrites = await setUp({ ...adds.gorse.config, 'gorse.feedback.mode': 'overwrite' })
    adds.gorse.inject({ status, text })
    const outcomes = [
      await adds.write(),
      await adds.write(adds.entry('users', { uid: 'u1' })),
      await overwrites.write(),
    ]
    expect(outcomes.map((outcome) => outcome.split(':')[0])).toEqual([adding, safe, safe])
    expect(outcomes[0]).toContain(`POST ${adds.gorse.api.url}/api/feedback`)
    expect(outcomes[0]).toContain(text)
  })

  test('a refused connection is safe to retry, also where one was open before', async () => {
    const { gorse, write } = await setUp()
    expect(await write()).toBe('stored')
    await gorse.close()
    await eventually(async () => expect(await write()).toMatch(/^retriable: .*ECONNREFUSED/))
    await gorse.listen()
    expect(await write()).toBe('stored')
  })

  test('after a deadlock in the database, requests go one at a time', async () => {
    const { gorse, write } = await setUp({}, { delayMs: 20 })
    gorse.inject({ status: 500, text: 'pq: deadlock detected (40P01)', times: 1 })
    expect(await write()).toMatch(/^outcome-unknown/)
    expect(await Promise.all([write(), write(), write()])).toEqual(['stored', 'stored', 'stored'])
    expect(gorse.peakInFlight).toBe(1)
  })

  test('a request has a deadline', async () => {
    const { gorse, write } = await setUp({ 'gorse.request.timeout.ms': '800' })
    gorse.inject({ wait: never })
    expect(await write()).toMatch(/^outcome-unknown: .*no answer within 800 ms/)
  })

  test('a request can be cancelled', async () => {
    const { gorse, write } = await setUp()
    gorse.inject({ wait: never })
    const stop = new AbortController()
    const outcome = write(undefined, stop.signal)
    await once(gorse.server, 'request')
    stop.abort(new Error('stopping'))
    expect(await outcome).toBe('fatal: stopping')
  })

  test('promise 7: an answer that echoes the key is quoted without it, and briefly', async () => {
    const { gorse, write } = await setUp({}, { apiKey: 'hunter2' })
    gorse.inject({ status: 403, text: `bad key hunter2 ${'x'.repeat(1e6)}` })
    expect(await write()).toMatch(/^fatal: .*bad key \[hidden\] x{1,300}\. Check gorse\.api\.key$/)
  })

  test('ready follows the health route, unless a proxy does not serve it', async () => {
    const { gorse, sink } = await setUp()
    const ready = () => sink.ready!(new AbortController().signal)
    gorse.inject({ status: 503, times: 1, when: () => true })
    gorse.inject({ status: 404, times: 1, when: () => true })
    await expect(ready()).rejects.toThrow('503 to GET')
    await expect(ready()).resolves.toBeUndefined()
    await expect(ready()).resolves.toBeUndefined()
  })
})

describe('connections', () => {
  test('are reused, also for an answer slower than the idle limit, and closed when idle', async () => {
    const { gorse, write } = await setUp()
    gorse.server.keepAliveTimeout = 0
    const sockets: Socket[] = []
    gorse.server.on('connection', (socket: Socket) => sockets.push(socket))
    await write()
    gorse.inject({ wait: new Promise((resolve) => setTimeout(resolve, 1200)) })
    expect(await write()).toBe('stored')
    expect(sockets).toHaveLength(1)
    await once(sockets[0]!, 'end')
  })

  test.each(['', 'clé-密钥'])('carry the key %j', async (apiKey) => {
    const { gorse, write } = await setUp({}, { apiKey })
    expect(await write()).toBe('stored')
    expect('x-api-key' in gorse.requests[0]!.headers).toBe(apiKey !== '')
  })

  test('a TLS fault fails the task and names the settings', async () => {
    const { ca, server } = await createCertificates()
    const untrusted = await setUp({}, { tls: server })
    expect(await untrusted.write()).toMatch(/^fatal: .*certificate.*gorse\.tls\.ca/)
    const anonymous = await setUp({ 'gorse.tls.ca': ca.cert }, { tls: { ...server, ca: ca.cert } })
    expect(await anonymous.write()).toMatch(/^fatal: .*certificate required.*gorse\.tls\.cert/s)
  })
})

describe('merged feedback', () => {
  const early = { ...click, time: '2024-01-01T00:00:00Z', comment: 'early' }
  const late = { ...click, time: '2024-01-01T00:00:00.5Z', comment: 'late' }

  test('keeps both times, and is counted once if either of its requests is repeated', async () => {
    const { gorse, sink, entry, write } = await setUp()
    const sum = sink.merge!(entry('feedback', late), entry('feedback', early))!
    gorse.inject({ status: 500, afterEffect: true, times: 1 })
    gorse.inject({ status: 503, times: 1, when: ({ body }) => body.includes('"Value":2') })
    expect([await write(sum), await write(sum), await write(sum)]).toEqual([
      expect.stringMatching(/^retriable: .*500/),
      expect.stringMatching(/^retriable: .*503/),
      'stored',
    ])
    expect([...gorse.store.feedback.values()]).toMatchObject([
      { Value: 2, Timestamp: early.time, Updated: late.time, Comment: 'early' },
    ])
  })

  test('takes one request if its times are equal', async () => {
    const { gorse, sink, entry, write } = await setUp()
    await write(sink.merge!(entry('feedback', early), entry('feedback', early)))
    expect(gorse.writes).toHaveLength(1)
  })

  test('stays apart if its sum would overflow', async () => {
    const { sink, entry } = await setUp()
    const huge = entry('feedback', { ...click, value: Number.MAX_VALUE })
    expect(sink.merge!(huge, huge)).toBeUndefined()
  })
})
