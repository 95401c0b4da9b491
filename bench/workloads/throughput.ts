import { clickJson, gorseSink, paymentJson, zeebeSink, zeebeSource } from '../connectors.ts'
import { CPU, PEAK, type Pass, RATE, TARGET_CPU, runPass, times } from '../pass.ts'
import type { Measure } from '../report.ts'
import { Target } from '../target/index.ts'
import { quantile } from '../usage.ts'
import type { Worker } from '../worker.ts'
import type { Bench, Workload } from '../workload.ts'

/** On two cores, the JVM's compiler is busy for about this long. */
const WARM_UP_MS = 15_000
const DELAY_MS = 10
const COSTS = { peak: times(PEAK, 2), targetCpu: TARGET_CPU }
const TWICE = { rate: times(RATE, 2), cpu: times(CPU, 2), ...COSTS }

async function compare<K extends string>(
  bench: Bench,
  title: string,
  measures: Record<K, Measure>,
  pass: (worker: Worker) => Promise<Record<NoInfer<K>, number>>,
): Promise<void> {
  for (const side of bench.sides) {
    const results = await bench.withWorker(side, (worker) => bench.repeat(WARM_UP_MS, () => pass(worker)))
    bench.note(title, side, results, measures)
  }
}

function gorse(id: string, title: string, count: number, delayMs: number, measures: typeof TWICE): Workload {
  return {
    id,
    plugins: 'upstream',
    async run(bench) {
      const records = bench.scaled(count)
      const target = await Target.start()
      const config = gorseSink(target, await bench.topics.fill({ records, value: clickJson }))
      await compare(bench, title, measures, (worker) => runPass(worker, target, config, { records, delayMs }))
    },
  }
}

export const gorseInstant = gorse('gorse', 'Gorse sink, instant target', 600_000, 0, TWICE)
export const gorseDelayed = gorse('gorse-10ms', 'Gorse sink, 10 ms', 100_000, DELAY_MS, {
  rate: times(RATE, 4),
  cpu: CPU,
  ...COSTS,
})

export const zeebeMessages: Workload = {
  id: 'zeebe-sink',
  plugins: 'upstream',
  async run(bench) {
    const records = bench.scaled(40_000)
    const target = await Target.start()
    const config = zeebeSink(target, await bench.topics.fill({ records, value: paymentJson }))
    const overtakes: Measure = { title: 'sent out of turn', goal: { under: 1 } }
    await compare(bench, 'Zeebe sink, 10 ms', { ...TWICE, overtakes }, (worker) =>
      runPass(worker, target, config, { records, delayMs: DELAY_MS }),
    )
  },
}

interface JobPlan {
  readonly records: number
  readonly types: readonly string[]
  readonly delayMs?: number
  readonly everyMs?: number
}

export async function runJobs(
  bench: Bench,
  worker: Worker,
  target: Target,
  { records, types, delayMs, everyMs }: JobPlan,
): Promise<Pass & { twice: number }> {
  const topic = await bench.topics.create()
  const plan = { records, delayMs, jobs: { topic, types, everyMs } }
  const pass = await runPass(worker, target, zeebeSource(target, types), plan)
  const stored = await bench.topics.size(topic)
  if (stored < records) throw new Error(`${records} jobs were completed, but Kafka has only ${stored}`)
  return { ...pass, twice: stored - records }
}

export const zeebeJobs: Workload = {
  id: 'zeebe-source',
  plugins: 'upstream',
  async run(bench) {
    const target = await Target.start()
    const plan = { records: bench.scaled(20_000), types: ['kafka'], delayMs: DELAY_MS }
    const twice: Measure = { title: 'jobs sent twice', goal: { under: 1 } }
    await compare(bench, 'Zeebe source, 10 ms', { ...TWICE, twice }, (worker) => runJobs(bench, worker, target, plan))
  },
}

/** These are made while the connector starts. */
const EARLY_JOBS = 10

export const jobLatency: Workload = {
  id: 'latency',
  plugins: 'upstream',
  async run(bench) {
    const target = await Target.start()
    const types = ['order', 'invoice', 'refund']
    const trickle = { records: EARLY_JOBS + bench.scaled(50), types, everyMs: 100 }
    for (const side of bench.sides) {
      const results = await bench.withWorker(side, async (worker) => {
        await runJobs(bench, worker, target, { records: bench.scaled(9000), types })
        return bench.each(async () => {
          const jobMs = (await runJobs(bench, worker, target, trickle)).jobMs.slice(EARLY_JOBS)
          return { median: quantile(jobMs, 0.5), p99: quantile(jobMs, 0.99) }
        })
      })
      bench.note('Job created to completed, 3 types, 10 a second', side, results, {
        median: times({ title: 'median ms' }, 20),
        p99: times({ title: 'p99 ms' }, 20),
      })
    }
  },
}
