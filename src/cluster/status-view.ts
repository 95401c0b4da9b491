import { VERSION } from '../version.ts'
import type { Config } from '../config/settings.ts'
import type { Registry } from '../plugins/registry.ts'
import { connectorType, mentions } from '../runtime/plan/outline.ts'
import type { RecordMark } from '../runtime/refusal.ts'
import type { TaskReport } from '../runtime/supervisor.ts'
import type { StoredConnector } from './config-state.ts'
import type { View } from './membership.ts'
import { taskIds, taskKey } from './placement.ts'
import type { Status } from './status-log.ts'

interface State {
  readonly state: string
  readonly worker_id: string
  readonly trace?: string
  readonly version: string | null
  /** The record that has failed a task. Not part of Connect's answers. */
  readonly record?: RecordMark
}

export interface ConnectorStatus {
  readonly name: string
  readonly connector: State
  readonly tasks: readonly (State & { readonly id: number })[]
  readonly type: string
}

interface StatusSources {
  readonly view: View | undefined
  readonly records: ReadonlyMap<string, readonly Status[]>
  /** The tasks on this worker, which need no trip through Kafka to be seen. */
  readonly local?: ReadonlyMap<string, { readonly report: TaskReport }>
  /** Set while this worker cannot hear from the others. */
  readonly cutOff?: boolean
  readonly registry: Registry
  readonly workerId: string
}

export function versionOf(config: Config, registry: Registry): string | null {
  const plugin = registry.find('connector', config['connector.class'] ?? '')
  return plugin ? (plugin.version ?? VERSION) : null
}

/** A connector's state is its target. A task's is what its present owner says, so a dead worker's word never counts. */
export function statusOf(stored: StoredConnector, sources: StatusSources): ConnectorStatus {
  const { name, config, target } = stored
  const { view, registry } = sources
  const worker_id = view?.seats[taskKey({ connector: name, task: 0 })]?.worker ?? view?.leader ?? sources.workerId
  const version = versionOf(config, registry)
  return {
    name,
    connector: { state: target === 'STARTED' ? 'RUNNING' : target, worker_id, version },
    tasks: taskIds(stored).map((id) => ({
      id: id.task,
      worker_id,
      version,
      ...taskState(taskKey(id), stored, sources),
    })),
    type: connectorType(config, registry),
  }
}

function taskState(
  key: string,
  stored: StoredConnector,
  { view, records, local, cutOff, registry }: StatusSources,
): Partial<State> & { state: string } {
  if (!view)
    return { state: 'UNASSIGNED', trace: 'This worker is not in the group, so it cannot tell where the task is' }
  const { member, worker, why } = view.seats[key] ?? {}
  if (member === undefined) {
    const missing = mentions(stored.config).filter(({ slot, name }) => !registry.find(slot, name))
    const reasons = why ? [why, ...missing.map(({ slot, name }) => registry.whyMissing(slot, name))] : []
    return { state: 'UNASSIGNED', trace: reasons.join('\n') || undefined }
  }
  const own = member === view.memberId ? local?.get(key)?.report : undefined
  const status = own ?? records.get(key)?.find((record) => record.member === member)
  if (status?.revision === undefined) return { state: 'UNASSIGNED', worker_id: worker }
  if (status.revision < stored.revision) return { state: 'RESTARTING', worker_id: worker }
  const doubt = cutOff ? 'This worker is cut off from its group, so this may be out of date' : undefined
  return {
    state: status.state,
    worker_id: worker,
    trace: status.trace ?? doubt,
    record: status.record,
    ...('version' in status && { version: status.version }),
  }
}
