import { RetriableError } from '../api/index.ts'
import type { WorkerSettings } from '../config/worker-settings.ts'
import { type ClientOptions, type FencedWriter, createFencedWriter, createProducer } from '../kafka/index.ts'
import { finishesWithin } from '../runtime/waiting.ts'
import { topicOf } from './internal-topics.ts'

const WRITE_LIMIT_MS = 5000

/** The client that writes the config topic. Its transactional id is the one that Java's leader uses. */
export function openAppender(client: ClientOptions, settings: WorkerSettings): FencedWriter {
  const topic = topicOf(settings, 'config')
  if (settings['config.storage.fencing'] === 'none') return createUnfencedWriter(client, topic)
  const transactionalId = `connect-cluster-${settings['group.id']}`
  return createFencedWriter({ ...client, topic, transactionalId, transactionTimeoutMs: WRITE_LIMIT_MS })
}

/** For `config.storage.fencing=none`: appends once, with no transaction, so the last writer wins. */
function createUnfencedWriter(client: ClientOptions, topic: string): FencedWriter {
  let producer = createProducer(client)
  return {
    claim: () => Promise.resolve(),
    probe: () => Promise.resolve(),
    async write(records) {
      const sent = Promise.all(records.map((record) => producer.send({ ...record, topic, partition: 0 })))
      if (await finishesWithin(sent, WRITE_LIMIT_MS)) return 'committed'
      // Left alone, the producer would store the change long after its request had failed.
      await producer.close()
      producer = createProducer(client)
      throw new RetriableError('Kafka did not acknowledge the write')
    },
    close: () => producer.close(),
  }
}
