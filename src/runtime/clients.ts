import type { ClientOptions } from '../kafka/index.ts'
import type { Plan } from './plan/plan.ts'
import type { TaskScope } from './task.ts'

const ROLES = { consumer: 'consumer', producer: 'producer', 'dlq-producer': 'producer', adminclient: 'admin' } as const

/** The options that tie a Kafka client to its task. Client ids are Java's, so that quotas still apply. */
export function taskClient(kind: keyof typeof ROLES, scope: TaskScope, plan: Plan): Omit<ClientOptions, 'brokers'> {
  const { id, log, stalls } = scope
  const clientId = `connector-${kind}-${id.connector}-${id.task}`
  const stats = scope.stats.client(ROLES[kind], clientId)
  return {
    clientId,
    log,
    onStall: (reason) => stalls.set(kind, reason && plan.clientHint ? `${reason}. ${plan.clientHint}` : reason),
    meter: {
      incoming: (bytes) => void (stats.incomingBytes += bytes),
      outgoing: (bytes) => void (stats.outgoingBytes += bytes),
      connections: (change) => void (stats.connections += change),
    },
  }
}
