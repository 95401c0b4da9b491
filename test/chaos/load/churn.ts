import { setTimeout as sleep } from 'node:timers/promises'
import { startTestBroker } from '../../support/broker.ts'
import { onCleanUp } from '../../support/cleanup.ts'
import { startGorseStandIn } from '../../support/gorse/stand-in.ts'
import { TestKafka } from '../../support/kafka.ts'
import { eventually } from '../../support/wait.ts'
import { startZeebeStandIn } from '../../support/zeebe/stand-in.ts'
import { gorseSink, zeebeSink, zeebeSource } from '../connectors.ts'
import { type Tally, complaints } from '../tally.ts'
import { type ProbedWorker, type Sample, megabytes, startProbedWorker } from './probed.ts'

const ROUND_MS = 4000
/** Long enough for the deadlines of the last requests to run out. */
const REST_MS = 12_000
const STRETCHES = 6
/** The first stretches load libraries and warm the compiler up. */
const WARM_STRETCHES = 2
/** Kafka keeps a deleted source's offsets, and so does each worker. The rest is the compiler's own data. */
const HEAP_ALLOWANCE = { fixed: 1 << 20, perConnector: 512 }
/** A worker at rest opens and closes a few of each by itself. */
const SLACK = 5
const RECORD = JSON.stringify({ messageName: 'm', correlationKey: 'k', type: 'click', user_id: 'u', item_id: 'i' })

type Rest = Sample & { readonly series: number; readonly loggers: number; readonly connectors: number }

/** Keeps creating, changing and deleting connectors, each under a new name, and compares the workers at rest. */
export async function churn(tally: Tally, minutes: number): Promise<void> {
  const { workers, round } = await setUp()
  const rests: Rest[][] = []
  let connectors = 0
  for (let stretch = 1; stretch <= STRETCHES; stretch++) {
    for (const ends = Date.now() + (minutes * 60_000) / STRETCHES; Date.now() < ends;) {
      connectors += (await Promise.all([round(connectors), sleep(ROUND_MS)]))[0]
    }
    await sleep(REST_MS)
    rests.push(await Promise.all(workers.map((worker) => atRest(worker, connectors))))
    console.log(`     after ${connectors} connectors: ${rests.at(-1)!.map(describe).join('; ')}`)
  }
  for (const [index, last] of rests.at(-1)!.entries()) {
    const first = rests[WARM_STRETCHES - 1]![index]!
    const allowed = HEAP_ALLOWANCE.fixed + HEAP_ALLOWANCE.perConnector * (last.connectors - first.connectors)
    const wrong = complaints({
      'memory grew': last.heap + last.buffers - first.heap - first.buffers > allowed,
      'sockets or files were left open': last.descriptors > first.descriptors + SLACK,
      'timers were left behind': last.timers > first.timers + SLACK,
      'metric series were left behind': last.series > first.series,
      'loggers were left behind': last.loggers > first.loggers,
      'it logged an uncaught error or a warning of Node about listeners': /Uncaught error|MaxListeners/.test(
        workers[index]!.logs(),
      ),
    })
    tally.record(`churn, worker ${index + 1}`, `from ${describe(first)} to ${describe(last)}`, wrong)
  }
}

/** A round gives how many connectors it made. */
async function setUp(): Promise<{ workers: ProbedWorker[]; round(this: void, id: number): Promise<number> }> {
  const { address } = await startTestBroker()
  const kafka = new TestKafka(address)
  const gorse = await startGorseStandIn({ record: false })
  const zeebe = await startZeebeStandIn({ record: false })
  onCleanUp(() => zeebe.close())
  await Promise.all(['good', 'bad', 'jobs'].map((topic) => kafka.createTopic(topic, 2)))
  await kafka.produce('good', Array<string>(10).fill(RECORD))
  await kafka.produce('bad', ['{broken'])
  const properties = { 'bootstrap.servers': address, 'group.id': 'churn' }
  const workers = [await startProbedWorker(properties, true), await startProbedWorker(properties, true)]
  const deadLetters = { 'errors.tolerance': 'all', 'errors.deadletterqueue.topic.name': 'dead' }

  async function live(name: string, config: Record<string, string>, state: string, turn: number): Promise<void> {
    const [one, other] = turn % 2 === 0 ? workers : workers.toReversed()
    await one!.put(name, config)
    await other!.waitForState(name, state)
    await other!.put(name, { ...config, 'errors.retry.delay.max.ms': '1000', 'tasks.max': '2' })
    await one!.api.put(`/connectors/${name}/pause`).expect(202)
    await other!.api.put(`/connectors/${name}/resume`).expect(202)
    await sleep(ROUND_MS / 4)
    await one!.metrics()
    await one!.api.delete(`/connectors/${name}`).expect(204)
  }

  async function round(id: number): Promise<number> {
    const job = zeebe.createJob({ type: 'kafka', headers: { 'kafka-topic': 'jobs' } })
    const lives = await Promise.all([
      live(`source-${id}`, zeebeSource(zeebe), 'RUNNING', id),
      live(`messages-${id}`, zeebeSink(zeebe, 'good', { 'zeebe.client.message.timeToLive': '0' }), 'RUNNING', id + 1),
      live(`feedback-${id}`, gorseSink(gorse, 'good,bad', deadLetters), 'RUNNING', id),
      live(`failing-${id}`, gorseSink(gorse, 'bad'), 'FAILED', id + 1),
      live(`waiting-${id}`, gorseSink(gorse, `missing-${id}`), 'RUNNING', id),
    ])
    if (job.activations === 0) throw new Error(`source-${id} took no job`)
    return lives.length
  }
  return { workers, round }
}

async function atRest(worker: ProbedWorker, connectors: number): Promise<Rest> {
  await eventually(() => worker.api.get('/connectors').expect(200, []))
  const series = (await worker.metrics()).split('\n').filter((line) => /^\w/.test(line)).length
  const loggers = Object.keys((await worker.api.get('/admin/loggers').expect(200)).body as object).length
  return { ...(await worker.sample()), series, loggers, connectors }
}

function describe({ heap, buffers, descriptors, timers, series }: Rest): string {
  return `${megabytes(heap + buffers)} live, ${descriptors} descriptors, ${timers} timers, ${series} series`
}
