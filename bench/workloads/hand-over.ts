import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { uniqueName } from '../../test/support/kafka.ts'
import { clickJson, gorseSink } from '../connectors.ts'
import type { Side } from '../sides.ts'
import { Target } from '../target/index.ts'
import type { Counts } from '../target/plan.ts'
import { PARTITIONS } from '../topics.ts'
import type { Worker } from '../worker.ts'
import type { Bench, Workload } from '../workload.ts'

const RECORDS = 200
const EVERY_MS = 10
const GOALS_MS = { SIGTERM: 1000, SIGKILL: 15_000 }

type Signal = keyof typeof GOALS_MS

/** Signals the worker that runs a sink, halfway through a steady stream. The target sees how long the stream stops. */
async function interrupt(bench: Bench, target: Target, [owner, heir]: Worker[], signal: Signal): Promise<Counts> {
  const topic = await bench.topics.create()
  const producer = bench.topics.producer()
  const name = uniqueName('bench')
  await target.counts({ records: RECORDS })
  const [first, last] = [once(target, 'first'), once(target, 'last')]
  await owner!.put(name, gorseSink(target, topic))
  for (let number = 1; number <= RECORDS; number++) {
    await producer.send({ topic, partition: number % PARTITIONS, key: null, value: Buffer.from(clickJson(number)) })
    if (number === 1) await owner!.expect('the first record', first)
    if (number === RECORDS / 2) {
      const status = JSON.parse(await owner!.call(`/connectors/${name}/tasks/0/status`)) as { worker_id: string }
      if (heir!.url.endsWith(status.worker_id)) [owner, heir] = [heir, owner]
      owner!.process.child.kill(signal)
    }
    await sleep(EVERY_MS)
  }
  return (await heir!.expect('every record', last))[0] as Counts
}

function withPair<T>(bench: Bench, side: Side, use: (workers: Worker[]) => Promise<T>): Promise<T> {
  const cluster = bench.cluster()
  return bench.withWorker(side, (one) => bench.withWorker(side, (other) => use([one, other]), cluster), cluster)
}

/** Java is left out: by default it waits five minutes for a worker to return. */
export const handOver: Workload = {
  id: 'hand-over',
  plugins: 'upstream',
  alone: true,
  async run(bench) {
    const target = await Target.start()
    const side = bench.sides[0]!
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      const results = await bench.each(() => withPair(bench, side, (pair) => interrupt(bench, target, pair, signal)))
      bench.note(`Hand-over after ${signal}`, side, results, {
        longestSilenceMs: { title: 'ms without delivery', goal: { under: GOALS_MS[signal] } },
        repeats: { title: 'records repeated', goal: signal === 'SIGTERM' ? { under: 1 } : undefined },
      })
    }
  },
}
