import { GORSE_SINK } from '../support/gorse/connectors.ts'
import { startGorse } from '../support/gorse/gorse.ts'
import { TestKafka, uniqueName } from '../support/kafka.ts'
import { eventually } from '../support/wait.ts'
import { startWorker } from '../support/worker.ts'
import { standIn } from '../support/zeebe/client.ts'

const COUNT = 1500
const numbers = Array.from({ length: COUNT }, (_, n) => n)

test('promises 1 to 4: a worker killed in mid-stream comes back with its three connectors and loses nothing', async () => {
  const kafka = new TestKafka()
  const [gorse, zeebe, doomed] = await Promise.all([startGorse(), standIn({ partitions: 3 }), startWorker()])
  const [clicks, payments, jobs] = await Promise.all(
    ['clicks', 'payments', 'jobs'].map((stem) => kafka.createTopic(uniqueName(stem), 3)),
  )
  const keyed = (value: (n: number) => object) =>
    numbers.map((n) => ({ key: `k${n % 20}`, value: JSON.stringify(value(n)) }))
  await kafka.produce(
    clicks!,
    keyed((n) => ({ type: 'click', uid: `u${n % 20}`, iid: `i${n}`, value: 1 })),
  )
  await kafka.produce(
    payments!,
    keyed((n) => ({ messageName: 'Paid', correlationKey: `k${n % 20}`, variables: { n } })),
  )
  const made = numbers.map(() => zeebe.createJob({ type: 'kafka', headers: { 'kafka-topic': jobs! } }))

  const connectors = {
    [clicks!]: { 'connector.class': GORSE_SINK, topics: clicks, 'gorse.entity': 'feedback', ...gorse.config },
    [payments!]: { 'connector.class': 'ZeebeSinkConnector', topics: payments, ...zeebe.config },
    [jobs!]: { 'connector.class': 'ZeebeSourceConnector', 'zeebe.client.job.timeout': 2000, ...zeebe.config },
  }
  // The limit keeps all three streams going until the kill.
  for (const [name, config] of Object.entries(connectors)) {
    await doomed.put(name, { ...config, 'rate.limit.per.second': 200 })
  }
  const feedback = async () => (await gorse.api.holdings()).feedback
  const progress = async () => [(await feedback()).length, zeebe.messages.length, zeebe.engine.jobs.completed]
  await eventually(async () => expect(Math.min(...(await progress()))).toBeGreaterThan(150))
  await doomed.kill()
  expect(Math.max(...(await progress()))).toBeLessThan(COUNT)

  const worker = await startWorker(doomed.properties)
  await eventually(async () => expect(await progress()).toEqual([COUNT, COUNT, COUNT]), 60_000)
  for (const name of Object.keys(connectors)) await worker.waitForState(name, 'RUNNING')

  // Only what was not yet committed counts again.
  const values = (await feedback()).map(({ Value }) => Value)
  expect(values.filter((value) => value !== 1 && value !== 2)).toEqual([])
  expect(values.filter((value) => value === 2).length).toBeLessThan(COUNT / 2)
  const published = zeebe.messages.map(({ variables }) => JSON.parse(variables).n as number)
  const byKey = (a: number, b: number) => (a % 20) - (b % 20)
  expect(published.toSorted(byKey)).toEqual(numbers.toSorted(byKey))
  const stored = (await kafka.readTopic(jobs!)).map(({ key }) => String(key))
  expect(new Set(stored)).toEqual(new Set(made.map(({ key }) => key)))
}, 120_000)
