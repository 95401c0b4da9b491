import type { FastifyRequest } from 'fastify'
import type { StoredConnector } from '../cluster/config-state.ts'
import { taskIds } from '../cluster/placement.ts'
import type { ConnectorStatus } from '../cluster/status-view.ts'
import type { Config } from '../config/settings.ts'
import { masked } from '../runtime/plan/masking.ts'
import { connectorType } from '../runtime/plan/outline.ts'
import { SOURCE_REFUSAL, describePosition } from '../runtime/refusal.ts'
import type { Services } from './services.ts'

/** A config as this caller may see it (promise 7). */
export function shownConfig(config: Config, request: FastifyRequest, services: Services): Config {
  const mask = services.config.settings['rest.mask.secrets'] || request.caller?.readOnly
  return mask ? masked(config, services.registry) : config
}

export function infoOf(
  connector: Pick<StoredConnector, 'name' | 'config' | 'tasks'>,
  request: FastifyRequest,
  services: Services,
): object {
  const { name, config } = connector
  return {
    name,
    config: shownConfig(config, request, services),
    tasks: taskIds(connector),
    type: connectorType(config, services.registry),
  }
}

/** Why a record was refused may quote it, and the read-only role sees no record content. */
export function visibleTo(request: FastifyRequest, status: ConnectorStatus): ConnectorStatus {
  if (!request.caller?.readOnly) return status
  const tasks = status.tasks.map((task) => {
    if (task.record) return { ...task, trace: `Stopped by the record at ${describePosition(task.record)}` }
    return task.trace?.includes(SOURCE_REFUSAL) ? { ...task, trace: 'Stopped by a record that was refused' } : task
  })
  return { ...status, tasks }
}

/** A status in Kafka Connect's shape. */
export function shownStatus(request: FastifyRequest, status: ConnectorStatus): ConnectorStatus {
  return { ...status, tasks: visibleTo(request, status).tasks.map((task) => ({ ...task, record: undefined })) }
}
