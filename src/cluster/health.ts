import { errorMessage } from '../api/index.ts'
import type { Cluster } from './cluster.ts'

export interface Health {
  readonly status: 'healthy' | 'starting' | 'unhealthy'
  readonly message: string
}

/** Stays healthy while Kafka is away, since the worker can still say what it knows. */
export function readiness({ membership: { view }, configs }: Cluster): Health {
  if (!view) return { status: 'starting', message: 'The worker has not joined its group yet.' }
  if (configs.state.offset < view.configOffset)
    return { status: 'starting', message: 'The worker is behind on its config topic.' }
  return { status: 'healthy', message: 'Worker has completed startup and is ready to handle requests.' }
}

export async function health(cluster: Cluster): Promise<Health> {
  try {
    if (cluster.membership.view) await cluster.configs.log.catchUp()
    return readiness(cluster)
  } catch (error) {
    return { status: 'unhealthy', message: `The worker cannot read its config topic. ${errorMessage(error)}` }
  }
}
