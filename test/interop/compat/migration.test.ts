import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { jest } from '@jest/globals'
import { tempDir } from '../../support/cleanup.ts'
import {
  type JavaConnect,
  type JavaOptions,
  connectProperties,
  spawnJavaConnect,
  startJavaConnect,
} from '../../support/java-connect/index.ts'
import { JAVA_ONLY_SINK, SINK, SOURCE, TWINS, compileTwins } from '../../support/java-connect/twins.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { eventually, freePort } from '../../support/wait.ts'
import { type TestWorker, spawnCli, spawnWorker, startWorker, writeProperties } from '../../support/worker.ts'
import { Side } from './side.ts'

// One cluster goes from Java to Millrace, back, and to Millrace again. Each test builds on the one before.

const PARTITION = { table: 'Bestellungen/ä', shard: 9223372036854775807n, live: true, part: 3 }
const FIRST_POSITION = 9007199254740993n

jest.setTimeout(180_000)

const kafka = new TestKafka()
const id = uniqueName('move')
const dir = tempDir()
let properties: Record<string, string>
let options: JavaOptions
let java: JavaConnect
let millrace: TestWorker
let api: Side

const source = (name: string, count: number, rest = {}) => ({
  'connector.class': SOURCE,
  topic: `${id}-${name}`,
  count: `${count}`,
  label: 'j',
  ...rest,
})
const sink = (file: string, rest = {}) => ({
  'connector.class': SINK,
  topics: `${id}-main`,
  file: join(dir, file),
  ...rest,
})
const offsetAt = (count: number, last: string) => ({
  offsets: [{ partition: PARTITION, offset: { position: FIRST_POSITION + BigInt(count), last } }],
})
const otherPort = async () => ({ ...properties, listeners: `http://127.0.0.1:${await freePort()}` })
const lines = (file: string) => readFileSync(join(dir, file), 'utf8').trim().split('\n').join(' ')
const produced = async (name: string) =>
  (await kafka.readTopic(`${id}-${name}`)).map(({ value }) => String(value)).join(' ')
const becomes = (read: () => unknown, wanted: unknown) => eventually(async () => expect(await read()).toEqual(wanted))
const offsets = (name: string) => api.ok(`GET /connectors/${name}/offsets`)

async function runJava(): Promise<void> {
  java = await startJavaConnect(properties, options)
  api = new Side(java, id)
}

async function runMillrace(): Promise<void> {
  millrace = await startWorker(properties)
  api = new Side(millrace, id)
}

beforeAll(async () => {
  options = { extraClassPath: [await compileTwins()] }
  properties = await connectProperties({
    'plugin.path': TWINS,
    'offset.flush.interval.ms': '200',
    'task.shutdown.graceful.timeout.ms': '2000',
    'consumer.heartbeat.interval.ms': '200',
  })
  await Promise.all(['main', 'paused', 'stopped', 'born'].map((name) => kafka.createTopic(`${id}-${name}`)))
  await runJava()
}, 600_000)

describe('on Java', () => {
  test('connectors run, pause and stop', async () => {
    await api.ok('PUT /connectors/main/config', source('main', 3, { sorted: 'true' }))
    await api.ok('PUT /connectors/paused/config', source('paused', 1))
    await api.ok('PUT /connectors/stopped/config', source('stopped', 2))
    await api.ok('PUT /connectors/deleted/config', source('stopped', 0))
    await api.ok('PUT /connectors/sink-$ID/config', sink('sink', { 'tasks.max': '2', secret: 'open sesame' }))
    await api.ok('PUT /connectors/file-$ID/config', sink('file', { 'connector.class': JAVA_ONLY_SINK }))
    await becomes(() => [lines('sink'), lines('file')], ['j1 j2 j3', 'j1 j2 j3'])
    await becomes(() => offsets('paused'), offsetAt(1, 'j1'))
    await becomes(() => offsets('stopped'), offsetAt(2, 'j2'))
    await api.ok('PUT /connectors/paused/pause')
    await api.ok('PUT /connectors/stopped/stop')
    await api.ok('DELETE /connectors/deleted')
    await api.reach('stopped', 'STOPPED')
    expect(await api.ok('GET /connectors')).toHaveLength(5)
  })

  test('millrace check names the connector that would not run', async () => {
    const check = spawnCli(['check', writeProperties(properties)])
    expect(await check.exited).toBe(1)
    expect(check.logs()).toContain('Connector main would run')
    expect(check.logs()).toMatch(new RegExp(`Connector file-${id} would not run: .*${JAVA_ONLY_SINK}`))
  })

  test('a Millrace worker refuses to join', async () => {
    const refused = await spawnWorker(await otherPort())
    expect(await refused.exited).toBe(1)
    expect(refused.logs()).toContain('Java Connect workers are running in the group')
    await api.reach('sink-$ID', 'RUNNING RUNNING RUNNING')
  })
})

describe('on Millrace, from the same properties', () => {
  let before: unknown

  beforeAll(async () => {
    before = await api.ok('GET /connectors?expand=info')
    await java.stop()
    await runMillrace()
  })

  test('connectors, configs and target states are there', async () => {
    const expected = JSON.parse(JSON.stringify(before).replace('open sesame', '[hidden]'))
    expected['file-$ID'].info.type = 'unknown'
    expect(await api.ok('GET /connectors?expand=info')).toEqual(expected)
    await api.reach('main', 'RUNNING RUNNING')
    await api.reach('sink-$ID', 'RUNNING RUNNING RUNNING')
    await api.reach('paused', 'PAUSED PAUSED')
    await api.reach('stopped', 'STOPPED')
    expect(await api.ok('GET /connectors/main/topics')).toEqual({ main: { topics: ['$ID-main'] } })
  })

  test('promise 6: offsets are there, with all their digits', async () => {
    expect(await offsets('main')).toEqual(offsetAt(3, 'j3'))
    expect(await offsets('stopped')).toEqual(offsetAt(2, 'j2'))
    const partition = { kafka_topic: '$ID-main', kafka_partition: 0 }
    expect(await offsets('sink-$ID')).toEqual({ offsets: [{ partition, offset: { kafka_offset: 3 } }] })
    expect(await offsets('file-$ID')).toEqual(await offsets('sink-$ID'))
  })

  test('promise 9: a connector whose class is missing is kept, and says why it does not run', async () => {
    const { tasks } = await api.reach('file-$ID', 'RUNNING UNASSIGNED')
    expect(tasks[0]!.trace).toContain(
      `Failed to find any class that implements Connector and which name matches ${JAVA_ONLY_SINK}`,
    )
  })

  test('sources and sinks go on where Java stopped', async () => {
    await api.ok('PATCH /connectors/main/config', { count: '5', label: 'm' })
    await becomes(() => lines('sink'), 'j1 j2 j3 m4 m5')
    expect(await produced('main')).toBe('j1 j2 j3 m4 m5')
  })

  test('a Java worker cannot join, and disturbs nothing', async () => {
    const refused = await spawnJavaConnect(await otherPort(), options)
    await eventually(() => expect(refused.logs()).toContain('InconsistentGroupProtocolException'), 120_000)
    await refused.kill()
    await api.reach('sink-$ID', 'RUNNING RUNNING RUNNING')
  })

  test('every kind of change is made', async () => {
    await api.ok('POST /connectors/sink-$ID/tasks/1/restart')
    await api.ok('POST /connectors/main/restart?includeTasks=true')
    await api.ok('PUT /admin/loggers/root?scope=cluster', { level: 'INFO' })
    await api.ok('PUT /connectors/sink-$ID/config', sink('sink', { label: 'new:', secret: '[hidden]' }))
    await api.ok('PUT /connectors/born/config', source('born', 2, { label: 'm' }))
    await api.ok('PUT /connectors/paused/stop')
    await api.ok('PUT /connectors/doomed/config', source('born', 0))
    await api.ok('DELETE /connectors/doomed')
    await becomes(() => offsets('born'), offsetAt(2, 'm2'))
    await api.ok('PUT /connectors/born/pause')

    const altered = `{"offsets":[{"partition":{"live":true,"part":3,"shard":${PARTITION.shard},"table":"${PARTITION.table}"},"offset":{"position":${FIRST_POSITION + 7n}}}]}`
    await api.ok('PATCH /connectors/stopped/offsets', altered)
    await api.ok('PUT /connectors/stopped/resume')
    await api.reach('stopped', 'RUNNING RUNNING')
    expect((await offsets('stopped')).offsets).toEqual([
      { partition: PARTITION, offset: { position: FIRST_POSITION + 7n } },
    ])
  })

  test('a sink commits an offset with a note of the later records that are stored', async () => {
    await api.ok('PUT /connectors/gap-$ID/config', sink('gap', { stuck: 'm4' }))
    await eventually(async () => {
      const [found] = await (await kafka.admin()).fetchOffsets({ groupId: `connect-gap-${id}`, topics: [`${id}-main`] })
      expect(found!.partitions).toMatchObject([{ offset: '3', metadata: expect.stringMatching(/^millrace:3:1,1/) }])
    })
  })
})

describe('back on Java', () => {
  beforeAll(async () => {
    await millrace.stop()
    await runJava()
  })

  test('connectors, configs and target states are as Millrace left them', async () => {
    await api.reach('main', 'RUNNING RUNNING')
    await api.reach('sink-$ID', 'RUNNING RUNNING')
    await api.reach('stopped', 'RUNNING RUNNING')
    await api.reach('paused', 'STOPPED')
    await api.reach('born', 'PAUSED')
    const names = ['main', 'paused', 'stopped', 'born', 'sink-$ID', 'file-$ID', 'gap-$ID']
    expect(new Set(await api.ok('GET /connectors'))).toEqual(new Set(names))
    const [task] = await api.ok('GET /connectors/sink-$ID/tasks')
    expect(task.config).toMatchObject({ label: 'new:', secret: 'open sesame' })
  })

  test('the connector that Millrace could not run catches up', async () => {
    await eventually(() => expect(lines('file')).toBe('j1 j2 j3 m4 m5'))
  })

  test('a sink starts at the committed offset, and so repeats only what lay beyond it', async () => {
    await eventually(() => expect(lines('gap').split(' ').slice(4)).toEqual(['m4', 'm5']))
  })

  test('sources and sinks go on where Millrace stopped', async () => {
    await api.ok('PATCH /connectors/main/config', { count: '6', label: 'j' })
    await api.ok('PATCH /connectors/stopped/config', { count: '8' })
    await api.ok('PATCH /connectors/born/config', { count: '3', label: 'j' })
    await api.ok('PUT /connectors/born/resume')
    await becomes(() => lines('sink'), 'j1 j2 j3 m4 m5 new:j6')
    await becomes(() => produced('stopped'), 'j1 j2 j8')
    await becomes(() => produced('born'), 'm1 m2 j3')
    expect(java.logs()).not.toContain(' ERROR ')
  })
})

test('a second move to Millrace works as the first did', async () => {
  await java.stop()
  await runMillrace()
  await api.ok('PATCH /connectors/main/config', { count: '7', label: 'm' })
  await becomes(() => lines('sink'), 'j1 j2 j3 m4 m5 new:j6 new:m7')
  expect(await offsets('born')).toEqual(offsetAt(3, 'j3'))
  expect(millrace.logs()).not.toMatch(/"level":"error"|Skipped the record/)
})

test.each<Record<string, string>>([
  { 'exactly.once.source.support': 'enabled' },
  { 'exactly.once.source.support': 'preparing' },
  { 'rest.extension.classes': 'org.apache.kafka.connect.rest.basic.auth.extension.BasicAuthSecurityRestExtension' },
  { 'admin.listeners': 'http://127.0.0.1:0' },
  { 'response.http.headers.config': 'add X-Frame-Options: DENY' },
  { 'sasl.mechanism': 'GSSAPI', 'security.protocol': 'SASL_PLAINTEXT' },
  { 'value.converter': 'com.example.JavaConverter' },
  { 'config.providers.vault.class': 'com.example.VaultProvider', 'config.providers': 'vault' },
])('a worker refuses %j by name', async (setting) => {
  const refused = await spawnWorker({ ...(await otherPort()), ...setting })
  expect(await refused.exited).toBe(1)
  expect(refused.logs()).toContain(Object.keys(setting)[0])
})
