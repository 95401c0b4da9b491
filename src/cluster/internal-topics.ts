import { ConfigError } from '../api/index.ts'
import type { WorkerSettings } from '../config/worker-settings.ts'
import type { Admin, TopicSpec } from '../kafka/index.ts'

export type Store = 'config' | 'offset' | 'status'
export const STORES: readonly Store[] = ['config', 'offset', 'status']

const SUFFIXES = { config: 'configs', offset: 'offsets', status: 'status' }

export function topicOf(settings: WorkerSettings, store: Store): string {
  return settings[`${store}.storage.topic`] ?? `${settings['group.id']}-${SUFFIXES[store]}`
}

function specOf(settings: WorkerSettings, store: Store, name: string): TopicSpec {
  const own = settings['<store>.storage.<setting>'].filter(
    ({ params }) => params.store === store && params.setting !== 'partitions',
  )
  return {
    name,
    partitions: store === 'config' ? 1 : settings[`${store}.storage.partitions`],
    replicationFactor: settings[`${store}.storage.replication.factor`],
    config: {
      // Kafka compacts only closed segments, and a starting worker reads all the rest.
      'segment.bytes': String(16 << 20),
      ...Object.fromEntries(own.map(({ params, value }) => [params.setting!, value])),
      'cleanup.policy': 'compact',
    },
  }
}

/** False if the topic is missing. Throws a ConfigError if it would lose or disorder what is stored in it. */
export async function inspectTopic(admin: Admin, store: Store, name: string): Promise<boolean> {
  const partitions = await admin.partitionCount(name)
  if (partitions === undefined) return false
  if (store === 'config' && partitions !== 1) {
    throw new ConfigError(
      `The config topic ${name} has ${partitions} partitions, but changes stay in order only with one. ` +
        'Set config.storage.topic to a new topic, or to one with a single partition',
    )
  }
  const policy = (await admin.topicConfig(name))?.['cleanup.policy'] ?? 'compact'
  if (policy.trim() !== 'compact') {
    throw new ConfigError(
      `The ${store} topic ${name} has cleanup.policy=${policy}, so Kafka would delete what is stored there. Run: ` +
        `kafka-configs.sh --alter --entity-type topics --entity-name ${name} --add-config cleanup.policy=compact`,
    )
  }
  return true
}

export async function ensureTopic(
  admin: Admin,
  settings: WorkerSettings,
  store: Store,
  name = topicOf(settings, store),
): Promise<void> {
  if (await inspectTopic(admin, store, name)) return
  if (!settings['internal.topics.automatic.creation.enable']) throw missingTopic(store, name)
  if (!(await admin.createTopic(specOf(settings, store, name)))) await inspectTopic(admin, store, name)
}

export function missingTopic(store: Store, name: string): ConfigError {
  return new ConfigError(
    `The ${store} topic ${name} does not exist, and internal.topics.automatic.creation.enable is false. ` +
      'Create it with cleanup.policy=compact',
  )
}
