import { startBroker } from '../../src/dev/broker.ts'
import { onCleanUp, tempDir } from '../support/cleanup.ts'
import { startGorseStandIn } from '../support/gorse/stand-in.ts'
import { TestKafka } from '../support/kafka.ts'
import { eventually } from '../support/wait.ts'
import { startWorker } from '../support/worker.ts'
import { startZeebeStandIn } from '../support/zeebe/stand-in.ts'

const version = process.env.MILLRACE_TEST_KAFKA_VERSION ?? '3.9.1'

test(`all three connectors run on Kafka ${version}, and go on from their offsets after a restart`, async () => {
  // A broker may allow less commit metadata than Millrace writes.
  const broker = await startBroker({ dataDir: tempDir(), version, properties: { 'offset.metadata.max.bytes': '1' } })
  onCleanUp(broker.kill)
  const kafka = new TestKafka(broker.address)
  const [zeebe, gorse] = await Promise.all([startZeebeStandIn(), startGorseStandIn()])
  onCleanUp(() => zeebe.close())
  const first = await startWorker({ 'bootstrap.servers': broker.address })
  await Promise.all(['jobs', 'orders', 'users'].map((topic) => kafka.createTopic(topic, 2)))
  await first.put('source', {
    'connector.class': 'ZeebeSourceConnector',
    'producer.override.compression.type': 'gzip',
    ...zeebe.config,
  })
  await first.put('zeebe', { 'connector.class': 'ZeebeSinkConnector', topics: 'orders', ...zeebe.config })
  await first.put('gorse', {
    'connector.class': 'GorseSinkConnector',
    topics: 'users',
    'tasks.max': '2',
    'errors.tolerance': 'all',
    'errors.deadletterqueue.topic.name': 'dead',
    ...gorse.config,
  })

  const order = (key: string) => ({ partition: 0, value: JSON.stringify({ messageName: 'paid', correlationKey: key }) })
  async function round(count: number) {
    zeebe.createJob({ type: 'kafka', headers: { 'kafka-topic': 'jobs' } })
    await kafka.produce('users', [`{"user_id":"u${count}"}`, 'not JSON'])
    await kafka.produce('orders', [order(`o${count}`)])
    await eventually(() => {
      expect([zeebe.engine.jobs.completed, zeebe.messages.length, gorse.store.users.size]).toEqual([
        count,
        count,
        count,
      ])
    }, 60_000)
  }
  await round(1)
  expect(await first.stop(30_000)).toBe(0)
  const second = await startWorker(first.properties)
  await round(2)

  // One record waits while the next is stored, which the commit's metadata would say.
  zeebe.inject('PublishMessage', { delayMs: 1500, times: 1 })
  await kafka.produce('orders', [order('slow'), order('quick')])
  await eventually(async () => expect(await kafka.committedOffsets('connect-zeebe', 'orders')).toMatchObject({ 0: 4 }))
  await second.waitForState('zeebe', 'RUNNING')
  expect(zeebe.calls('PublishMessage')).toHaveLength(4)
  expect(await kafka.readTopic('jobs')).toHaveLength(2)
  await eventually(async () => expect(await kafka.readTopic('dead')).toHaveLength(2))

  await second.api.put('/connectors/gorse/stop').expect(204)
  await second.waitForState('gorse', 'STOPPED')
  await second.api.delete('/connectors/gorse/offsets').expect(200)
}, 300_000)
