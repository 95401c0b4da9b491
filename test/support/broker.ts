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
