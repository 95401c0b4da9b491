import { Counter, Gauge, Registry } from 'prom-client'
import type { Distribution } from './distribution.ts'
import type { TaskStats } from './task-stats.ts'

export interface TaskSnapshot {
  readonly connector: string
  readonly task: number
  readonly type: 'sink' | 'source' | 'unknown'
  readonly state: string
  readonly stalledSince?: number
  readonly stats: TaskStats
}

export interface WorkerSnapshot {
  readonly tasks: readonly TaskSnapshot[]
  readonly rebalancing: boolean
  readonly rebalanceMs: Distribution
}

/** Turns what the worker and its tasks have counted into Prometheus's format, at the moment of a scrape. */
export class Metrics {
  readonly contentType = Registry.PROMETHEUS_CONTENT_TYPE

  constructor(private readonly snapshot: () => WorkerSnapshot) {}

  scrape(): Promise<string> {
    const registers = [new Registry()]
    const labelNames = ['connector', 'task']
    const { tasks } = this.snapshot()
    const counters = new Map<string, Counter>()
    const stalled = new Gauge({
      name: 'millrace_task_stalled_seconds',
      help: 'How long the task has not been getting through.',
      labelNames,
      registers,
    })
    for (const { connector, task, type, stats, stalledSince = Date.now() } of tasks) {
      const count = (name: string, help: string, value: number): void => {
        if (!counters.has(name)) counters.set(name, new Counter({ name, help, labelNames, registers }))
        counters.get(name)!.inc({ connector, task }, value)
      }
      stalled.set({ connector, task }, Math.max(0, Date.now() - stalledSince) / 1000)
      if (type === 'sink')
        count('kafka_connect_sink_task_sink_record_send_total', 'Records stored in the target.', stats.delivered)
      else count('kafka_connect_source_task_source_record_write_total', 'Records stored in Kafka.', stats.delivered)
      count(
        'millrace_task_records_ignored_total',
        'Records that the sink mapped to nothing, such as tombstones.',
        stats.ignored,
      )
      count(
        'millrace_task_possible_repeats_total',
        'Entries written again after a write of unknown outcome.',
        stats.possibleRepeats,
      )
      count('millrace_task_restarts_total', 'Restarts of the task on this worker.', stats.restarts)
      for (const [name, { help, value }] of stats.counters) count(`millrace_${name}_total`, help, value)
    }
    return registers[0]!.metrics()
  }
}
