import type { Problem } from '../../api/index.ts'
import {
  type ClientPlan,
  type Connection,
  type ConsumerPlan,
  type ProducerPlan,
  planClient,
} from '../../config/clients/index.ts'
import type { Config } from '../../config/settings.ts'

export interface ClientPlans {
  readonly consumer: ClientPlan<ConsumerPlan>
  readonly producer: ClientPlan<ProducerPlan>
  readonly admin: ClientPlan<Connection>
}

export async function planClients(worker: Config, connector?: Config): Promise<ClientPlans> {
  return {
    consumer: await planClient('consumer', worker, connector),
    producer: await planClient('producer', worker, connector),
    admin: await planClient('admin', worker, connector),
  }
}

export function eachClient({ consumer, producer, admin }: ClientPlans): ClientPlan<Connection>[] {
  return [consumer, producer, admin]
}

/** The clients that a connector's tasks open. */
export function usedClients(
  { consumer, producer, admin }: ClientPlans,
  isSink: boolean,
  config: Config,
): ClientPlan<Connection>[] {
  if (isSink) return config['errors.deadletterqueue.topic.name']?.trim() ? [consumer, producer, admin] : [consumer]
  return Object.keys(config).some((key) => key.startsWith('topic.creation.')) ? [producer, admin] : [producer]
}

/** Leaves out credentials that only an unused client lacks, and the warnings that the worker logged at its start. */
export function clientProblems(
  clients: ClientPlans,
  used: readonly ClientPlan<Connection>[],
  config: Config,
): Problem[] {
  return eachClient(clients)
    .flatMap((client) => client.problems.filter((problem) => problem !== client.missing || used.includes(client)))
    .filter(({ key, warning }) => !warning || Object.hasOwn(config, key))
}

export function consumerGroup(connector: string, { consumer }: ClientPlans): string {
  return consumer.options.group ?? `connect-${connector}`
}
