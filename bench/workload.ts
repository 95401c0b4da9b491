import { uniqueName } from '../test/support/kafka.ts'
import type { Measure, Table } from './report.ts'
import type { Plugins, Side } from './sides.ts'
import { Topics } from './topics.ts'
import type { Config, Worker } from './worker.ts'

export interface Workload {
  /** What `--only` calls it. */
  readonly id: string
  readonly plugins: Plugins
  /** Java takes no part. */
  readonly alone?: boolean
  run(bench: Bench): Promise<void>
}

export interface BenchOptions {
  readonly kafka: string
  readonly repeats: number
  /** The share of the full record counts and waiting times to use. */
  readonly size: number
  /** The command that runs Millrace. */
  readonly command: readonly string[]
}

/** What one workload runs with. */
export class Bench {
  readonly topics: Topics

  constructor(
    readonly options: BenchOptions,
    readonly sides: readonly Side[],
    private readonly plugins: Plugins,
    private readonly table: Table,
  ) {
    this.topics = new Topics(options.kafka)
  }

  scaled(amount: number): number {
    return Math.ceil(amount * this.options.size)
  }

  /** The properties of a new cluster. */
  cluster(): Config {
    return { 'bootstrap.servers': this.options.kafka, 'group.id': uniqueName('bench') }
  }

  /** Starts a worker, and stops it once `use` is done. */
  async withWorker<T>(side: Side, use: (worker: Worker) => Promise<T>, properties?: Config): Promise<T> {
    const worker = await side.spawn({ ...this.cluster(), ...properties }, this.plugins)
    try {
      await worker.untilHealthy()
      return await use(worker)
    } finally {
      await worker.process.stop(3000)
    }
  }

  /** Runs `pass` at least once and for `warmUpMs` to warm up, and then gives the results of the passes that count. */
  async repeat<T>(warmUpMs: number, pass: () => Promise<T>): Promise<T[]> {
    const warmAt = performance.now() + this.scaled(warmUpMs)
    do await pass()
    while (performance.now() < warmAt)
    return this.each(pass)
  }

  /** For what is measured cold. */
  async each<T>(pass: () => Promise<T>): Promise<T[]> {
    const results: T[] = []
    while (results.length < this.options.repeats) results.push(await pass())
    return results
  }

  /** Notes the members of each result that have a measure. */
  note<K extends string>(
    title: string,
    side: Side,
    results: readonly Record<NoInfer<K>, number>[],
    measures: Record<K, Measure>,
  ): void {
    for (const [key, measure] of Object.entries<Measure>(measures)) {
      for (const result of results) this.table.add(title, measure, side.title, result[key as K])
    }
  }
}
