import { Cluster } from '../../../src/kafka/cluster.ts'
import type { KafkaRecord } from '../../../src/kafka/index.ts'
import { array, int16, int32, int8, string, struct } from '../../../src/kafka/wire.ts'
import { startTestBroker, type TestBroker } from '../../support/broker.ts'
import { onCleanUp } from '../../support/cleanup.ts'
import { TestKafka, uniqueName } from '../../support/kafka.ts'
import { eventually, freePort } from '../../support/wait.ts'
import { Clients, numbered, record, valuesOf } from './clients.ts'

const PARTITIONS = [0, 1, 2, 3]
const ElectLeaders = {
  name: 'ElectLeaders',
  key: 43,
  version: 1,
  request: struct({ type: int8, topics: array(struct({ topic: string, partitions: array(int32) })), timeoutMs: int32 }),
  response: struct({ throttleMs: int32, error: int16 }),
}

let brokers: TestBroker[]
let clients: Clients
let kafka: TestKafka
let cluster: Cluster

// Node 1 is the only controller, so node 2 is the one that may fail.
beforeAll(async () => {
  const [controller, one, two] = [`127.0.0.1:${await freePort()}`, await freePort(), await freePort()]
  const shared = {
    'controller.quorum.voters': `1@${controller}`,
    'default.replication.factor': '2',
    'offsets.topic.replication.factor': '2',
    'offsets.topic.num.partitions': '1',
    'broker.heartbeat.interval.ms': '200',
    'broker.session.timeout.ms': '3000',
    'replica.fetch.backoff.ms': '50',
    'replica.fetch.wait.max.ms': '50',
  }
  brokers = await Promise.all([
    startTestBroker({ ...shared, listeners: `PLAINTEXT://127.0.0.1:${one},CONTROLLER://${controller}` }, one),
    startTestBroker(
      { ...shared, 'node.id': '2', 'process.roles': 'broker', listeners: `PLAINTEXT://127.0.0.1:${two}` },
      two,
    ),
  ])
  clients = new Clients({ brokers: brokers.map(({ address }) => address).reverse(), metadataMaxAgeMs: 1000 })
  kafka = new TestKafka(brokers[0]!.address)
  cluster = new Cluster(clients.options)
  onCleanUp(() => cluster.close())
}, 180_000)

/** The former leader stays a replica, and so would go on answering fetches. */
async function lead(topic: string, partitions: number[], node: 1 | 2) {
  const partitionAssignment = partitions.map((partition) => ({ partition, replicas: [node, 3 - node] }))
  await (await kafka.admin()).alterPartitionReassignments({ topics: [{ topic, partitionAssignment }] })
  await eventually(async () => {
    await cluster.ask(ElectLeaders, { type: 0, topics: [{ topic, partitions }], timeoutMs: 4000 })
    const { leaders } = (await cluster.describe([topic])).topics.get(topic)!
    for (const partition of partitions) expect(leaders[partition]!.address).toBe(brokers[node - 1]!.address)
  })
}

/** Produces, consumes and follows a log while `trouble` runs, and gives what each of them saw. */
async function flowThrough(trouble: (topic: string) => Promise<void>) {
  const topic = await eventually(() => clients.topic(PARTITIONS.length))
  const [producer, log, consumer] = [
    clients.producer(),
    clients.log(topic),
    clients.consumer([topic], { group: uniqueName('group') }),
  ]
  const session = await consumer.join()
  const consumed: KafkaRecord[] = []
  const consuming = (async () => {
    for (let chunk; (chunk = await session.next());) consumed.push(...chunk.records)
  })()
  const sends: Promise<number>[] = []
  const sendRound = () => {
    const value = String(sends.length / PARTITIONS.length)
    for (const partition of PARTITIONS) sends.push(producer.send({ ...record(topic, value), partition }))
  }
  const timer = setInterval(sendRound, 5)
  await trouble(topic).finally(() => clearInterval(timer))
  sendRound()
  const offsets = await Promise.all(sends)
  const logged = await log.read()
  await eventually(() => expect(consumed.length).toBeGreaterThanOrEqual(sends.length))
  const committed = await session.commit([{ topic, partition: 0, offset: 1 }])
  await consumer.close()
  await consuming

  const byPartition = (records: KafkaRecord[]) =>
    PARTITIONS.map((at) => valuesOf(records.filter(({ partition }) => partition === at)))
  const sent = PARTITIONS.map(() => numbered(sends.length / PARTITIONS.length))
  const acknowledged = PARTITIONS.map((at) =>
    offsets.filter((_, index) => index % PARTITIONS.length === at).map(String),
  )
  return {
    seen: { acknowledged, logged: byPartition(logged), consumed: byPartition(consumed), committed },
    expected: { acknowledged: sent, logged: sent, consumed: sent, committed: true },
  }
}

test('nothing is lost, repeated or reordered while leaders move', async () => {
  const { seen, expected } = await flowThrough(async (topic) => {
    await lead(topic, PARTITIONS, 1)
    await lead(topic, [0, 1], 2)
    await lead(topic, [2, 3], 2)
    await lead(topic, [1, 2], 1)
  })
  expect(seen).toEqual(expected)
}, 120_000)

test('nor when a broker that leads and coordinates freezes, and the group keeps its generation', async () => {
  const { seen, expected } = await flowThrough(async (topic) => {
    await lead('__consumer_offsets', [0], 2)
    await lead(topic, [0, 1, 2], 2)
    process.kill(brokers[1]!.pid, 'SIGSTOP')
  })
  expect(seen).toEqual(expected)
}, 120_000)
