import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { uniqueName } from '../../test/support/kafka.ts'
import { clickJson, gorseSink } from '../connectors.ts'
import { times } from '../pass.ts'
import { Target } from '../target/index.ts'
import { cpuMs, memoryMb, timeMs } from '../usage.ts'
import type { Worker } from '../worker.ts'
import type { Bench, Workload } from '../workload.ts'

const SETTLE_MS = 3000
const IDLE_MS = 4000

/** Creates Gorse sinks one by one, and gives their names and the time until each has delivered its one record. */
export async function createSinks(
  bench: Bench,
  worker: Worker,
  target: Target,
  count: number,
): Promise<{ ms: number; names: string[] }> {
  const config = gorseSink(target, await bench.topics.fill({ records: 1, value: clickJson, partitions: 1 }))
  const names = Array.from({ length: count }, () => uniqueName('bench'))
  await target.counts({ records: count, summed: true })
  const delivered = once(target, 'last')
  const ms = await timeMs(async () => {
    for (const name of names) await worker.put(name, config)
    await worker.expect(`a record from each of ${count} connectors`, delivered)
  })
  return { ms, names }
}

export async function idleUsage(bench: Bench, { pid }: Worker): Promise<{ memory: number; cpu: number }> {
  await sleep(bench.scaled(SETTLE_MS))
  const before = cpuMs(pid)
  const ms = await timeMs(() => sleep(bench.scaled(IDLE_MS)))
  return { memory: memoryMb(pid), cpu: (100 * (cpuMs(pid) - before)) / ms }
}

export const manyConnectors: Workload = {
  id: 'connectors',
  plugins: 'upstream',
  async run(bench) {
    const target = await Target.start()
    const count = bench.scaled(100)
    for (const side of bench.sides) {
      const results = await bench.each(() =>
        bench.withWorker(side, async (worker) => {
          const { ms } = await createSinks(bench, worker, target, count)
          return { ms, ...(await idleUsage(bench, worker)) }
        }),
      )
      bench.note(`${count} Gorse sinks`, side, results, {
        ms: times({ title: 'ms until all deliver' }, 2),
        memory: times({ title: 'idle MB' }, 3),
        cpu: times({ title: 'idle % of a core' }, 4),
      })
    }
  },
}
