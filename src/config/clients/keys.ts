import type { Problem, SettingsDeclaration } from '../../api/index.ts'
import { likelyKey, unknownKey } from '../settings.ts'
import {
  type Role,
  connectionSettings,
  consumerSettings,
  policySettings,
  producerSettings,
  saslSettings,
  tlsSettings,
} from './settings.ts'
import type { View } from './view.ts'

const COMMON = { ...connectionSettings, ...tlsSettings, ...saslSettings }
const HONOURED: Record<Role, SettingsDeclaration> = {
  worker: COMMON,
  admin: COMMON,
  producer: { ...COMMON, ...producerSettings },
  consumer: { ...COMMON, ...consumerSettings },
}

/** Keys that tune the insides of Java's clients. One that ends in a dot stands for all that start with it. */
const TUNING = words(`bootstrap.resolve.timeout.ms client.dns.lookup connections.max.idle.ms default.api.timeout.ms
  enable.metrics.push metadata.cluster.check.enable metadata.recovery. metrics. receive.buffer.bytes send.buffer.bytes
  reconnect.backoff. retries retry.backoff. socket.connection.setup. sasl.kerberos. sasl.login.connect.timeout.ms
  sasl.login.refresh. sasl.login.retry. sasl.oauthbearer.clock.skew.seconds sasl.oauthbearer.scope.claim.name
  sasl.oauthbearer.sub.claim.name ssl.client.auth ssl.keymanager.algorithm ssl.keystore.type ssl.protocol
  ssl.secure.random.implementation ssl.trustmanager.algorithm ssl.truststore.type`)
const TASK_TUNING = words(`auto.commit.interval.ms buffer.memory buffer.memory. check.crcs compression.gzip.level
  compression.lz4.level compression.zstd.level delivery.timeout.ms enable.idempotence max.block.ms
  max.in.flight.requests.per.connection max.poll.records metadata.max.idle.ms partitioner.adaptive.
  partitioner.availability. transaction.timeout.ms`)

interface Unsupported {
  /** Values that ask for what Millrace does anyway. A class is matched without its package. */
  readonly fine?: readonly string[]
  readonly reason: string
  readonly warning?: boolean
}

const NO_JAVA = 'Java classes do not load'
const serializer = { fine: ['ByteArraySerializer', 'ByteArrayDeserializer'], reason: 'use a converter instead' }
const assertion = { reason: 'use client credentials, or a token in a file' }

const UNSUPPORTED = new Map<string, Unsupported>(
  Object.entries({
    'interceptor.classes': { reason: NO_JAVA },
    'key.serializer': serializer,
    'value.serializer': serializer,
    'key.deserializer': serializer,
    'value.deserializer': serializer,
    'partitioner.class': { fine: ['DefaultPartitioner'], reason: "only Java's default partitioner is built in" },
    'partitioner.ignore.keys': { fine: ['false'], reason: "a record's key always picks its partition" },
    'transactional.id': { reason: 'tasks do not write in transactions' },
    'enable.auto.commit': { fine: ['false'], reason: 'an offset is committed only once its record is delivered' },
    'security.providers': { reason: NO_JAVA },
    'ssl.provider': { fine: ['SunJSSE'], reason: NO_JAVA },
    'ssl.engine.factory.class': { fine: ['DefaultSslEngineFactory'], reason: NO_JAVA },
    'sasl.login.class': { reason: NO_JAVA },
    'sasl.client.callback.handler.class': { reason: NO_JAVA },
    'sasl.login.callback.handler.class': {
      fine: ['OAuthBearerLoginCallbackHandler', 'OAuthBearerUnsecuredLoginCallbackHandler'],
      reason: NO_JAVA,
    },
    'sasl.oauthbearer.jwt.retriever.class': {
      fine: ['DefaultJwtRetriever', 'ClientCredentialsJwtRetriever', 'FileJwtRetriever'],
      reason: NO_JAVA,
    },
    'sasl.oauthbearer.assertion.file': assertion,
    'sasl.oauthbearer.assertion.private.key.file': assertion,
    acks: { fine: ['all', '-1'], reason: 'every write waits for all in-sync replicas', warning: true },
    'client.rack': { reason: 'records are read from the leader', warning: true },
    'group.instance.id': { reason: 'tasks are not static members', warning: true },
    'group.protocol': { fine: ['classic'], reason: 'the classic protocol is used', warning: true },
    'partition.assignment.strategy': { reason: 'Millrace picks the assignor', warning: true },
    'metric.reporters': { fine: ['JmxReporter'], reason: 'metrics are served at /metrics', warning: true },
  }),
)

function words(text: string): string[] {
  return text.split(/\s+/)
}

function isListed(list: readonly string[], key: string): boolean {
  return list.some((entry) => (entry.endsWith('.') ? key.startsWith(entry) : key === entry))
}

export function isSecurityKey(key: string): boolean {
  return /^(?:security|ssl|sasl)\./.test(key)
}

/** Whether a top-level worker key is meant for the worker's own Kafka clients. */
export function isConnectionKey(key: string): boolean {
  return isSecurityKey(key) || Object.hasOwn(COMMON, key) || isListed(TUNING, key) || key === 'metric.reporters'
}

/** Whether a top-level worker key is checked by `planClient`. */
export function isClientKey(key: string): boolean {
  return isConnectionKey(key) || Object.hasOwn(policySettings, key)
}

/** Whether a client key, with any prefix, holds a secret. */
export function isSecretClientKey(key: string): boolean {
  return /(?:^|\.)(?:ssl\.\w+\.password|ssl\.keystore\.key|sasl\.jaas\.config|sasl\.[\w.]{1,60}\.(?:secret|passphrase))$/.test(
    key,
  )
}

/** For a producer or consumer key that lacks its prefix, and so has no effect: the key that was meant. */
export function prefixedClientKey(key: string, where: 'worker' | 'connector'): string | undefined {
  const [, written, bare = key] = /^(producer|consumer|admin)\.(?!override\.)(.+)/.exec(key) ?? []
  const isConsumerKey = Object.hasOwn(consumerSettings, key) || key === 'max.poll.records'
  const role = written ?? (isConsumerKey ? 'consumer' : Object.hasOwn(producerSettings, key) && 'producer')
  return role ? `${role}.${where === 'connector' ? 'override.' : ''}${bare}` : undefined
}

/** Refuses or warns of each key that the client would not act on. */
export function unhonouredKeys(role: Role, view: View): Problem[] {
  return Object.entries(view.values).flatMap(([bare, value]): Problem[] => {
    if (Object.hasOwn(HONOURED[role], bare) || isListed(TUNING, bare) || isListed(TASK_TUNING, bare)) return []
    const key = view.keyOf(bare)
    const unsupported = UNSUPPORTED.get(bare)
    if (unsupported) return unsupportedValue(key, value, unsupported)
    const likely = likelyKey(HONOURED[role], bare)
    return [unknownKey(key, likely && key.slice(0, -bare.length) + likely)]
  })
}

function unsupportedValue(key: string, value: string, { fine = [], reason, warning }: Unsupported): Problem[] {
  const asked = value.trim().split('.').at(-1)!.toLowerCase()
  if (asked === '' || fine.some((each) => each.toLowerCase() === asked)) return []
  return [
    warning
      ? { key, message: `${key} has no effect: ${reason}`, warning }
      : { key, message: `${key} is not supported: ${reason}` },
  ]
}
