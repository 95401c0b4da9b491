import { once } from 'node:events'
import { type ServerHttp2Stream, constants, createServer } from 'node:http2'
import { createServer as createHttp1Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { gzipSync } from 'node:zlib'
import { frame } from '../../../src/connectors/zeebe/gateway/frames.ts'
import type { ActivatedJob } from '../../../src/connectors/zeebe/gateway/gateway.ts'
import { onCleanUp } from '../../support/cleanup.ts'
import { startProxy } from '../../support/proxy.ts'
import { eventually, freePort } from '../../support/wait.ts'
import { MESSAGE, POLL, failureOf, gatewayFor, standIn } from '../../support/zeebe/client.ts'

const GRPC = { ':status': 200, 'content-type': 'application/grpc' }
/** An ActivateJobsResponse of one job with the key 7. */
const ONE_JOB = Buffer.from([0x0a, 2, 0x08, 7])

const at = (port: number, more = {}) => ({ 'zeebe.client.gateway.address': `grpc://127.0.0.1:${port}`, ...more })

function answer(stream: ServerHttp2Stream, body = frame(Buffer.alloc(0)), headers = {}, status = '0') {
  stream.respond({ ...GRPC, ...headers }, { waitForTrailers: true })
  stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': status }))
  stream.end(body)
}

/** A bare HTTP/2 server that gives each call to the next step, and answers OK when there are none left. */
async function scripted(...steps: ((stream: ServerHttp2Stream) => void)[]) {
  const server = createServer()
  const seen = { sessions: 0, open: 0 }
  server.on('session', (session) => {
    seen.sessions++
    seen.open++
    session.on('close', () => seen.open--)
  })
  server.on('stream', (stream: ServerHttp2Stream) => {
    stream.on('error', () => {})
    stream.resume().on('end', () => (steps.shift() ?? answer)(stream))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onCleanUp(() => server.close())
  return { seen, gateway: await gatewayFor(at((server.address() as AddressInfo).port)) }
}

describe('answers', () => {
  test("a trailers-only answer gives its code and the gateway's words", async () => {
    const headers = { ...GRPC, 'grpc-status': '8', 'grpc-message': 'Z%C3%BCrich is 100% busy' }
    const { gateway } = await scripted((stream) => stream.respond(headers, { endStream: true }))
    const error = await failureOf(gateway.publishMessage(MESSAGE))
    expect(error).toMatchObject({ code: 'RESOURCE_EXHAUSTED', details: 'Zürich is 100% busy', retriable: true })
    expect(error.message).toMatch(/^PublishMessage to Zeebe at 127.0.0.1:\d+ failed with RESOURCE_EXHAUSTED: Zürich/)
  })

  test('a trailers-only OK is an empty poll', async () => {
    const { gateway } = await scripted((stream) => stream.respond({ ...GRPC, 'grpc-status': '0' }, { endStream: true }))
    const jobs: ActivatedJob[] = []
    await gateway.activateJobs(POLL, (some) => jobs.push(...some))
    expect(jobs).toEqual([])
  })

  test('a trailers-only OK does not count as a published message', async () => {
    const { gateway } = await scripted((stream) => stream.respond({ ...GRPC, 'grpc-status': '0' }, { endStream: true }))
    expect(await failureOf(gateway.publishMessage(MESSAGE))).toMatchObject({ code: 'DATA_LOSS', retriable: true })
  })

  test('compressed jobs are read, and kept although the stream then fails', async () => {
    const body = frame(gzipSync(ONE_JOB)).fill(1, 0, 1)
    const { gateway } = await scripted((stream) => answer(stream, body, { 'grpc-encoding': 'gzip' }, '14'))
    const jobs: ActivatedJob[] = []
    expect((await failureOf(gateway.activateJobs(POLL, (some) => jobs.push(...some)))).code).toBe('UNAVAILABLE')
    expect(jobs).toMatchObject([{ key: 7, variables: '{}', customHeaders: '{}' }])
  })

  test.each([
    ['cut short', frame(ONE_JOB).subarray(0, 7), 'DATA_LOSS'],
    ['not protobuf', frame(Buffer.from([0x0a, 9])), 'INTERNAL'],
    ['not framed', Buffer.from('<html>'), 'INTERNAL'],
  ])('a body that is %s fails that call only', async (_, body, code) => {
    const { gateway, seen } = await scripted((stream) => answer(stream, body))
    expect((await failureOf(gateway.activateJobs(POLL, () => {}))).code).toBe(code)
    await gateway.publishMessage(MESSAGE)
    expect(seen.sessions).toBe(1)
  })

  test.each([
    [200, 'UNKNOWN', false],
    [307, 'UNKNOWN', false],
    [401, 'UNAUTHENTICATED', false],
    [404, 'UNIMPLEMENTED', false],
    [413, 'RESOURCE_EXHAUSTED', false],
    [429, 'UNAVAILABLE', true],
    [502, 'UNAVAILABLE', true],
  ])("a proxy's HTTP %d is %s", async (status, code, retriable) => {
    const { gateway } = await scripted((stream) => {
      stream.respond({ ':status': status, 'content-type': 'text/html' })
      stream.end('<html>')
    })
    const error = await failureOf(gateway.publishMessage(MESSAGE))
    expect(error).toMatchObject({ code, retriable, details: expect.stringContaining(`HTTP ${status}`) })
  })

  test('an answer without a status is no success', async () => {
    const { gateway } = await scripted((stream) => {
      stream.respond(GRPC)
      stream.end(frame(Buffer.alloc(0)))
    })
    expect(await failureOf(gateway.publishMessage(MESSAGE))).toMatchObject({ code: 'UNAVAILABLE', retriable: true })
  })

  test('FAILED_PRECONDITION is passing for a message, and final for a job', async () => {
    const refuse = (stream) => answer(stream, undefined, {}, '9')
    const { gateway } = await scripted(refuse, refuse)
    expect((await failureOf(gateway.publishMessage(MESSAGE))).retriable).toBe(true)
    expect((await failureOf(gateway.completeJob(1))).retriable).toBe(false)
  })
})

describe('connections', () => {
  test.each(['NO_ERROR', 'CANCEL', 'INTERNAL_ERROR', 'REFUSED_STREAM', 'ENHANCE_YOUR_CALM'])(
    'a stream reset with %s may be retried',
    async (name) => {
      const { gateway } = await scripted((stream) => stream.close(constants[`NGHTTP2_${name}`]))
      expect((await failureOf(gateway.publishMessage(MESSAGE))).retriable).toBe(true)
      await gateway.publishMessage(MESSAGE)
    },
  )

  test('after GOAWAY, calls under way finish and new ones use a new connection', async () => {
    let held: ServerHttp2Stream
    const { gateway, seen } = await scripted(
      (stream) => (held = stream),
      (stream) => {
        stream.session!.goaway(constants.NGHTTP2_NO_ERROR, stream.id)
        answer(stream)
      },
    )
    const first = gateway.publishMessage(MESSAGE)
    await gateway.publishMessage(MESSAGE)
    await eventually(async () => {
      await gateway.publishMessage(MESSAGE)
      expect(seen.sessions).toBe(2)
    })
    answer(held!)
    await first
    await eventually(() => expect(seen.open).toBe(1))
  })

  test.each([
    ['GOAWAY with an error', (stream) => stream.session.goaway(constants.NGHTTP2_ENHANCE_YOUR_CALM)],
    ['a dropped connection', (stream) => stream.session.destroy()],
  ])('%s may be retried', async (_, step) => {
    const { gateway, seen } = await scripted(step)
    expect((await failureOf(gateway.publishMessage(MESSAGE))).retriable).toBe(true)
    await gateway.publishMessage(MESSAGE)
    expect(seen.sessions).toBe(2)
  })

  test('a half-open connection is given up at the first deadline, with every call on it', async () => {
    const zeebe = await standIn()
    const proxy = await startProxy(zeebe.port)
    const gateway = await gatewayFor(at(proxy.port, { 'zeebe.client.requestTimeout': '400' }))
    await eventually(() => gateway.publishMessage(MESSAGE))
    proxy.blackHole()
    const poll = failureOf(gateway.activateJobs(POLL, () => {}))
    expect(await failureOf(gateway.publishMessage(MESSAGE))).toMatchObject({
      code: 'DEADLINE_EXCEEDED',
      retriable: true,
    })
    expect(await poll).toMatchObject({ code: 'UNAVAILABLE', details: 'the connection went silent' })
    proxy.restore()
    await eventually(() => gateway.publishMessage(MESSAGE))
  })

  test('a closed port is named, and calls work once it listens', async () => {
    const port = await freePort()
    const gateway = await gatewayFor(at(port))
    const error = await failureOf(gateway.publishMessage(MESSAGE))
    expect(error).toMatchObject({ retriable: true, details: `connect ECONNREFUSED 127.0.0.1:${port}` })
    await standIn({ port })
    await gateway.publishMessage(MESSAGE)
  })

  test("a web server's port gets a hint", async () => {
    const server = createHttp1Server().listen(0, '127.0.0.1')
    await once(server, 'listening')
    onCleanUp(() => server.close())
    const gateway = await gatewayFor(at((server.address() as AddressInfo).port))
    expect((await failureOf(gateway.publishMessage(MESSAGE))).details).toContain('may not be its gRPC port')
  })

  test('a signal cancels its own calls at the gateway, and close cancels the rest', async () => {
    const zeebe = await standIn()
    const gateway = await gatewayFor(zeebe.config)
    const controller = new AbortController()
    const polls = [controller.signal, undefined].map((signal) =>
      failureOf(gateway.activateJobs(POLL, () => {}, signal)),
    )
    await eventually(() => expect(zeebe.engine.jobs.polls).toBe(2))
    controller.abort()
    expect((await polls[0]!).code).toBe('CANCELLED')
    expect((await failureOf(gateway.publishMessage(MESSAGE, controller.signal))).code).toBe('CANCELLED')
    await eventually(() => expect(zeebe.engine.jobs.polls).toBe(1))
    gateway.close()
    expect((await polls[1]!).code).toBe('CANCELLED')
    expect((await failureOf(gateway.publishMessage(MESSAGE))).code).toBe('CANCELLED')
    await eventually(() => expect(zeebe.engine.jobs.polls).toBe(0))
    expect(zeebe.messages).toEqual([])
  })
})

describe('sizes and numbers', () => {
  const variables = (megabytes: number) => `{"a":"${'é'.repeat(megabytes * 512 * 1024)}"}`

  test("messages and jobs go up to the gateway's limit, several at a time", async () => {
    const zeebe = await standIn({ maxMessageBytes: 8 << 20 })
    const gateway = await gatewayFor(zeebe.config)
    const large = variables(6)
    await Promise.all([1, 2, 3].map(() => gateway.publishMessage({ ...MESSAGE, variables: large })))
    expect(zeebe.messages.map((message) => message.variables === large)).toEqual([true, true, true])
    zeebe.createJob({ type: 'kafka', variables: large })
    const jobs: ActivatedJob[] = []
    await gateway.activateJobs(POLL, (some) => jobs.push(...some))
    expect(jobs.map((job) => job.variables === large)).toEqual([true])
  })

  test('a message over the limit is not taken for backpressure, however the gateway refuses it', async () => {
    const worded = await gatewayFor((await standIn()).config)
    const { gateway: wordless } = await scripted((stream) => stream.close(constants.NGHTTP2_CANCEL))
    for (const gateway of [worded, wordless]) {
      const error = await failureOf(gateway.publishMessage({ ...MESSAGE, variables: variables(5) }))
      expect(error).toMatchObject({ tooLarge: true, retriable: false })
      await gateway.publishMessage(MESSAGE)
    }
  })

  test('promise 6: keys above 2^53 keep their digits in both directions', async () => {
    const zeebe = await standIn()
    const gateway = await gatewayFor(zeebe.config)
    const made = [1, 3, 4, 4095].map((partition) => zeebe.createJob({ type: 'kafka', partition }))
    const jobs: ActivatedJob[] = []
    await gateway.activateJobs(POLL, (some) => jobs.push(...some))
    expect(jobs.map((job) => String(job.key))).toEqual(made.map((job) => job.key))
    await Promise.all(jobs.map((job) => gateway.completeJob(job.key)))
    expect(zeebe.engine.jobs.completed).toBe(4)
    await gateway.publishMessage({ ...MESSAGE, timeToLive: 2n ** 63n - 1n })
    expect(zeebe.calls('PublishMessage')[0]!.request.timeToLive).toBe('9223372036854775807')
  })
})
