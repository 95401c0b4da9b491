import { delimiter } from 'node:path'
import { fileURLToPath } from 'node:url'
import supertest from 'supertest'
import { brokerAddress, uniqueName } from '../kafka.ts'
import { KAFKA_VERSION, findJava, resolveClassPath } from '../maven.ts'
import { serve } from '../programs.ts'
import { eventually, freePort } from '../wait.ts'
import { type WorkerProcess, writeProperties } from '../worker.ts'

const SMALL_JVM = ['-Xmx512m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1']
const LOG_CONFIG = fileURLToPath(new URL('log4j2.properties', import.meta.url))

export interface JavaOptions {
  /** In place of the defaults, which favour a quick start and a small heap over throughput. */
  jvmOptions?: readonly string[]
  /** Jars or folders. A plugin without a service file also needs `plugin.discovery=hybrid_warn`. */
  extraClassPath?: readonly string[]
}

export interface JavaConnect extends WorkerProcess {
  readonly api: ReturnType<typeof supertest>
}

/** The jars of a Java worker, with the logger that its /admin/loggers routes need. */
export function connectClassPath(): Promise<string> {
  return resolveClassPath([
    `org.apache.kafka:connect-runtime:${KAFKA_VERSION}`,
    'org.apache.logging.log4j:log4j-core:2.25.5',
    'org.apache.logging.log4j:log4j-slf4j-impl:2.25.5',
  ])
}

/** What Java needs to start on one broker, in a cluster of its own. Millrace starts on these too. */
export async function connectProperties(overrides: Record<string, string> = {}): Promise<Record<string, string>> {
  const group = overrides['group.id'] ?? uniqueName('cluster')
  return {
    'bootstrap.servers': overrides['bootstrap.servers'] ?? brokerAddress(),
    'group.id': group,
    listeners: `http://127.0.0.1:${await freePort()}`,
    'key.converter': 'org.apache.kafka.connect.storage.StringConverter',
    'value.converter': 'org.apache.kafka.connect.storage.StringConverter',
    'config.storage.topic': `${group}-configs`,
    'config.storage.replication.factor': '1',
    'offset.storage.topic': `${group}-offsets`,
    'offset.storage.partitions': '2',
    'offset.storage.replication.factor': '1',
    'status.storage.topic': `${group}-status`,
    'status.storage.partitions': '1',
    'status.storage.replication.factor': '1',
    'plugin.discovery': 'service_load',
    ...overrides,
  }
}

/** Starts Apache Kafka's own worker without waiting for it. It is killed when the test file ends. */
export async function spawnJavaConnect(
  overrides?: Record<string, string>,
  { jvmOptions = SMALL_JVM, extraClassPath = [] }: JavaOptions = {},
): Promise<WorkerProcess> {
  const properties = await connectProperties(overrides)
  const classPath = [await connectClassPath(), ...extraClassPath].join(delimiter)
  const jvm = [await findJava(), ...jvmOptions, `-Dlog4j2.configurationFile=${LOG_CONFIG}`, '-cp', classPath]
  const main = ['org.apache.kafka.connect.cli.ConnectDistributed', writeProperties(properties)]
  return { ...serve([...jvm, ...main]), url: properties.listeners!.split(',')[0]!, properties }
}

/** Starts Apache Kafka's own worker, and waits until it is healthy. */
export async function startJavaConnect(
  overrides?: Record<string, string>,
  options?: JavaOptions,
): Promise<JavaConnect> {
  const java = await spawnJavaConnect(overrides, options)
  const api = supertest(java.url)
  const isHealthy = async (): Promise<boolean> =>
    java.child.exitCode === null && (await api.get('/health').expect(200)).ok
  if (!(await eventually(isHealthy, 120_000).catch(() => false)))
    throw new Error(`Java Connect did not start:\n${java.logs()}`)
  return { ...java, api }
}
