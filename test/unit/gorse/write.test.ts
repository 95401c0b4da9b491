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
    [500, 'pq: value out of range: overflow (22003)', 'record', 'record'],
    [500, 'database is locked', 'outcome-unknown', 'retriable'],
    [504, '', 'outcome-unknown', 'retriable'],
    ['reset', '', 'outcome-unknown', 'retriable'],
    [502, '', 'outcome-unknown', 'retriable'],
    [503, 'reset before headers. reset reason: connection termination', 'outcome-unknown', 'retriable'],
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

describe('a deadlock in the database', () => {
  const POSTGRES = 'pq: deadlock detected (40P01)'
  const MYSQL = 'Error 1213 (40001): Deadlock found when trying to get lock'
  const time = '2024-01-01T00:00:05.5Z'
  const batch = ['u1', 'ü "2"?'].map((uid) => ({ ...click, uid, time }))
  const earlier = batch.map((row) => ({ ...row, time: '2024-01-01T00:00:05.4Z' }))
  const usual = { before: [], rows: batch, text: POSTGRES, stored: true, tasks: 1, autoInsert: true, readable: true }

  test.each<[string, Partial<typeof usual> | { before: object[] }, string, number[]]>([
    ['after new rows are stored', {}, 'stored', [1, 1]],
    ['after old rows are added to', { before: earlier }, 'stored', [2, 2]],
    ['after a row is dropped for its unknown user', { autoInsert: false }, 'stored', [1]],
    ['before new rows', { stored: false }, 'retriable', []],
    ['before old rows', { stored: false, before: earlier }, 'retriable', [1, 1]],
    ['before a new row beside one of the same time', { stored: false, before: [batch[0]] }, 'retriable', [1, 0]],
    ['before rows of another type', { stored: false, before: [{ ...batch[0], type: 'like' }] }, 'retriable', [1]],
    ['before new rows, on MySQL with two tasks', { stored: false, text: MYSQL, tasks: 2 }, 'retriable', []],
    ['where another task may have written the rows', { tasks: 2 }, 'outcome-unknown', [1, 1]],
    ['on MySQL, where old users can deadlock too', { text: MYSQL }, 'outcome-unknown', [1, 1]],
    ['with an id that cannot be read', { rows: [{ ...batch[0]!, uid: 'a/b' }] }, 'outcome-unknown', [1]],
    ['when reading fails too', { readable: false }, 'outcome-unknown', [1, 1]],
  ])('%s', async (_, given, outcome, values) => {
    const { before, rows, text, stored, tasks, autoInsert, readable } = { ...usual, ...given }
    const gorse = await startGorseStandIn({ autoInsert, apiKey: 'lock' })
    gorse.store.insertUsers([{ UserId: 'u1' }])
    gorse.store.insertItems([{ ItemId: 'i1' }])
    const sink = await openGorseSink(gorse.config, tasks)
    const write = (value) =>
      sink.write(sink.prepare(sinkRecord({ topic: 'feedback', value })) as GorseEntry[], new AbortController().signal)
    if (before.length > 0) await write(before)
    gorse.inject({ status: 500, text, afterEffect: stored, times: 1 })
    if (!readable) gorse.inject({ status: 500, when: () => true })
    expect(await write(rows).then(() => 'stored', errorKind)).toBe(outcome)
    expect([...gorse.store.feedback.values()].map((row) => row.Value)).toEqual(values)
  })

  test('makes later requests go one at a time', async () => {
    const { gorse, write } = await setUp({}, { delayMs: 20 })
    gorse.inject({ status: 500, text: POSTGRES, times: 1 })
    expect(await write()).toMatch(/^retriable/)
    expect(await Promise.all([write(), write(), write()])).toEqual(['stored', 'stored', 'stored'])
    expect(gorse.peakInFlight).toBe(1)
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
