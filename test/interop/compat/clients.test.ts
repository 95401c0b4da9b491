import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { SOURCE, TWINS } from '../../support/java-connect/twins.ts'
import { TestKafka } from '../../support/kafka.ts'
import { runJava } from '../../support/maven.ts'
import { INSTALL_MS, run } from '../../support/programs.ts'
import { eventually } from '../../support/wait.ts'
import { type TestWorker, startWorker } from '../../support/worker.ts'
import { pythonBin } from './python.ts'

const here = (name: string) => fileURLToPath(new URL(name, import.meta.url))
let worker: TestWorker
let topic: string

beforeAll(async () => {
  topic = await new TestKafka().createTopic()
  worker = await startWorker({ 'plugin.path': TWINS, 'rest.auth.user.ops.password': 'let-me-in' })
})

describe('kafka-connect-py', () => {
  const name = 'from-python'
  let bin: string
  let config: object

  beforeAll(async () => {
    bin = await pythonBin('kafka-connect-py==1.0.0')
    config = { 'connector.class': SOURCE, topic, count: '1', name }
  }, INSTALL_MS)

  async function call(...calls: unknown[][]): Promise<unknown[]> {
    const input = calls.map((each) => `${JSON.stringify(each)}\n`).join('')
    const output = await run([join(bin, 'python'), here('python_client.py'), worker.url, 'ops:let-me-in'], { input })
    return output
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
  }

  const kc = (...args: string[]) => run([join(bin, 'kc'), '--url', worker.url, '--auth', 'ops:let-me-in', ...args])
  const reach = (state: string) =>
    eventually(async () => expect(await call(['get_connector_task_status', name, 0])).toMatchObject([{ id: 0, state }]))

  test('creates and reads', async () => {
    expect(JSON.parse(await kc('create', '--config-data', JSON.stringify({ name, config })))).toMatchObject({
      name,
      config,
    })
    await reach('RUNNING')
    await eventually(async () =>
      expect(await call(['list_connector_topics', name])).toEqual([{ [name]: { topics: [topic] } }]),
    )
    expect(JSON.parse(await kc('list', '--expand', 'status', '--state', 'running'))).toHaveProperty([name])
    const answers = await call(
      ['get_cluster_info'],
      ['list_connectors'],
      ['get_connector', name],
      ['get_connector_config', name],
      ['get_connector_status', name],
      ['list_connector_tasks', name],
      ['list_connector_plugins'],
      ['validate_connector_config', 'CountSourceConnector', { ...config, count: 'x' }],
      ['get_connector', 'none'],
    )
    expect(answers).toMatchObject([
      { version: '4.4.0' },
      [name],
      { name, type: 'source', tasks: [{ connector: name, task: 0 }] },
      config,
      { connector: { state: 'RUNNING' } },
      [{ id: { task: 0 }, config }],
      expect.arrayContaining([{ class: SOURCE, type: 'source', version: '1.0.0' }]),
      { error_count: 1 },
      { refused: 404 },
    ])
  })

  test('changes, pauses, restarts, stops and deletes', async () => {
    const changed = await call(['update_connector', name, { ...config, label: 'x' }], ['pause_connector', name])
    expect(changed).toMatchObject([{ config: { label: 'x' } }, null])
    await reach('PAUSED')
    await kc('resume', '--all')
    await reach('RUNNING')
    const answers = await call(
      ['restart_connector', name],
      ['restart_connector', name, true],
      ['restart_connector_task', name, 0],
      ['reset_connector_topics', name],
      ['stop_connector', name],
      ['get_connector_status', name],
      ['delete_connector', name],
      ['list_connectors'],
    )
    const stopped = { connector: { state: 'STOPPED' }, tasks: [] }
    expect(answers).toMatchObject([null, { tasks: [{ state: 'RESTARTING' }] }, null, null, null, stopped, null, []])
  })
})

test(
  "Sourcelab's kafka-connect-client makes every call that it has",
  async () => {
    const [seen] = await runJava<{ done: object }>({
      source: here('JavaClient.java'),
      coordinates: ['org.sourcelab:kafka-connect-client:4.0.5'],
      args: [worker.url, 'ops', 'let-me-in', topic],
    })
    const name = 'from java'
    const info = { name, type: 'source', config: { topic } }
    const status = {
      name,
      connector: { state: 'RUNNING' },
      tasks: [{ id: 0, state: 'RUNNING', workerId: new URL(worker.url).host }],
    }
    expect(seen).toMatchObject({
      version: { version: '4.4.0', kafkaClusterId: expect.stringMatching(/./) },
      plugins: expect.arrayContaining([expect.objectContaining({ type: 'source', version: '1.0.0' })]),
      validated: { name: SOURCE, errorCount: 2 },
      added: info,
      addedAgain: `409 Connector ${name} already exists`,
      topics: [topic],
      names: [name],
      infos: [info],
      statuses: [status],
      both: status,
      connector: info,
      tasks: [{ id: { connector: name, task: 0 } }],
      status,
      updated: { config: { unknown: 'x' } },
      config: { unknown: 'x' },
      stopped: { connector: { state: 'STOPPED' } },
      gone: `404 Connector ${name} not found`,
    })
    expect(Object.values(seen!.done)).toEqual(Array(8).fill(true))
  },
  INSTALL_MS,
)
