import { type TestWorker, startWorker } from '../../support/worker.ts'

export const GORSE = 'io.gorse.gorse4j.connect.GorseSinkConnector'
export const ZEEBE_SINK = 'io.zeebe.kafka.connect.ZeebeSinkConnector'
export const ZEEBE_SOURCE = 'io.zeebe.kafka.connect.ZeebeSourceConnector'

/** A worker with the heap that docs/limits.md names, so that input which takes more ends it. */
export function startCappedWorker(): Promise<TestWorker> {
  // On a busy machine, a second of work on one record can outlast the usual session.
  const properties = { 'session.timeout.ms': '120000', 'rebalance.timeout.ms': '180000' }
  return startWorker(properties, { env: { NODE_OPTIONS: '--max-old-space-size=256' } })
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index))
}

/** A JSON array of one item, repeated. */
export function arrayOf(count: number, item: string): string {
  return `[${`${item},`.repeat(count - 1)}${item}]`
}

/** The config of one transform, repeated. */
export function chain(count: number, type: string, settings: Record<string, string>): Record<string, string> {
  const own = Object.entries({ type: `org.apache.kafka.connect.transforms.${type}`, ...settings })
  const entries = times(count, (n) => own.map(([key, value]) => [`transforms.t${n}.${key}`, value]))
  return { transforms: times(count, (n) => `t${n}`).join(), ...Object.fromEntries(entries.flat()) }
}
