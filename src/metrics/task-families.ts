import { type Family, type WorkerFamily, counter, each, gauge, histogram, text } from './family.ts'
import type { TaskSnapshot, WorkerSnapshot } from './snapshot.ts'
import type { PartitionLag } from './task-stats.ts'
import { averageAndMax, totalAndRate } from './windowed.ts'

type TaskFamily = Family<TaskSnapshot>

const TASK = 'kafka_connect_connector_task'
const SINK = 'kafka_connect_sink_task'
const SOURCE = 'kafka_connect_source_task'
const ERROR = 'kafka_connect_task_error'
const OWN = 'millrace_task'

/** Java's word for a plugin, and ours. A task's class is its connector's. */
const PLUGINS = [
  ['connector', 'connector'],
  ['task', 'connector'],
  ['key_converter', 'key'],
  ['value_converter', 'value'],
  ['header_converter', 'header'],
] as const

const plugins = PLUGINS.flatMap(([word, role]) =>
  (['class', 'version'] as const).map((what): TaskFamily => {
    const label = `${word}_${what}`
    return text(`${TASK}_${label}`, label, `The ${label.replaceAll('_', ' ')}.`, (task) => task.plugins?.[role][what])
  }),
)

// These only grow, but the JMX exporter declares them as gauges.
const errors: TaskFamily[] = [
  gauge(`${ERROR}_total_record_failures`, 'Refusals of a record.', ({ stats }) => stats.refused),
  gauge(`${ERROR}_total_record_errors`, 'Refusals of a record.', ({ stats }) => stats.refused),
  gauge(
    `${ERROR}_total_records_skipped`,
    'Refusals that errors.tolerance passed over.',
    ({ stats }) => stats.tolerated,
  ),
  gauge(`${ERROR}_total_retries`, 'Operations tried again.', ({ stats }) => stats.retries),
  gauge(`${ERROR}_total_errors_logged`, 'Refusals logged under errors.log.enable.', ({ stats }) => stats.errorsLogged),
  gauge(`${ERROR}_deadletterqueue_produce_requests`, 'Dead letters sent.', ({ stats }) => stats.deadLetters),
  gauge(`${ERROR}_deadletterqueue_produce_failures`, 'Dead letters not stored.', (t) => t.stats.deadLetterFailures),
  gauge(`${ERROR}_last_error_timestamp`, 'The last refusal, in epoch milliseconds.', ({ stats }) => stats.lastErrorAt),
]

const common: TaskFamily[] = [
  gauge(`${TASK}_running_ratio`, 'The part of its time spent RUNNING.', ({ stats }) => stats.shareOf('RUNNING')),
  gauge(`${TASK}_pause_ratio`, 'The part of its time spent PAUSED.', ({ stats }) => stats.shareOf('PAUSED')),
  ...averageAndMax<TaskSnapshot>(`${TASK}_offset_commit_*_time_ms`, 'Time to commit', ({ stats }) => stats.commitMs),
  ...plugins,
  ...errors,
  gauge(`${OWN}_stalled_seconds`, 'How long the task has not been getting through.', ({ stalledSince }) =>
    stalledSince === undefined ? 0 : Math.max(0, Date.now() - stalledSince) / 1000,
  ),
  counter(`${OWN}_restarts_total`, 'Restarts of the task on this worker.', ({ stats }) => stats.restarts),
  counter(`${OWN}_records_filtered_total`, 'Records that a transform dropped.', ({ stats }) => stats.filtered),
]

const source: TaskFamily[] = [
  ...totalAndRate(`${SOURCE}_source_record_poll`, 'Records that the source handed over', 'read'),
  ...totalAndRate(`${SOURCE}_source_record_write`, 'Records stored in Kafka', 'delivered'),
  gauge(`${SOURCE}_source_record_active_count`, 'Records on their way to Kafka.', ({ stats }) => stats.active),
]

function lagOf({ stats }: TaskSnapshot): PartitionLag[] {
  return stats.lag?.() ?? []
}

export function perPartition(name: string): TaskFamily[] {
  return each(lagOf, ({ topic, partition }) => ({ topic, partition }), [
    gauge(name, 'Offsets from the first record that is not settled to the end of the partition.', ({ lag }) => lag),
  ])
}

const sink: TaskFamily[] = [
  ...totalAndRate(`${SINK}_sink_record_read`, 'Records read from Kafka', 'read'),
  ...totalAndRate(`${SINK}_sink_record_send`, 'Records stored in the target', 'delivered'),
  gauge(`${SINK}_sink_record_active_count`, 'Records read and not yet settled.', ({ stats }) => stats.active),
  gauge(`${SINK}_partition_count`, 'Partitions that the task reads.', (task) => lagOf(task).length),
  ...averageAndMax<TaskSnapshot>(`${SINK}_put_batch_*_time_ms`, 'Time to write', (t) => t.stats.callSeconds, 1000),
  ...averageAndMax<TaskSnapshot>(`${TASK}_batch_size_*`, 'Entries in a write', ({ stats }) => stats.batchSize),
  counter(`${SINK}_offset_commit_completion_total`, 'Commits that were stored.', ({ stats }) => stats.commitMs.count),
  counter(`${SINK}_offset_commit_skip_total`, 'Commits that a rebalance overtook.', (t) => t.stats.commitsSkipped),
  ...perPartition(`${OWN}_lag_records`),
  counter(`${OWN}_records_ignored_total`, 'Records that the sink mapped to nothing.', ({ stats }) => stats.ignored),
  counter(
    `${OWN}_possible_repeats_total`,
    'Entries written again after a write of unknown outcome.',
    ({ stats }) => stats.possibleRepeats,
  ),
  histogram(`${OWN}_record_age_seconds`, "Time from a record's timestamp to its delivery.", (t) => t.stats.ageSeconds),
  histogram(`${OWN}_target_call_seconds`, 'Time that a write to the target took.', ({ stats }) => stats.callSeconds),
  ...each<TaskSnapshot, [string, number]>(
    ({ stats }) => Object.entries(stats.calls),
    ([outcome]) => ({ outcome }),
    [counter(`${OWN}_target_calls_total`, 'Writes to the target, by outcome.', ([, count]) => count)],
  ),
]

function perTask(families: readonly TaskFamily[], only?: TaskSnapshot['type']): WorkerFamily[] {
  return each<WorkerSnapshot, TaskSnapshot>(
    ({ tasks }) => (only ? tasks.filter(({ type }) => type === only) : tasks),
    ({ connector, task }) => ({ connector, task }),
    families,
  )
}

export const taskFamilies: readonly WorkerFamily[] = [
  ...perTask(common),
  ...perTask(source, 'source'),
  ...perTask(sink, 'sink'),
]

/** The counters that the connectors on this worker have declared. */
export function declaredFamilies({ tasks }: WorkerSnapshot): WorkerFamily[] {
  const declared = new Map(tasks.flatMap(({ stats }) => [...stats.counters]))
  return perTask(
    [...declared].map(([name, { help }]) =>
      counter(`millrace_${name}_total`, help, ({ stats }) => stats.counters.get(name)?.value),
    ),
  )
}
