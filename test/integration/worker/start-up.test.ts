import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { onCleanUp, tempDir } from '../../support/cleanup.ts'
import { TEST_PLUGINS, startCollector } from '../../support/collector.ts'
import { TestKafka, brokerAddress, uniqueName } from '../../support/kafka.ts'
import { eventually, freePort } from '../../support/wait.ts'
import { spawnCli, spawnWorker, startWorker, writeProperties } from '../../support/worker.ts'

const kafka = new TestKafka()

async function outcome(cli) {
  await once(cli.child, 'close')
  return { code: cli.child.exitCode, lines: cli.logs().trim().split('\n') }
}

async function takenPort() {
  const port = await freePort()
  const server = createServer().listen(port, '127.0.0.1')
  onCleanUp(() => server.close())
  return port
}

test.concurrent.each([
  ['no bootstrap.servers', async () => ({ 'bootstrap.servers': undefined }), 'bootstrap.servers'],
  ['an unreachable broker', async () => ({ 'bootstrap.servers': `127.0.0.1:${await freePort()}` }), '127.0.0.1:'],
  ['a taken port', async () => ({ listeners: `http://127.0.0.1:${await takenPort()}` }), 'the port is taken'],
  [
    'a config topic of four partitions',
    async () => ({ 'config.storage.topic': await kafka.createTopic(undefined, 4) }),
    'has 4 partitions',
  ],
  [
    'an offset topic that is not compacted',
    async () => ({ 'offset.storage.topic': await kafka.createTopic() }),
    '--add-config cleanup.policy=compact',
  ],
  [
    'missing topics that may not be created',
    async () => ({ 'internal.topics.automatic.creation.enable': 'false' }),
    'does not exist',
  ],
  [
    'a converter that is not there',
    async () => ({ 'value.converter': 'com.example.Proto' }),
    'no converter named com.example.Proto',
  ],
])('%s gets one clear line and exit code 1', async (_, properties, text) => {
  const { code, lines } = await outcome(await spawnWorker(await properties()))
  expect([code, lines.map((line) => JSON.parse(line).msg)]).toEqual([1, [expect.stringContaining(text)]])
  expect(lines[0]).not.toContain('    at ')
})

test.concurrent('a missing file, an unknown command and an unknown option are told in plain words', async () => {
  expect(await outcome(spawnCli(['start', 'absent.properties']))).toEqual({
    code: 1,
    lines: [expect.stringContaining('Cannot read absent.properties')],
  })
  expect((await outcome(spawnCli(['strat']))).lines[0]).toContain('Usage:')
  expect(await outcome(spawnCli(['start', '--fast']))).toEqual({ code: 1, lines: [expect.stringContaining('--fast')] })
})

test.concurrent('a file as Windows saves it starts a worker, which exits 0 on SIGTERM', async () => {
  const file = join(tempDir(), 'worker.properties')
  const lines = [
    `bootstrap.servers = ${brokerAddress()} `,
    `group.id=${uniqueName()}\t`,
    'listeners=HTTP://localhost:0 ',
    'offset.storage.partitions=1',
    'sesion.timeout.ms=1',
  ]
  writeFileSync(file, `\ufeff${lines.join('\r\n')}\r\n`)
  const cli = spawnCli(['start', file])
  await eventually(() => expect(cli.logs()).toContain('Ready at http://localhost:'))
  expect(cli.logs()).toContain('Did you mean session.timeout.ms?')
  expect(await cli.stop()).toBe(0)
})

describe('millrace check', () => {
  const check = (properties) => outcome(spawnCli(['check', writeProperties(properties)]))

  test.concurrent('creates nothing on a new cluster', async () => {
    const group = uniqueName()
    const { code, lines } = await check({ 'bootstrap.servers': brokerAddress(), 'group.id': group })
    expect([code, lines.at(-1)]).toEqual([0, 'Ready to start.'])
    expect(lines.join('\n')).toMatch(/Kafka answers.*would be created.*Transactions can be used/s)
    expect((await (await kafka.admin()).listTopics()).filter((topic) => topic.startsWith(group))).toEqual([])
  })

  test.concurrent('names the stored connectors and the settings that would not run', async () => {
    const worker = await startWorker({ 'plugin.path': TEST_PLUGINS })
    await worker.put('outside', (await startCollector()).sourceConfig())
    const configTopic = () => kafka.readTopic(`${worker.properties['group.id']}-configs`)
    const before = await configTopic()
    const { code, lines } = await check({
      ...worker.properties,
      'plugin.path': '',
      'exactly.once.source.support': 'enabled',
    })
    expect([code, lines.filter((line) => line.startsWith('error'))]).toEqual([
      1,
      [
        expect.stringContaining('exactly.once.source.support is not supported'),
        expect.stringContaining('Connector outside would not run: Failed to find'),
      ],
    ])
    expect(await configTopic()).toEqual(before)
  })

  test.concurrent('says when Kafka is not there', async () => {
    const { code, lines } = await check({ 'bootstrap.servers': `127.0.0.1:${await freePort()}` })
    expect([code, lines]).toEqual([1, [expect.stringMatching(/^error .*127\.0\.0\.1/), '1 to fix.']])
  })
})
