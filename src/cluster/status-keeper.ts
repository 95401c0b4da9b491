import type { Registry } from '../plugins/registry.ts'
import type { Supervisor } from '../runtime/supervisor.ts'
import type { ConfigState } from './config-state.ts'
import type { Membership } from './membership.ts'
import { parseTaskKey, taskKey } from './placement.ts'
import type { Status, StatusLog } from './status-log.ts'
import { statusOf, versionOf } from './status-view.ts'

/** Keeps the status topic true: each worker for the tasks that it owns, and the leader for the rest. */
export class StatusKeeper {
  constructor(
    private readonly workerId: string,
    private readonly statuses: StatusLog,
    private readonly state: ConfigState,
    private readonly membership: Membership,
    private readonly registry: Registry,
  ) {}

  report(task: Supervisor): void {
    if (task.stopping) return
    const { state, trace = null, revision, record } = task.report
    const version = versionOf(task.goal.config, this.registry)
    this.statuses.putTask(taskKey(task.id), { ...this.status(state, trace, version, revision), record })
  }

  /** Says it again if a late record from an earlier owner or the leader came last, since compaction keeps only that. */
  defend(task: Supervisor): void {
    const latest = this.statuses.tasks.get(taskKey(task.id))?.[0]
    const { view, lease } = this.membership
    if (latest?.member !== view?.memberId && lease.held) this.report(task)
  }

  reportEnd(task: Supervisor): void {
    const key = taskKey(task.id)
    // A worker that the group has dropped no longer speaks for the task.
    if (!this.membership.view) return
    this.statuses.putTask(key, this.exists(key) ? this.status('UNASSIGNED', null, null, task.goal.revision) : null)
  }

  /** The leader's share: connectors' states, tasks with no owner, and what is left of things that are gone. */
  tidy(): void {
    const { statuses, state, registry, workerId } = this
    const { view } = this.membership
    if (!view?.isLeader) return
    for (const stored of state.connectors.values()) {
      const { connector } = statusOf({ ...stored, tasks: 0 }, { view, records: statuses.tasks, registry, workerId })
      const known = statuses.connectors.get(stored.name)
      if (known?.state === connector.state && known.worker_id === connector.worker_id) continue
      statuses.putConnector(stored.name, {
        ...this.status(connector.state, null, connector.version),
        worker_id: connector.worker_id,
      })
    }
    for (const name of statuses.connectors.keys()) if (!state.connectors.has(name)) statuses.putConnector(name, null)
    for (const name of statuses.topics.keys()) if (!state.connectors.has(name)) statuses.forgetTopics(name)
    for (const [key, [latest]] of statuses.tasks) {
      const { member, why } = view.seats[key] ?? {}
      if (!this.exists(key)) statuses.putTask(key, null)
      else if (!member && why && latest?.state !== 'UNASSIGNED')
        statuses.putTask(key, this.status('UNASSIGNED', why, null))
    }
  }

  private exists(key: string): boolean {
    const { connector, task } = parseTaskKey(key)
    return task < (this.state.connectors.get(connector)?.tasks ?? 0)
  }

  private status(state: string, trace: string | null, version: string | null, revision?: number): Status {
    return {
      state,
      trace,
      worker_id: this.workerId,
      generation: this.membership.view?.generation ?? -1,
      version,
      member: this.membership.view?.memberId,
      revision,
    }
  }
}
