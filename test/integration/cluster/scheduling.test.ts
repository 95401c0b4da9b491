import { setTimeout as sleep } from 'node:timers/promises'
import kafkajs from 'kafkajs'
import { TEST_PLUGINS, startCollector } from '../../support/collector.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { numbered, range, sorted } from '../../support/numbered.ts'
import { eventually } from '../../support/wait.ts'
import { startWorker } from '../../support/worker.ts'

const kafka = new TestKafka()
const idOf = (worker) => new URL(worker.url).host

function cluster(properties = {}) {
  const group = uniqueName('cluster')
  return (more = {}) => startWorker({ 'group.id': group, 'plugin.path': TEST_PLUGINS, ...properties, ...more })
}

/** Waits until the connector's tasks run on exactly these workers. */
const runningOn = (viewer, name, workers) =>
  eventually(async () => {
    const { tasks } = await viewer.status(name)
    expect(tasks.map(({ state, worker_id }) => `${state} ${worker_id}`).sort()).toEqual(
      workers.map((each) => `RUNNING ${idOf(each)}`).sort(),
    )
  })

async function busySink(worker, tasks, count) {
  const name = await kafka.createTopic(uniqueName(), 6)
  await kafka.produce(name, numbered(count, 0, 600))
  const target = await startCollector()
  target.onWrite = () => sleep(40)
  await worker.put(name, target.sinkConfig(name, { 'tasks.max': String(tasks), 'http.batch': '5' }))
  const finish = async () => {
    target.onWrite = undefined
    await eventually(() => expect(new Set(target.values()).size).toBe(count))
    return sorted(target.values())
  }
  const deliveringOn = ({ pid }) => {
    const from = target.records.length
    return eventually(() => expect(target.records.slice(from).map((record) => record.pid)).toContain(pid))
  }
  return { name, finish, deliveringOn }
}

test.concurrent(
  'promise 5: tasks spread as workers come and go, only those that must move stop, and nothing repeats',
  async () => {
    const join = cluster()
    const a = await join()
    const { name, finish, deliveringOn } = await busySink(a, 3, 20_000)
    await runningOn(a, name, [a, a, a])
    const [b, c] = [await join(), await join()]
    for (const viewer of [a, b, c]) await runningOn(viewer, name, [a, b, c])
    await deliveringOn(b)
    const stops = (worker) => worker.logs().match(/"msg":"Stopped"/g)?.length ?? 0
    expect([a, b, c].map(stops)).toEqual([2, 0, 0])
    expect(await b.stop()).toBe(0)
    const back = await join()
    await runningOn(c, name, [a, back, c])
    expect(await a.stop()).toBe(0)
    expect(await c.stop()).toBe(0)
    await runningOn(back, name, [back, back, back])
    expect(await finish()).toEqual(range(20_000))
  },
)

test.concurrent("a killed worker's tasks move to the others, and nothing is lost", async () => {
  const join = cluster({ 'session.timeout.ms': '6000' })
  const [a, b] = [await join(), await join()]
  const { name, finish, deliveringOn } = await busySink(a, 2, 10_000)
  await deliveringOn(a)
  await a.kill()
  await runningOn(b, name, [b, b])
  expect((await finish()).length).toBeLessThan(10_500)
})

test.concurrent('a lone worker that is killed comes back with its connectors, and nothing is lost', async () => {
  const join = cluster({ 'session.timeout.ms': '6000' })
  const first = await join()
  const { name, finish, deliveringOn } = await busySink(first, 1, 5000)
  await deliveringOn(first)
  await first.kill()
  const second = await join()
  await runningOn(second, name, [second])
  expect((await finish()).length).toBeLessThan(5500)
})

test.concurrent('a worker that was frozen past its session starts no write when it thaws', async () => {
  const join = cluster({ 'session.timeout.ms': '6000' })
  const [a, b] = [await join(), await join()]
  const { name, finish, deliveringOn } = await busySink(a, 2, 10_000)
  await deliveringOn(a)
  process.kill(a.pid, 'SIGSTOP')
  await runningOn(b, name, [b, b])
  const before = (await finish()).length
  process.kill(a.pid, 'SIGCONT')
  await runningOn(a, name, [a, b])
  expect(a.logs()).toContain('The group has dropped this worker')
  // One request of five records may have been on its way out.
  expect((await finish()).length).toBeLessThanOrEqual(before + 5)
})

test.concurrent('a task waits, and says why, until a worker has its plugin', async () => {
  const join = cluster()
  const [able, unable] = [await join(), await join({ 'plugin.path': '' })]
  await able.put('outside', (await startCollector()).sourceConfig({ 'tasks.max': '2' }))
  await runningOn(unable, 'outside', [able, able])
  await able.stop()
  await eventually(async () =>
    expect((await unable.status('outside')).tasks[0]).toMatchObject({
      state: 'UNASSIGNED',
      trace: expect.stringMatching(/No worker has.*test.HttpSourceConnector/s),
    }),
  )
  const back = await join()
  await runningOn(unable, 'outside', [back, back])
})

test.concurrent('with a scheduled delay, tasks wait for their worker and then move', async () => {
  const join = cluster({ 'scheduled.rebalance.max.delay.ms': '4000' })
  const [a, b] = [await join(), await join()]
  await a.put('kept', (await startCollector()).sourceConfig({ 'tasks.max': '2' }))
  await runningOn(a, 'kept', [a, b])
  await b.stop()
  await eventually(async () => expect(JSON.stringify(await a.status('kept'))).toContain(`kept for ${idOf(b)}`))
  await runningOn(a, 'kept', [a, a])
})

test.concurrent("a late status from an earlier owner with the same worker_id does not hide the owner's", async () => {
  const topic = uniqueName('status')
  const join = cluster({ 'status.storage.topic': topic, 'status.storage.partitions': '1' })
  const workers = [await join(), await join()]
  await workers[0]!.put('late', (await startCollector()).sourceConfig())
  const latest = async () => {
    const records = await kafka.readTopic(topic)
    return JSON.parse(String(records.findLast(({ key }) => String(key) === 'status-task-late-0')!.value))
  }
  await eventually(async () => expect((await latest()).state).toBe('RUNNING'))
  const stale = { ...(await latest()), state: 'UNASSIGNED', member: 'departed' }
  await kafka.produce(topic, [{ key: 'status-task-late-0', value: JSON.stringify(stale) }])
  for (const viewer of workers) expect((await viewer.status('late')).tasks[0].state).toBe('RUNNING')
  await eventually(async () => expect((await latest()).state).toBe('RUNNING'))
})

test.concurrent(
  'a worker becomes ready when the last records that the others read have been cleaned away',
  async () => {
    const topic = uniqueName('configs')
    const join = cluster({ 'config.storage.topic': topic })
    const config = (await startCollector()).sourceConfig()
    const a = await join()
    await a.put('gone', config)
    await a.api.delete('/connectors/gone').expect(204)
    // Compaction takes a day to drop tombstones, and records can be deleted at once only under another policy.
    const admin = await kafka.admin()
    const setPolicy = async (value) => {
      const resource = { type: kafkajs.ConfigResourceTypes.TOPIC, name: topic }
      const configEntries = [{ name: 'cleanup.policy', value }]
      await admin.alterConfigs({ validateOnly: false, resources: [{ ...resource, configEntries }] })
      await eventually(async () => {
        const resources = [{ ...resource, configNames: ['cleanup.policy'] }]
        const described = await admin.describeConfigs({ includeSynonyms: false, resources })
        expect(described.resources[0]!.configEntries[0]!.configValue).toBe(value)
      })
    }
    await setPolicy('delete')
    await eventually(() => admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: '-1' }] }))
    await setPolicy('compact')
    const b = await join()
    await eventually(() => b.api.get('/health/ready').expect(200))
    await b.put('next', { ...config, 'tasks.max': '2' })
    await runningOn(b, 'next', [a, b])
  },
)
