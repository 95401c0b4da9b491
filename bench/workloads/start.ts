import { setTimeout as sleep } from 'node:timers/promises'
import { times } from '../pass.ts'
import { memoryMb } from '../usage.ts'
import type { Workload } from '../workload.ts'

const SETTLE_MS = 2000

export const start: Workload = {
  id: 'start',
  plugins: 'none',
  async run(bench) {
    for (const side of bench.sides) {
      const cluster = bench.cluster()
      const results = await bench.repeat(0, () =>
        bench.withWorker(
          side,
          async (worker) => {
            const ms = performance.now() - worker.spawnedAt
            await sleep(bench.scaled(SETTLE_MS))
            return { ms, idle: memoryMb(worker.pid) }
          },
          cluster,
        ),
      )
      bench.note('Start, no connectors', side, results, {
        ms: times({ title: 'ms until healthy' }, 4),
        idle: times({ title: 'idle MB' }, 2),
      })
    }
  },
}
