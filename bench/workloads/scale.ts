// Each workload runs at two sizes, the second ten times the first.
import { once } from 'node:events'
import { eventually } from '../../test/support/wait.ts'
import type { ConnectorStatus } from '../../test/support/worker.ts'
import { PLAIN_JSON, repeatingSource } from '../connectors.ts'
import { PEAK } from '../pass.ts'
import { Target } from '../target/index.ts'
import { memoryMb, timeMs } from '../usage.ts'
import type { Worker } from '../worker.ts'
import type { Workload } from '../workload.ts'
import { createSinks, idleUsage } from './many-connectors.ts'

const LIST = '/connectors?expand=status&expand=info'

async function untilAllRun(worker: Worker, count: number): Promise<{ ms: number }> {
  await eventually(async () => {
    const all = JSON.parse(await worker.call('/connectors?expand=status')) as Record<
      string,
      { status: ConnectorStatus }
    >
    const running = Object.values(all).filter(({ status }) => status.tasks[0]?.state === 'RUNNING')
    if (running.length < count) throw new Error(`Only ${running.length} of ${count} connectors run`)
  }, 120_000)
  return { ms: performance.now() - worker.spawnedAt }
}

export const connectorScale: Workload = {
  id: 'many-connectors',
  plugins: 'upstream',
  alone: true,
  async run(bench) {
    const target = await Target.start()
    const side = bench.sides[0]!
    for (const count of [bench.scaled(100), bench.scaled(100) * 10]) {
      const title = `${count.toLocaleString('en')} Gorse sinks`
      const cluster = bench.cluster()
      const use = async (worker: Worker): Promise<void> => {
        const { ms, names } = await createSinks(bench, worker, target, count)
        bench.note(title, side, [{ ms, ...(await idleUsage(bench, worker)) }], {
          ms: { title: 'ms until all deliver' },
          memory: { title: 'idle MB' },
          cpu: { title: 'idle % of a core' },
        })
        const paths = {
          'one status': `/connectors/${names[0]}/status`,
          'the full list': LIST,
          '`/metrics`': '/metrics',
          "the console's figures": '/progress',
        }
        for (const [what, path] of Object.entries(paths)) {
          const results = await bench.repeat(0, async () => ({ ms: await timeMs(() => worker.call(path)) }))
          bench.note(title, side, results, { ms: { title: `ms for ${what}` } })
        }
      }
      await bench.withWorker(side, use, cluster)
      const starts = await bench.each(() => bench.withWorker(side, (worker) => untilAllRun(worker, count), cluster))
      bench.note(title, side, starts, { ms: { title: 'ms from a cold start until all run' } })
    }
  },
}

export const offsetScale: Workload = {
  id: 'many-offsets',
  plugins: 'twins',
  alone: true,
  async run(bench) {
    const target = await Target.start()
    const side = bench.sides[0]!
    const config = { ...repeatingSource(target, await bench.topics.create(), 1), ...PLAIN_JSON }
    for (const count of [bench.scaled(100_000), bench.scaled(100_000) * 10]) {
      const topic = await bench.topics.create(25, { 'cleanup.policy': 'compact' })
      await bench.topics.send(count, (number) => ({
        topic,
        key: Buffer.from(`["files",{"file":"/data/in/${number}.csv"}]`),
        value: Buffer.from(`{"position":${number}}`),
      }))
      const use = async (worker: Worker): Promise<{ ms: number; peak: number }> => {
        await target.counts({ records: 1, summed: true })
        await worker.expect('a record', Promise.all([once(target, 'last'), worker.put('files', config)]))
        return { ms: performance.now() - worker.spawnedAt, peak: memoryMb(worker.pid, 'VmHWM') }
      }
      const results = await bench.each(() => bench.withWorker(side, use, { 'offset.storage.topic': topic }))
      bench.note(`${count.toLocaleString('en')} stored offsets`, side, results, {
        ms: { title: 'ms from a cold start until their source delivers' },
        peak: PEAK,
      })
    }
  },
}
