import { readFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { type Broker, startBroker } from '../../src/dev/broker.ts'
import { onCleanUp, tempDir } from '../support/cleanup.ts'
import { TestKafka } from '../support/kafka.ts'
import { type Proxy, startProxy } from '../support/proxy.ts'
import { eventually, freePort } from '../support/wait.ts'

export const PATIENCE_MS = 180_000

const JVM = ['-Xmx256m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-XX:-UsePerfData']
const COORDINATOR_PARTITIONS = 3
const PROPERTIES = {
  'listener.security.protocol.map': 'CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,WORKERS:PLAINTEXT',
  'auto.create.topics.enable': 'false',
  'default.replication.factor': '3',
  'min.insync.replicas': '2',
  'offsets.topic.replication.factor': '3',
  'offsets.topic.num.partitions': String(COORDINATOR_PARTITIONS),
  'transaction.state.log.replication.factor': '3',
  'transaction.state.log.min.isr': '2',
  'transaction.state.log.num.partitions': String(COORDINATOR_PARTITIONS),
  'log.cleaner.backoff.ms': '2000',
  // So that a restarted broker takes its share back before the next fault.
  'leader.imbalance.check.interval.seconds': '2',
  'num.network.threads': '1',
  'num.io.threads': '2',
}

/** One of three brokers. Workers reach it through the proxy; its peers and the test go straight to it. */
export class Node {
  private process!: Broker
  private readonly dataDir = tempDir()

  constructor(
    readonly id: number,
    readonly port: number,
    readonly proxy: Proxy,
    private readonly properties: Record<string, string>,
  ) {}

  async start(): Promise<void> {
    const { dataDir, port, properties } = this
    this.process = await startBroker({ dataDir, port, properties, jvmOptions: JVM })
    onCleanUp(this.process.kill)
  }

  async kill(): Promise<void> {
    await this.process.kill()
  }

  /** Whether the text is in the newest segment of a topic's first partition, committed or not. */
  holds(topic: string, text: string): boolean {
    const folder = join(this.dataDir, 'data', `${topic}-0`)
    const segments = readdirSync(folder).filter((name) => name.endsWith('.log'))
    return readFileSync(join(folder, segments.sort().at(-1)!)).includes(text)
  }

  signal(signal: 'SIGSTOP' | 'SIGCONT'): void {
    process.kill(this.process.pid, signal)
  }
}

export class Brokers {
  readonly addresses: string[]
  readonly kafka: TestKafka

  constructor(readonly nodes: readonly Node[]) {
    this.addresses = nodes.map(({ port }) => `127.0.0.1:${port}`)
    this.kafka = new TestKafka(this.addresses.join())
  }

  get proxies(): Proxy[] {
    return this.nodes.map(({ proxy }) => proxy)
  }

  leaderOf(topic: string, partition: number): Promise<Node> {
    return eventually(async () => {
      const { topics } = await (await this.kafka.admin()).fetchTopicMetadata({ topics: [topic] })
      const { leader } = topics[0]!.partitions.find(({ partitionId }) => partitionId === partition)!
      const node = this.nodes.find(({ id }) => id === leader)
      if (!node) throw new Error(`${topic} has no leader for partition ${partition}`)
      return node
    }, PATIENCE_MS)
  }

  /** Kafka picks the partition by Java's hash of the name. */
  coordinatorOf(log: '__consumer_offsets' | '__transaction_state', name: string): Promise<Node> {
    const hash = Buffer.from(name).reduce((sum, unit) => (Math.imul(sum, 31) + unit) | 0, 0)
    return this.leaderOf(log, Math.abs(hash) % COORDINATOR_PARTITIONS)
  }

  /** Waits for the leaders to move back too, so that this does not disturb the next fault. */
  async untilInSync(): Promise<void> {
    await eventually(async () => {
      const { topics } = await (await this.kafka.admin()).fetchTopicMetadata()
      const behind = topics.find(({ partitions }) =>
        partitions.some(({ isr, leader, replicas }) => isr.length < replicas.length || leader !== replicas[0]),
      )
      if (behind) throw new Error(`The replicas of ${behind.name} are not in sync`)
    }, PATIENCE_MS)
  }
}

export async function startBrokers(): Promise<Brokers> {
  const places = await Promise.all(
    [1, 2, 3].map(async (id) => {
      const [port, behind, controller] = await Promise.all([freePort(), freePort(), freePort()])
      return { id, port, behind, controller, proxy: await startProxy(behind) }
    }),
  )
  const voters = places.map(({ id, controller }) => `${id}@127.0.0.1:${controller}`).join()
  const nodes = places.map(
    ({ id, port, behind, controller, proxy }) =>
      new Node(id, port, proxy, {
        ...PROPERTIES,
        'node.id': String(id),
        'controller.quorum.voters': voters,
        listeners: `PLAINTEXT://127.0.0.1:${port},WORKERS://127.0.0.1:${behind},CONTROLLER://127.0.0.1:${controller}`,
        'advertised.listeners': `PLAINTEXT://127.0.0.1:${port},WORKERS://${proxy.address}`,
      }),
  )
  await Promise.all(nodes.map((node) => node.start()))
  return new Brokers(nodes)
}
