import type { ConnectorSnapshot, PluginInfo, TaskSnapshot, WorkerSnapshot } from '../metrics/snapshot.ts'
import type { Registry } from '../plugins/registry.ts'
import { connectorType } from '../runtime/plan/outline.ts'
import type { Configured } from '../runtime/plan/plan.ts'
import type { Supervisor } from '../runtime/supervisor.ts'
import { VERSION } from '../version.ts'
import type { Cluster } from './cluster.ts'
import type { StoredConnector } from './config-state.ts'
import { taskIds, taskKey } from './placement.ts'
import { versionOf } from './status-view.ts'

type Starts = WorkerSnapshot['starts']

/** Gives the function that says what the metrics show of this worker now. */
export function snapshotsOf(cluster: Cluster): () => WorkerSnapshot {
  const { reconciler, membership, options } = cluster
  const { registry } = options.planner
  const ofEnded: Starts = { task: { succeeded: 0, failed: 0 }, connector: { succeeded: 0, failed: 0 } }
  reconciler.on('ended', (task) => addStarts(ofEnded, task))
  return () => {
    const { view } = membership
    const tasks = [...reconciler.tasks.values()]
    const stored = [...cluster.configs.state.connectors.values()]
    const ownerOf = (key: string): string | undefined => view?.seats[key]?.member
    // As in its status, a connector is where its first task is. The leader speaks for whatever is nowhere.
    const isHere = ({ name }: StoredConnector): boolean => {
      const owner = ownerOf(taskKey({ connector: name, task: 0 }))
      return owner === undefined ? view?.isLeader === true : owner === view?.memberId
    }
    return {
      version: VERSION,
      clientId: options.client.clientId,
      group: view && { leader: view.leader, generation: view.generation },
      connected: view !== undefined && membership.lease.held,
      rebalancing: membership.rebalancing,
      rebalanceMs: membership.rebalanceMs,
      lastRebalanceAt: membership.lastRebalanceAt,
      fileProblems: cluster.fileProblems,
      starts: tasks.reduce(addStarts, structuredClone(ofEnded)),
      connectors: stored.filter(isHere).map((connector) => describeConnector(connector, registry)),
      tasks: tasks.map((task) => describeTask(task, registry)),
      unassigned: (view?.isLeader ? stored.flatMap(taskIds) : [])
        .filter((id) => ownerOf(taskKey(id)) === undefined && !reconciler.tasks.has(taskKey(id)))
        .map((id) => ({ ...id, state: 'UNASSIGNED' })),
    }
  }
}

/** No connector object runs, so a start of its first task counts as the connector's. */
function addStarts(starts: Starts, { id, stats }: Supervisor): Starts {
  for (const count of id.task === 0 ? [starts.task, starts.connector] : [starts.task]) {
    count.succeeded += stats.starts
    count.failed += stats.startFailures
  }
  return starts
}

function describeConnector({ name, config, target }: StoredConnector, registry: Registry): ConnectorSnapshot {
  const written = config['connector.class'] ?? ''
  return {
    name,
    class: registry.find('connector', written)?.name ?? written,
    version: versionOf(config, registry) ?? 'unknown',
    type: connectorType(config, registry),
    state: target === 'STARTED' ? 'RUNNING' : target,
  }
}

function describeTask({ id, goal, report, stalledSince, stats, plan }: Supervisor, registry: Registry): TaskSnapshot {
  return {
    ...id,
    type: connectorType(goal.config, registry),
    state: report.state,
    stalledSince,
    stats,
    plugins: plan && {
      connector: infoOf(plan.connector),
      key: infoOf(plan.converters.key),
      value: infoOf(plan.converters.value),
      header: infoOf(plan.converters.header),
    },
  }
}

function infoOf({ plugin }: Configured<{ name: string; version?: string }>): PluginInfo {
  return { class: plugin.name, version: plugin.version ?? VERSION }
}
