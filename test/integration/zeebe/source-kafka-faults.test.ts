import { startTestBroker } from '../../support/broker.ts'
import { TestKafka } from '../../support/kafka.ts'
import { type Proxy, startProxy } from '../../support/proxy.ts'
import { eventually, freePort } from '../../support/wait.ts'
import { type TestWorker, startWorker } from '../../support/worker.ts'
import { standIn } from '../../support/zeebe/client.ts'

// These tests look inside the gateway, so they always use the stand-in. Their broker is behind a proxy and creates no topics.

let proxy: Proxy
let kafka: TestKafka
let worker: TestWorker

beforeAll(async () => {
  const port = await freePort()
  proxy = await startProxy(port)
  await startTestBroker(
    { 'advertised.listeners': `PLAINTEXT://${proxy.address}`, 'auto.create.topics.enable': 'false' },
    port,
  )
  kafka = new TestKafka(proxy.address)
  worker = await startWorker({ 'bootstrap.servers': proxy.address })
}, 120_000)

async function source(name: string, config = {}) {
  const [zeebe, topic] = await Promise.all([standIn({ partitions: 5 }), kafka.createTopic()])
  await worker.put(name, { 'connector.class': 'ZeebeSourceConnector', ...zeebe.config, ...config })
  const job = (to = topic) => zeebe.createJob({ type: 'kafka', headers: { 'kafka-topic': to } })
  return { zeebe, topic, job }
}

test('a job for a topic that does not exist becomes an incident, and the next job completes', async () => {
  const { topic, job } = await source('missing-topic')
  const [lost, half, good] = [job('no-such-topic'), job(`${topic},no-such-topic`), job()]
  await eventually(() => expect([lost.state, half.state, good.state]).toEqual(['incident', 'incident', 'completed']))
  expect(lost.errorMessage).toContain('no-such-topic')
  expect((await kafka.readTopic(topic)).map(({ key }) => String(key)).sort()).toEqual([half.key, good.key].sort())
  expect((await worker.status('missing-topic')).tasks).toMatchObject([{ state: 'RUNNING' }])
})

test('promise 3: while acknowledgements take longer than the job timeout, few jobs are held and none completes', async () => {
  const { zeebe, topic, job } = await source('slow-kafka', { 'zeebe.client.job.timeout': 2000 })
  const made = [job()]
  await eventually(() => expect(made[0]!.state).toBe('completed'))
  proxy.blackHole()
  made.push(...Array.from({ length: 3000 }, () => job()))
  const extensions = () => zeebe.calls('UpdateJobTimeout').filter(({ request }) => request.jobKey === made[1]!.key)
  await eventually(() => expect(extensions().length).toBeGreaterThanOrEqual(3))
  expect(zeebe.engine.jobs.completed).toBe(1)
  expect(made.filter(({ activations }) => activations > 0).length).toBeLessThanOrEqual(201)
  proxy.restore()
  await eventually(() => expect(zeebe.engine.jobs.completed).toBe(made.length))
  expect((await kafka.readTopic(topic)).map(({ key }) => String(key)).sort()).toEqual(made.map(({ key }) => key).sort())
})
