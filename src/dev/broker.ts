import { existsSync } from 'node:fs'
import { mkdir, open, readFile, writeFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { escapeKey, escapeValue } from 'properties-file/escape'
import { ConfigError } from '../api/index.ts'
import { findJava, resolveClassPath } from './maven.ts'
import { freePort, isPortFree } from './ports.ts'
import { spawnTethered, type Tethered } from './tether.ts'

export const KAFKA_VERSION = '4.4.0'

// Fixed, so that brokers started apart can form one cluster.
const CLUSTER_ID = 'bWlsbHJhY2UtZGV2LWthZg'
const START_TIMEOUT_MS = 120_000
const SMALL_JVM = ['-Xmx512m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1']
const LOGGING = [
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
  '-Dorg.slf4j.simpleLogger.showDateTime=true',
  '-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info',
]

interface BrokerOptions {
  /** Kept between runs. Also holds `broker.log`. */
  dataDir: string
  /** Of Kafka, if not the usual one. */
  version?: string
  /** A free one by default. */
  port?: number
  /** Laid over the single-node defaults. */
  properties?: Readonly<Record<string, string>>
  /** In place of the defaults, which favour a quick start and a small heap over throughput. */
  jvmOptions?: readonly string[]
  log?(this: void, message: string): void
  /** Gives up the start. It does not stop a broker that is up. */
  signal?: AbortSignal
}

export interface Broker extends Omit<Tethered, 'child'> {
  readonly address: string
}

/** Starts a real Kafka in KRaft mode on loopback. It dies with this process. */
export async function startBroker(options: BrokerOptions): Promise<Broker> {
  const { log, signal, version = KAFKA_VERSION, jvmOptions = SMALL_JVM } = options
  const dataDir = resolve(options.dataDir)
  const port = options.port ?? (await freePort())
  const address = `127.0.0.1:${port}`
  if (!(await isPortFree(port))) throw new ConfigError(`Kafka cannot listen on ${address}: the port is taken`)

  const java = await findJava()
  const classPath = await resolveClassPath(
    [`org.apache.kafka:kafka_2.13:${version}`, 'org.slf4j:slf4j-simple:1.7.36'],
    { log, signal },
  )
  const jvm = [java, ...jvmOptions, ...LOGGING, '-cp', classPath]
  const file = await writeProperties(dataDir, { ...(await singleNode(dataDir, address)), ...options.properties })
  const logFile = join(dataDir, 'broker.log')

  log?.(`Starting Kafka ${version} on ${address}, with its data in ${dataDir}`)
  if (!existsSync(join(dataDir, 'data', 'meta.properties'))) {
    const format = await run([...jvm, 'kafka.tools.StorageTool', 'format', '-t', CLUSTER_ID, '-c', file], logFile)
    if ((await format.exited) !== 0) throw await failure(logFile)
  }
  const broker = await run([...jvm, 'kafka.Kafka', file], logFile)
  try {
    await untilStarted(broker, logFile, signal)
  } catch (error) {
    await broker.kill()
    throw error
  }
  return { ...broker, address }
}

async function singleNode(dataDir: string, address: string): Promise<Record<string, string>> {
  const controller = `127.0.0.1:${await freePort()}`
  return {
    'process.roles': 'broker,controller',
    'node.id': '1',
    'controller.quorum.voters': `1@${controller}`,
    'controller.listener.names': 'CONTROLLER',
    listeners: `PLAINTEXT://${address},CONTROLLER://${controller}`,
    'listener.security.protocol.map':
      'CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL',
    'log.dirs': join(dataDir, 'data'),
    'offsets.topic.replication.factor': '1',
    'offsets.topic.num.partitions': '2',
    'transaction.state.log.replication.factor': '1',
    'transaction.state.log.min.isr': '1',
    'transaction.state.log.num.partitions': '2',
    'share.coordinator.state.topic.replication.factor': '1',
    'share.coordinator.state.topic.min.isr': '1',
    'group.initial.rebalance.delay.ms': '0',
    'group.min.session.timeout.ms': '1000',
    'log.cleaner.dedupe.buffer.size': String(8 << 20),
    // After a crash, a broker cannot register again until its old session has run out.
    'broker.heartbeat.interval.ms': '500',
    'broker.session.timeout.ms': '6000',
  }
}

async function writeProperties(dataDir: string, properties: Record<string, string>): Promise<string> {
  const file = join(dataDir, 'server.properties')
  const lines = Object.entries(properties).map(
    ([key, value]) => `${escapeKey(key, true)}=${escapeValue(value, true)}\n`,
  )
  await mkdir(dataDir, { recursive: true })
  await writeFile(file, lines.join(''))
  return file
}

async function run(command: readonly string[], logFile: string): Promise<Tethered> {
  const file = await open(logFile, 'w')
  try {
    return spawnTethered(command, { output: file.fd })
  } finally {
    await file.close()
  }
}

async function untilStarted({ child }: Tethered, logFile: string, signal?: AbortSignal): Promise<void> {
  const deadline = performance.now() + START_TIMEOUT_MS
  while (!(await readFile(logFile, 'utf8')).includes('Kafka Server started')) {
    if (child.exitCode !== null || child.signalCode !== null || performance.now() > deadline)
      throw await failure(logFile)
    await sleep(50, undefined, { signal })
  }
}

async function failure(logFile: string): Promise<ConfigError> {
  const cause = /(?:Exception|Error): (.+)/.exec(await readFile(logFile, 'utf8'))?.[1]
  return new ConfigError(`Kafka did not start${cause ? `: ${cause}` : ''} (see ${logFile})`)
}
