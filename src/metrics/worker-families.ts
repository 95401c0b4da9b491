import { type WorkerFamily, counter, each, gauge, text } from './family.ts'
import type { ConnectorSnapshot, TaskState, WorkerSnapshot } from './snapshot.ts'
import { averageAndMax } from './windowed.ts'

const WORKER = 'kafka_connect_worker'
const REBALANCE = `${WORKER}_rebalance`
const CONNECTOR = 'kafka_connect_connector'

/** No task is ever DESTROYED, but dashboards add that count to the others. */
const COUNTED_STATES = ['RUNNING', 'PAUSED', 'FAILED', 'UNASSIGNED', 'RESTARTING', 'DESTROYED']

function allTasks({ tasks, unassigned }: WorkerSnapshot): TaskState[] {
  return [...tasks, ...unassigned]
}

function statesByConnector(worker: WorkerSnapshot): Map<string, string[]> {
  const states = new Map(worker.connectors.map(({ name }): [string, string[]] => [name, []]))
  for (const { connector, state } of allTasks(worker)) {
    if (!states.has(connector)) states.set(connector, [])
    states.get(connector)!.push(state)
  }
  return states
}

const startups = (['connector', 'task'] as const).flatMap((kind): WorkerFamily[] => [
  counter(
    `${WORKER}_${kind}_startup_attempts_total`,
    `Starts of a ${kind} on this worker.`,
    ({ starts }) => starts[kind].succeeded + starts[kind].failed,
  ),
  counter(`${WORKER}_${kind}_startup_success_total`, 'Starts that succeeded.', ({ starts }) => starts[kind].succeeded),
  counter(`${WORKER}_${kind}_startup_failure_total`, 'Starts that failed.', ({ starts }) => starts[kind].failed),
])

const rebalances: WorkerFamily[] = [
  gauge(`${REBALANCE}_rebalancing`, '1 while the worker is joining its group.', (worker) => Number(worker.rebalancing)),
  gauge(`${REBALANCE}_epoch`, "The group's generation.", ({ group }) => group?.generation ?? -1),
  counter(`${REBALANCE}_completed_rebalances_total`, 'Completed rebalances.', ({ rebalanceMs }) => rebalanceMs.count),
  ...averageAndMax<WorkerSnapshot>(`${REBALANCE}_rebalance_*_time_ms`, 'Time to rebalance', (w) => w.rebalanceMs),
  gauge(`${REBALANCE}_time_since_last_rebalance_ms`, 'Time since the last rebalance.', ({ lastRebalanceAt }) =>
    lastRebalanceAt > 0 ? Date.now() - lastRebalanceAt : undefined,
  ),
  text(`${REBALANCE}_leader_name`, 'leader_name', "The group's leader.", ({ group }) => group?.leader),
]

const assignments = each<WorkerSnapshot, WorkerSnapshot>(
  (worker) => [worker],
  ({ clientId }) => ({ clientid: clientId }),
  [
    gauge('kafka_connect_coordinator_assigned_connectors', 'Connectors on this worker.', (w) => w.connectors.length),
    gauge('kafka_connect_coordinator_assigned_tasks', 'Tasks on this worker.', ({ tasks }) => tasks.length),
  ],
)

const connectors = each<WorkerSnapshot, ConnectorSnapshot>(
  (worker) => worker.connectors,
  ({ name }) => ({ connector: name }),
  [
    text(`${CONNECTOR}_status`, 'status', "The connector's state.", ({ state }) => state.toLowerCase()),
    ...(['class', 'type', 'version'] as const).map((what) =>
      text<ConnectorSnapshot>(`${CONNECTOR}_connector_${what}`, `connector_${what}`, `Its ${what}.`, (it) => it[what]),
    ),
  ],
)

const taskCounts = each<WorkerSnapshot, [string, string[]]>(statesByConnector, ([connector]) => ({ connector }), [
  gauge(`${WORKER}_connector_total_task_count`, "The connector's tasks on this worker.", ([, all]) => all.length),
  ...COUNTED_STATES.map((state) =>
    gauge<[string, string[]]>(
      `${WORKER}_connector_${state.toLowerCase()}_task_count`,
      `Those that are ${state}.`,
      ([, all]) => all.filter((one) => one === state).length,
    ),
  ),
])

const taskStates = each<WorkerSnapshot, TaskState>(allTasks, ({ connector, task }) => ({ connector, task }), [
  text(`${CONNECTOR}_task_status`, 'status', "The task's state.", ({ state }) => state.toLowerCase()),
])

export const workerFamilies: readonly WorkerFamily[] = [
  text('millrace_build_info', 'version', 'The version of Millrace.', ({ version }) => version),
  gauge(
    'millrace_worker_connected',
    '1 while the worker is in its group and Kafka answers its heartbeats.',
    ({ connected }) => Number(connected),
  ),
  gauge(
    'millrace_worker_connector_file_problems',
    'Files in connectors.path that cannot be read or applied.',
    ({ fileProblems }) => fileProblems,
  ),
  gauge(`${WORKER}_connector_count`, 'Connectors on this worker.', (worker) => worker.connectors.length),
  gauge(`${WORKER}_task_count`, 'Tasks on this worker.', ({ tasks }) => tasks.length),
  ...startups,
  ...rebalances,
  ...assignments,
  ...connectors,
  ...taskCounts,
  ...taskStates,
]
