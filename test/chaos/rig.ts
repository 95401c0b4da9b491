import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { type Collector, TEST_PLUGINS, startCollector } from '../support/collector.ts'
import { eventually } from '../support/wait.ts'
import { type TestWorker, startWorker } from '../support/worker.ts'
import { type Brokers, PATIENCE_MS, startBrokers } from './brokers.ts'
import { gorseSink, zeebeSink, zeebeSource } from './connectors.ts'
import { JOB_TOPICS, Traffic } from './traffic.ts'

export const GROUP = 'chaos'
export const CONFIG_TOPIC = `${GROUP}-configs`
export const CONNECTORS = ['messages', 'gorse', 'jobs']
const PLUGINS = fileURLToPath(new URL('plugins', import.meta.url))

/** Three brokers, two workers, and all three connectors with two tasks each. */
export class Rig {
  /** The two that run now. */
  readonly workers: TestWorker[] = []
  /** For each connector that the faults have written, the `note` that was last acknowledged, or null once deleted. */
  readonly notes = new Map<string, string | null>()
  private readonly started: TestWorker[] = []

  constructor(
    readonly brokers: Brokers,
    readonly traffic: Traffic,
    /** The target of connectors that a fault sets up for itself. */
    readonly collector: Collector,
  ) {}

  get worker(): TestWorker {
    return this.workers[0]!
  }

  async startWorker(index: number): Promise<void> {
    const compacting = ['config', 'offset', 'status'].flatMap((store) => [
      [`${store}.storage.segment.ms`, '5000'],
      [`${store}.storage.min.cleanable.dirty.ratio`, '0.01'],
    ])
    const worker = await startWorker({
      'bootstrap.servers': this.brokers.proxies.map(({ address }) => address).join(),
      'group.id': GROUP,
      'plugin.path': `${TEST_PLUGINS},${PLUGINS}`,
      ...(Object.fromEntries(compacting) as Record<string, string>),
    })
    this.started.push((this.workers[index] = worker))
  }

  /** The index of the worker that runs a connector's first task. */
  async ownerOf(connector: string): Promise<number> {
    const { tasks } = await this.worker.waitForState(connector, 'RUNNING', PATIENCE_MS)
    return this.workers.findIndex(({ url }) => url.endsWith(tasks[0]!.worker_id))
  }

  /** Waits until both workers have tasks, and none of those reports trouble. */
  async steady(): Promise<void> {
    await eventually(async () => {
      for (const worker of this.workers) {
        const tasks = (await Promise.all(CONNECTORS.map((name) => worker.status(name)))).flatMap((each) => each.tasks)
        const shared = this.workers.every(({ url }) => tasks.some(({ worker_id }) => url.endsWith(worker_id)))
        if (!shared || tasks.some(({ state, trace }) => state !== 'RUNNING' || trace))
          throw new Error(`The tasks have not recovered: ${JSON.stringify(tasks)}`)
      }
    }, PATIENCE_MS)
  }

  /** Repeats a change that was answered 503, as a client would. */
  async put(name: string, config: Record<string, string>): Promise<void> {
    await eventually(() => this.worker.put(name, config), PATIENCE_MS)
  }

  async delete(name: string): Promise<void> {
    await eventually(async () => {
      const { status, text } = await this.worker.api.delete(`/connectors/${name}`)
      if (status !== 204 && status !== 404) throw new Error(text)
    }, PATIENCE_MS)
  }

  logs(): string {
    return this.started.map((worker) => worker.logs()).join('')
  }

  saveLogs(folder: string): void {
    mkdirSync(folder, { recursive: true })
    for (const [index, { logs }] of this.started.entries()) writeFileSync(join(folder, `worker-${index}.log`), logs())
  }
}

export async function startRig(): Promise<Rig> {
  const brokers = await startBrokers()
  const traffic = new Traffic(brokers)
  const rig = new Rig(brokers, traffic, await startCollector())
  await traffic.listen()
  for (const topic of ['messages', 'feedback', 'users']) await brokers.kafka.createTopic(topic, 2)
  for (const topic of JOB_TOPICS) await brokers.kafka.createTopic(topic)
  await brokers.kafka.createTopic('dead', 1, { 'message.timestamp.type': 'LogAppendTime' })
  await Promise.all([rig.startWorker(0), rig.startWorker(1)])
  const zeebe = { config: { 'zeebe.client.gateway.address': `grpc://${traffic.gateway.address}` } }
  const tasks = { 'tasks.max': '2' }
  await rig.put('messages', zeebeSink(zeebe, 'messages', tasks))
  await rig.put('jobs', zeebeSource(zeebe, tasks))
  await rig.put(
    'gorse',
    gorseSink(traffic.gorse, 'feedback,users', {
      ...tasks,
      'topic.users.entity': 'user',
      'errors.tolerance': 'all',
      'errors.deadletterqueue.topic.name': 'dead',
    }),
  )
  await rig.steady()
  return rig
}
