import { uniqueName } from '../test/support/kafka.ts'
import type { Measure } from './report.ts'
import type { Target } from './target/index.ts'
import type { Counts, Plan } from './target/plan.ts'
import { cpuMs, memoryMb } from './usage.ts'
import type { Config, Worker } from './worker.ts'

export interface Pass extends Counts {
  readonly rate: number
  readonly cpu: number
  readonly targetCpu: number
  readonly peak: number
}

export const RATE: Measure = { title: 'records/s', better: 'more' }
export const CPU: Measure = { title: 'µs of CPU a record' }
export const PEAK: Measure = { title: 'peak MB' }
export const TARGET_CPU: Measure = { title: "target's µs a record", better: 'neither' }

export function times(measure: Measure, times: number): Measure {
  return { ...measure, goal: { times } }
}

interface Mark {
  readonly at: number
  readonly workerMs: number
  readonly targetMs: number
  readonly counts: Counts
}

/**
 * Runs a new connector until the target has every record, and measures from the first arrival to the last.
 * `check` runs after that, while the connector is still there.
 */
export async function runPass(
  worker: Worker,
  target: Target,
  config: Config,
  plan: Plan,
  check?: () => Promise<unknown>,
): Promise<Pass> {
  const name = uniqueName('bench')
  const mark = (event: 'first' | 'last'): Promise<Mark> =>
    new Promise((resolve) =>
      target.once(event, (counts) =>
        resolve({ at: performance.now(), workerMs: cpuMs(worker.pid), targetMs: cpuMs(target.pid), counts }),
      ),
    )
  await target.counts(plan)
  const marks = Promise.all([mark('first'), mark('last')])
  await worker.put(name, config)
  const [first, last] = await worker.expect(`${plan.records} records`, marks)
  await check?.()
  await worker.delete(name)
  const { arrived, repeats } = await target.counts()
  if (arrived !== plan.records || repeats > 0) {
    throw new Error(`Of ${plan.records} records, ${arrived} arrived, and there were ${repeats} repeats`)
  }
  const records = arrived - first.counts.arrived
  return {
    ...last.counts,
    rate: (records * 1000) / (last.at - first.at),
    cpu: ((last.workerMs - first.workerMs) * 1000) / records,
    targetCpu: ((last.targetMs - first.targetMs) * 1000) / records,
    peak: memoryMb(worker.pid, 'VmHWM'),
  }
}
