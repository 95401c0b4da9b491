import type { WorkerSnapshot } from '../metrics/metrics.ts'
import { connectorType } from '../runtime/plan/outline.ts'
import type { Cluster } from './cluster.ts'

/** What the metrics show of this worker. */
export function snapshotOf({ reconciler, membership, options }: Cluster): WorkerSnapshot {
  return {
    rebalancing: membership.rebalancing,
    rebalanceMs: membership.rebalanceMs,
    tasks: [...reconciler.tasks.values()].map(({ id, goal, report, stalledSince, stats }) => ({
      ...id,
      type: connectorType(goal.config, options.planner.registry),
      state: report.state,
      stalledSince,
      stats,
    })),
  }
}
