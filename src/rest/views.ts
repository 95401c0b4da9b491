import type { FastifyRequest } from 'fastify'
import type { StoredConnector } from '../cluster/config-state.ts'
import { taskIds } from '../cluster/placement.ts'
import type { Config } from '../config/settings.ts'
import { masked } from '../runtime/plan/masking.ts'
import { connectorType } from '../runtime/plan/outline.ts'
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
