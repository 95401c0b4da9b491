import { startTestBroker } from '../../support/broker.ts'
import { TEST_PLUGINS, startCollector } from '../../support/collector.ts'
import { TestKafka } from '../../support/kafka.ts'
import { range, sorted } from '../../support/numbered.ts'
import { eventually } from '../../support/wait.ts'
import { startWorker } from '../../support/worker.ts'

test('while Kafka is away, reads come from memory and writes are refused; then all goes on by itself', async () => {
  const broker = await startTestBroker()
  const worker = await startWorker({ 'bootstrap.servers': broker.address, 'plugin.path': TEST_PLUGINS })
  const topic = await new TestKafka(broker.address).createTopic()
  const ends = await startCollector()
  const offer = (from) => ends.outbox.push(...range(100, from).map((value) => ({ topic, value })))
  await worker.put('in', ends.sourceConfig())
  await worker.put('out', ends.sinkConfig(topic))
  offer(0)
  await eventually(() => expect(ends.records).toHaveLength(100))

  process.kill(broker.pid, 'SIGSTOP')
  try {
    offer(100)
    const [write, health] = await Promise.all([worker.api.delete('/connectors/in'), worker.api.get('/health')])
    expect([write.status, write.body.message, health.status]).toEqual([
      503,
      expect.stringContaining('Kafka is not answering'),
      500,
    ])
    await worker.api.get('/connectors').expect(200, ['in', 'out'])
    await worker.api.get('/health/live').expect(200)
    await eventually(async () =>
      expect((await worker.status('in')).tasks[0]).toMatchObject({
        state: 'RUNNING',
        trace: expect.stringContaining('Retrying since'),
      }),
    )
  } finally {
    process.kill(broker.pid, 'SIGCONT')
  }

  await eventually(() => expect(sorted(new Set(ends.values()))).toEqual(range(200)))
  await eventually(() => worker.api.delete('/connectors/in').expect(204))
}, 180_000)
