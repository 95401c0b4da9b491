import { join } from 'node:path'
import { ConfigError } from '../api/index.ts'
import { Logging, openLogOutput } from '../config/logging.ts'
import { startBroker } from '../dev/broker.ts'
import { start } from './start.ts'

interface DevOptions {
  readonly dataDir?: string
  readonly kafkaPort?: string
}

/** Runs a single-node Kafka and a worker on it. Gives the exit code. */
export async function dev(file: string | undefined, signal: AbortSignal, options: DevOptions): Promise<number> {
  const { dataDir = join('.millrace', 'kafka'), kafkaPort = '9092' } = options
  const port = Number(kafkaPort)
  if (!Number.isInteger(port) || port < 1 || port > 65_535) throw new ConfigError('--kafka-port must be a port number')
  const log = new Logging(await openLogOutput(), 'INFO', String).logger('kafka')
  const broker = await startBroker({ dataDir, port, signal, log: (message) => log.info(message) })
  const brokerEnded = new AbortController()
  void broker.exited.then(() => brokerEnded.abort())
  try {
    const defaults = {
      'bootstrap.servers': broker.address,
      'offset.storage.partitions': '1',
      'status.storage.partitions': '1',
    }
    const code = await start(file, AbortSignal.any([signal, brokerEnded.signal]), defaults)
    if (brokerEnded.signal.aborted) throw new ConfigError(`Kafka has ended. See ${join(dataDir, 'broker.log')}`)
    return code
  } finally {
    await broker.stop()
  }
}
