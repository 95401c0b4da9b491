import { type Family, type WorkerFamily, counter, each, gauge } from './family.ts'
import type { TaskSnapshot, WorkerSnapshot } from './snapshot.ts'
import { perPartition } from './task-families.ts'
import type { ClientRole } from './task-stats.ts'

const STEMS = { consumer: 'kafka_consumer', producer: 'kafka_producer', admin: 'kafka_admin_client' }

function perClient(role: ClientRole, families: readonly Family<TaskSnapshot>[]): WorkerFamily[] {
  return each<WorkerSnapshot, TaskSnapshot>(
    ({ tasks }) => tasks.filter(({ stats }) => stats.clients[role]),
    ({ stats }) => ({ clientid: stats.clients[role]!.id }),
    [
      gauge(`${STEMS[role]}_connection_count`, 'Open connections.', ({ stats }) => stats.clients[role]!.connections),
      ...families,
    ],
  )
}

/** Tasks' Kafka clients, under the names that Java's clients have. */
export const clientFamilies: readonly WorkerFamily[] = [
  ...perClient('consumer', [
    counter(
      'kafka_consumer_incoming_byte_total',
      'Bytes of records fetched.',
      ({ stats }) => stats.clients.consumer!.incomingBytes,
    ),
    ...perPartition('kafka_consumer_fetch_manager_records_lag'),
  ]),
  ...perClient('producer', [
    counter(
      'kafka_producer_outgoing_byte_total',
      'Bytes of records sent.',
      ({ stats }) => stats.clients.producer!.outgoingBytes,
    ),
  ]),
  ...perClient('admin', []),
]
