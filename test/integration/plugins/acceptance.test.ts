import { once } from 'node:events'
import { appendFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { connect } from 'node:net'
import { join } from 'node:path'
import fileSink from '../../../examples/plugins/file-sink.js'
import fileSource from '../../../examples/plugins/file-source.js'
import hashField from '../../../examples/plugins/hash-field.js'
import { defineSink, defineSource, pause } from '../../../src/api/index.ts'
import gorseSink from '../../../src/connectors/gorse/index.ts'
import zeebeSink from '../../../src/connectors/zeebe/sink/index.ts'
import zeebeSource from '../../../src/connectors/zeebe/source/index.ts'
import { builtIns } from '../../../src/plugins/built-ins.ts'
import { acceptanceChecks } from '../../../src/testing/index.ts'
import { tempDir } from '../../support/cleanup.ts'
import { startGorseStandIn } from '../../support/gorse/stand-in.ts'
import { freePort } from '../../support/wait.ts'
import { startZeebeStandIn } from '../../support/zeebe/stand-in.ts'

function fileFixture(more = {}) {
  const folder = join(tempDir(), 'data')
  const file = join(folder, 'lines')
  mkdirSync(folder)
  writeFileSync(file, '')
  return {
    config: { file, ...more },
    record: (number) => ({ value: number }),
    stored: () => readFileSync(file, 'utf8').split('\n').length - 1,
    offer: (number) => appendFileSync(file, `line ${number}\n`),
    outage() {
      renameSync(folder, `${folder}.away`)
      return () => renameSync(`${folder}.away`, folder)
    },
  }
}

async function gorseFixture() {
  const gorse = await startGorseStandIn()
  return {
    config: { ...gorse.config, 'gorse.entity': 'user' },
    record: (number) => ({ value: { UserId: `u${number}` } }),
    stored: () => gorse.store.users.size,
    outage: () => gorse.close().then(() => () => gorse.listen()),
  }
}

async function zeebeFixture() {
  const zeebe = await startZeebeStandIn()
  return {
    config: zeebe.config,
    record: (number) => ({ value: { messageName: 'Paid', correlationKey: `k${number}` } }),
    stored: () => zeebe.messages.length,
    offer: (number) => zeebe.createJob({ type: 'kafka', headers: { 'kafka-topic': 'jobs' }, variables: { number } }),
    outage() {
      zeebe.stopListening()
      return () => zeebe.listen()
    },
    close: () => zeebe.close(),
  }
}

async function manualSink() {
  const file = join(tempDir(), 'webhook-sink.mjs')
  writeFileSync(file, /```js\n(.*?)```/s.exec(readFileSync('docs/plugins.md', 'utf8'))![1]!)
  return (await import(file)).default
}

async function webhookFixture() {
  let requests = 0
  const port = await freePort()
  const server = createServer((request, response) => request.resume().on('end', () => response.end(`${++requests}`)))
  const start = () => once(server.listen(port, '127.0.0.1'), 'listening')
  const close = () => server.close().closeAllConnections()
  await start()
  return {
    port,
    config: { 'webhook.url': `http://127.0.0.1:${port}` },
    record: (number) => ({ value: number }),
    stored: () => requests,
    outage() {
      close()
      return start
    },
    close,
  }
}

describe.each([
  ["the manual's sink, which uses fetch", acceptanceChecks(await manualSink(), webhookFixture)],
  ['the Gorse sink', acceptanceChecks(gorseSink, gorseFixture)],
  ['the Zeebe sink', acceptanceChecks(zeebeSink, zeebeFixture)],
  ['the Zeebe source', acceptanceChecks(zeebeSource, zeebeFixture)],
  ['the example sink', acceptanceChecks(fileSink, fileFixture)],
  ['the example source', acceptanceChecks(fileSource, () => fileFixture({ topic: 'lines' }))],
  ['the example transform', acceptanceChecks(hashField, () => ({ config: { field: 'email', secret: 'pepper' } }))],
])('%s', (_, checks) => {
  test.each(checks)('$name', ({ run }) => expect(run()).resolves.toBeUndefined())
})

test.each(builtIns)('$name has documented settings with valid defaults', (plugin) =>
  expect(acceptanceChecks(plugin, () => ({ config: {} }))[0]!.run()).resolves.toBeUndefined(),
)

describe('the kit catches', () => {
  const check = (plugin, name) =>
    acceptanceChecks(plugin, fileFixture)
      .find((each) => each.name.includes(name))!
      .run()

  test('a leaked timer', async () => {
    let timer
    const open = () => {
      timer = setInterval(() => {}, 1000).unref()
      return { prepare: () => ({}), write: async () => {} }
    }
    await expect(check(defineSink({ name: 'Leaky', open }), 'closed without')).rejects.toThrow('left behind a timer')
    clearInterval(timer)
  })

  test('a leaked socket, even an idle one', async () => {
    const webhook = await webhookFixture()
    const open = () => {
      connect(webhook.port, '127.0.0.1')
        .unref()
        .resume()
        .on('error', () => {})
      return { prepare: () => ({}), write: async () => {} }
    }
    await expect(check(defineSink({ name: 'Leaky', open }), 'closed without')).rejects.toThrow('left behind a socket')
    webhook.close()
  })

  test('a sink that takes an outage for a final error', async () => {
    const open = () => ({ prepare: () => ({}), write: () => Promise.reject(new Error('down')) })
    await expect(check(defineSink({ name: 'Brittle', open }), 'is retriable')).rejects.toThrow(
      'expected a RetriableError',
    )
  })

  test('a source that ignores its offsets', async () => {
    const run = async ({ send, signal }) => {
      for (const value of [0, 1]) await send({ topic: 't', value })
      await pause(60_000, signal)
    }
    await expect(check(defineSource({ name: 'Forgetful', open: () => ({ run }) }), 'resumes')).rejects.toThrow(
      'three different records',
    )
  })
})
