import { type Broker, startBroker } from '../../src/dev/broker.ts'
import { onCleanUp, tempDir } from './cleanup.ts'
import { freePort } from './wait.ts'

export interface TestBroker extends Broker {
  /** After `stop` or `kill`: starts it again, with the same port and data. */
  restart(): Promise<TestBroker>
}

/** A broker for one test file, which kills it at its end. Most tests want the shared one in kafka.ts instead. */
export async function startTestBroker(properties: Record<string, string> = {}, port?: number): Promise<TestBroker> {
  const options = { dataDir: tempDir(), port: port ?? (await freePort()), properties }
  async function restart(): Promise<TestBroker> {
    const broker = await startBroker(options)
    onCleanUp(broker.kill)
    return { ...broker, restart }
  }
  return restart()
}

/** Three brokers that are also the controllers, so that any one may fail. Node ids are 1, 2 and 3, in this order. */
export async function startCluster(properties: Record<string, string> = {}): Promise<TestBroker[]> {
  const nodes = await Promise.all(
    [1, 2, 3].map(async (id) => ({ id, port: await freePort(), controller: `127.0.0.1:${await freePort()}` })),
  )
  const shared = {
    'controller.quorum.voters': nodes.map(({ id, controller }) => `${id}@${controller}`).join(','),
    'default.replication.factor': '3',
    'min.insync.replicas': '2',
    'offsets.topic.replication.factor': '3',
    'transaction.state.log.replication.factor': '3',
    'transaction.state.log.min.isr': '2',
    ...properties,
  }
  return Promise.all(
    nodes.map(({ id, port, controller }) => {
      const listeners = `PLAINTEXT://127.0.0.1:${port},CONTROLLER://${controller}`
      return startTestBroker({ 'node.id': String(id), listeners, ...shared }, port)
    }),
  )
}
