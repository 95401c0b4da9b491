import { errorMessage } from '../api/index.ts'
import type { Activity } from '../cluster/activity.ts'
import type { Cluster } from '../cluster/cluster.ts'
import type { StoredConnector } from '../cluster/config-state.ts'
import { taskIds, taskKey } from '../cluster/placement.ts'
import type { ConnectorStatus } from '../cluster/status-view.ts'
import { type Extent, partitionKey } from '../kafka/index.ts'
import type { SinkPlan } from '../runtime/plan/plan.ts'
import type { Progress, ProgressSummary } from './answers.ts'
import { Workbench } from './workbench.ts'

/** In an overview, how many sinks without a running task have their lag looked up in Kafka. */
const MOST_LOOKUPS = 10

interface Reading extends Extent {
  readonly committed: number | null
  /** Where a task would start now. */
  readonly next: number
}

/** Where a sink's consumer group stands in each partition, with or without a commit. */
export async function readings(bench: Workbench<SinkPlan>, browser = bench.browser()): Promise<Reading[]> {
  const { group, offsetReset } = bench.plan.consumer
  // Commits first, so that none can lie beyond the ends.
  const commits = new Map((await bench.groupAdmin().groupOffsets(group)).map((at) => [partitionKey(at), at.offset]))
  return (await browser.extents()).map((extent) => {
    const committed = commits.get(partitionKey(extent)) ?? null
    const inRange = committed !== null && committed >= extent.start
    return { ...extent, committed, next: inRange ? committed : offsetReset === 'latest' ? extent.end : extent.start }
  })
}

export async function progressOf(
  cluster: Cluster,
  stored: StoredConnector,
  status: ConnectorStatus,
): Promise<Progress> {
  const [activity, lookup] = await Promise.all([cluster.activity.of(keysOf(stored)), lookUp(cluster, stored, status)])
  const summary = summarise(stored, status, activity)
  return {
    ...summary,
    lag: lookup.lag,
    waiting_on: [...summary.waiting_on, ...(lookup.problem ? [`Lag cannot be read: ${lookup.problem}`] : [])],
    partitions: lookup.partitions,
    stopped_at: status.tasks.flatMap(({ id: task, record }) =>
      record ? [{ task, topic: record.topic, partition: record.partition, offset: record.offset }] : [],
    ),
  }
}

/** Takes lag from the tasks' owners, which costs the same for one connector as for a thousand. */
export async function overview(
  cluster: Cluster,
  all: readonly { stored: StoredConnector; status: ConnectorStatus }[],
): Promise<Record<string, ProgressSummary>> {
  const activity = await cluster.activity.of(all.flatMap(({ stored }) => keysOf(stored)))
  const failing = all.filter(
    ({ status }) => status.type === 'sink' && status.tasks.some(({ state }) => state === 'FAILED'),
  )
  const lookups = failing
    .slice(0, MOST_LOOKUPS)
    .map(async ({ stored, status }) => [stored.name, (await lookUp(cluster, stored, status)).lag] as const)
  const lags = new Map(await Promise.all(lookups))
  return Object.fromEntries(
    all.map(({ stored, status }) => {
      const summary = summarise(stored, status, activity)
      return [stored.name, { ...summary, lag: lags.get(stored.name) ?? summary.lag }]
    }),
  )
}

function keysOf(stored: StoredConnector): string[] {
  return taskIds(stored).map(taskKey)
}

async function lookUp(
  cluster: Cluster,
  stored: StoredConnector,
  { type }: ConnectorStatus,
): Promise<Pick<Progress, 'lag' | 'partitions'> & { problem?: string }> {
  const plan = type === 'sink' ? (await cluster.options.planner.check(stored.config)).plan : undefined
  if (plan?.type !== 'sink') return { lag: null, partitions: [] }
  try {
    const partitions = (await Workbench.use(plan, cluster.options, (bench) => readings(bench))).map(
      ({ topic, partition, committed, end, next }) => ({
        topic,
        partition,
        committed,
        end,
        lag: Math.max(0, end - next),
      }),
    )
    return { partitions, lag: partitions.reduce((sum, { lag }) => sum + lag, 0) }
  } catch (error) {
    return { lag: null, partitions: [], problem: errorMessage(error) }
  }
}

function summarise(
  stored: StoredConnector,
  status: ConnectorStatus,
  activity: ReadonlyMap<string, Activity>,
): ProgressSummary {
  const tasks = keysOf(stored).map((key) => activity.get(key) ?? [0, null, null])
  const known = tasks.length > 0 && tasks.every(([, , lag]) => lag !== null)
  return {
    lag: known ? tasks.reduce((sum, [, , lag]) => sum + lag!, 0) : null,
    rate: tasks.reduce((sum, [rate]) => sum + rate!, 0),
    last_delivery: Math.max(0, ...tasks.map(([, at]) => at ?? 0)) || null,
    waiting_on: obstacles(stored, status),
  }
}

function obstacles({ target }: StoredConnector, { tasks }: ConnectorStatus): string[] {
  if (target !== 'STARTED') return [`The connector is ${target.toLowerCase()}`]
  return tasks
    .filter(({ state, trace }) => state !== 'RUNNING' || trace)
    .map(
      ({ id, state, trace }) =>
        `Task ${id} is ${state === 'RUNNING' ? 'stalled' : state.toLowerCase()}${trace ? `: ${trace.split('\n    at ')[0]}` : ''}`,
    )
}
