import { setImmediate } from 'node:timers/promises'
import { type Metric, Registry } from 'prom-client'
import { clientFamilies } from './client-families.ts'
import type { Sample, WorkerFamily } from './family.ts'
import { processFamilies } from './process-families.ts'
import type { WorkerSnapshot } from './snapshot.ts'
import { declaredFamilies, taskFamilies } from './task-families.ts'
import { workerFamilies } from './worker-families.ts'

/** A few milliseconds of work. Tasks and heartbeats get a turn after each. */
const SAMPLES_PER_TURN = 2000
const HEADER = /^#.*\n#.*\n/

/** The worker's metrics in Prometheus's text format. */
export async function expose(worker: WorkerSnapshot): Promise<Buffer> {
  const families = [
    ...workerFamilies,
    ...taskFamilies,
    ...declaredFamilies(worker),
    ...clientFamilies,
    ...processFamilies,
  ]
  const pieces: Buffer[] = []
  let sinceTurn = 0
  for (const family of families) {
    let continued = false
    for (const samples of inChunks(family.read(worker, {}))) {
      const lines = await format(family, samples)
      pieces.push(Buffer.from(continued ? lines.replace(HEADER, '') : lines))
      continued = true
      if ((sinceTurn += samples.length) < SAMPLES_PER_TURN) continue
      sinceTurn = 0
      await setImmediate()
    }
  }
  return Buffer.concat(pieces)
}

function* inChunks(samples: Iterable<Sample>): Generator<Sample[]> {
  let chunk: Sample[] = []
  for (const sample of samples) {
    if (chunk.push(sample) < SAMPLES_PER_TURN) continue
    yield chunk
    chunk = []
  }
  if (chunk.length > 0) yield chunk
}

/** A registry asks a metric only for its values. prom-client's own classes cannot take buckets that are counted already. */
function format({ name, help, type }: WorkerFamily, values: readonly Sample[]): Promise<string> {
  const registry = new Registry()
  registry.registerMetric({ name, get: () => ({ name, help, type, values }) } as unknown as Metric)
  return registry.metrics()
}
