import { fileURLToPath } from 'node:url'
import { connectProperties, spawnJavaConnect } from '../test/support/java-connect/index.ts'
import { compileTwins } from '../test/support/java-connect/twins.ts'
import { serve } from '../test/support/programs.ts'
import { writeProperties } from '../test/support/worker.ts'
import { Worker } from './worker.ts'

export const COUNTING_SINK = 'twins.CountingSink'
export const REPEATING_SOURCE = 'twins.RepeatingSource'
const TWINS = fileURLToPath(new URL('twins', import.meta.url))

/** What Kafka's connect-distributed.sh and kafka-run-class.sh set, but for remote JMX. */
const KAFKA_JVM = [
  '-Xms256M',
  '-server',
  '-XX:+UseG1GC',
  '-XX:MaxGCPauseMillis=20',
  '-XX:InitiatingHeapOccupancyPercent=35',
  '-XX:+ExplicitGCInvokesConcurrent',
  '-XX:MaxInlineLevel=15',
  '-Djava.awt.headless=true',
]

/** `upstream` is the Gorse and Zeebe connectors, and `twins` the benchmark's own, which only count. */
export type Plugins = 'none' | 'upstream' | 'twins'

export interface Side {
  readonly title: string
  readonly isJava: boolean
  /** Returns as soon as the process is spawned. */
  spawn(properties: Record<string, string>, plugins: Plugins): Promise<Worker>
}

export function millrace(command: readonly string[]): Side {
  return {
    title: 'Millrace',
    isJava: false,
    async spawn(overrides, plugins) {
      const properties = await connectProperties({ ...overrides, ...(plugins === 'twins' && { 'plugin.path': TWINS }) })
      return new Worker(serve([...command, 'start', writeProperties(properties)]), properties.listeners!)
    },
  }
}

export function java(title: string, heap: string, upstream: string | undefined): Side {
  return {
    title,
    isJava: true,
    async spawn(overrides, plugins) {
      const properties = { ...overrides, ...(plugins === 'upstream' && { 'plugin.path': upstream! }) }
      const extraClassPath = plugins === 'twins' ? [await compileTwins(TWINS, [COUNTING_SINK], REPEATING_SOURCE)] : []
      const worker = await spawnJavaConnect(properties, { jvmOptions: [...KAFKA_JVM, `-Xmx${heap}`], extraClassPath })
      return new Worker(worker, worker.url)
    },
  }
}
