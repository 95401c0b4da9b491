import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import supertest from 'supertest'
import { tempDir } from '../../support/cleanup.ts'
import { TestKafka } from '../../support/kafka.ts'
import { Scrape } from '../../support/scrape.ts'
import { eventually } from '../../support/wait.ts'
import { spawnWorker, startWorker } from '../../support/worker.ts'
import { startDetour } from '../kafka/clients.ts'

const WEDGING_SINK = `
import { existsSync, writeFileSync } from 'node:fs'
import { defineSink } from 'millrace'
export default defineSink({
  name: 'test.WedgingSink',
  open: () => ({
    prepare({ value: file }) {
      writeFileSync(file, '')
      while (existsSync(file)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600)
      return []
    },
    write: async () => {},
  }),
})`

async function probe(api: ReturnType<typeof supertest>) {
  const status = async (path: string) => (await api.get(path)).status
  const [live, ready, health] = await Promise.all(['/health/live', '/health/ready', '/health'].map(status))
  const connected = new Scrape((await api.get('/metrics')).text).value('millrace_worker_connected')
  return { live, ready, health, connected }
}

const WELL = { live: 200, ready: 200, health: 200, connected: 1 }

test.concurrent('a worker is live all through a Kafka outage, and ready once it has joined', async () => {
  const kafka = await startDetour()
  kafka.cut()
  const { url, child } = await spawnWorker({
    'bootstrap.servers': kafka.address,
    'session.timeout.ms': '3000',
    'rest.auth.user.admin.password': 'not needed by a probe',
  })
  const api = supertest(url)
  expect(await eventually(() => probe(api))).toEqual({ live: 200, ready: 503, health: 503, connected: 0 })
  kafka.restore()
  await eventually(async () => expect(await probe(api)).toEqual(WELL))

  kafka.cut()
  await eventually(async () => expect(await probe(api)).toEqual({ live: 200, ready: 200, health: 500, connected: 0 }))
  kafka.restore()
  await eventually(async () => expect(await probe(api)).toEqual(WELL))
  expect(child.exitCode).toBeNull()
})

test.concurrent('a failed connector changes no probe, but a wedged worker does not answer', async () => {
  const [kafka, folder] = [new TestKafka(), tempDir()]
  writeFileSync(join(folder, 'wedge.mjs'), WEDGING_SINK)
  const [worker, bad, good] = await Promise.all([
    startWorker({ 'plugin.path': folder }),
    kafka.createTopic(),
    kafka.createTopic(),
  ])
  for (const topics of [bad, good]) await worker.put(topics, { 'connector.class': 'WedgingSink', topics })
  await kafka.produce(bad, ['{'])
  await worker.waitForState(bad, 'FAILED')
  expect(await probe(worker.api)).toEqual(WELL)

  const wedge = join(folder, 'wedged')
  await kafka.produce(good, [JSON.stringify(wedge)])
  await eventually(() => expect(existsSync(wedge)).toBe(true))
  await expect(worker.api.get('/health/live').timeout(500)).rejects.toThrow('Timeout')
  rmSync(wedge)
  await eventually(async () => {
    expect(new Scrape(await worker.metrics()).value('millrace_event_loop_delay_seconds_sum')).toBeGreaterThan(0.3)
  })
  await worker.api.get('/health/live').expect(200)
})
