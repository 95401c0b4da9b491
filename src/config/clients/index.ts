import type { Problem } from '../../api/index.ts'
import type { ClientOptions, ConsumerOptions, ProducerOptions } from '../../kafka/types.ts'
import type { Config } from '../settings.ts'
import { isSecretClientKey, unhonouredKeys } from './keys.ts'
import { layerSettings } from './layers.ts'
import { clientSasl, jaasSecrets } from './sasl.ts'
import {
  type Role,
  connectionSettings,
  consumerSettings,
  producerSettings,
  saslSettings,
  tlsSettings,
} from './settings.ts'
import { clientTls } from './tls.ts'
import { MissingSetting, SettingError, type View } from './view.ts'

export { isClientKey, isSecretClientKey, prefixedClientKey } from './keys.ts'
export { serverTls } from './tls.ts'

export type Connection = Pick<ClientOptions, 'brokers' | 'ssl' | 'sasl' | 'requestTimeoutMs' | 'metadataMaxAgeMs'> & {
  clientId?: string
}
export type ProducerPlan = Connection & Omit<ProducerOptions, keyof ClientOptions>
export type ConsumerPlan = Connection &
  Pick<ConsumerOptions, 'offsetReset' | 'readCommitted'> &
  Partial<Omit<ConsumerOptions, keyof ClientOptions | 'topics'>>

export interface ClientPlan<Options> {
  /** Holds only what is set, so it can be spread over defaults. Not to be used if a problem is an error. */
  readonly options: Options
  readonly problems: Problem[]
  readonly secrets: string[]
  /** The one of `problems` that only says that a credential is missing. It is no fault in a client that goes unused. */
  readonly missing?: Problem
  /** Names the security settings that this client lacks. Worth showing when it cannot connect. */
  readonly hint?: string
}

interface Part<Options> {
  options: Options
  problems: Problem[]
  missing?: Problem
}

const allConnectionSettings = { ...connectionSettings, ...tlsSettings, ...saslSettings }

/** Turns configs, with placeholders resolved, into one Kafka client's options. Reads key files, but uses no network. */
export function planClient(role: 'producer', worker: Config, connector?: Config): Promise<ClientPlan<ProducerPlan>>
export function planClient(role: 'consumer', worker: Config, connector?: Config): Promise<ClientPlan<ConsumerPlan>>
export function planClient(role: Role, worker: Config, connector?: Config): Promise<ClientPlan<Connection>>
export async function planClient(role: Role, worker: Config, connector?: Config): Promise<ClientPlan<Connection>> {
  const { view, problems, hint } = layerSettings(role, worker, connector)
  // A worker may leave its tasks' credentials to each connector.
  const common = await connection(view, { mayBeIncomplete: role !== 'worker' && !connector, hint })
  const own =
    role === 'producer' ? producer(view) : role === 'consumer' ? consumer(view) : { options: {}, problems: [] }
  const set = Object.entries({ ...common.options, ...own.options }).filter(([, value]) => value !== undefined)
  return {
    options: Object.fromEntries(set) as Connection,
    problems: [...problems, ...unhonouredKeys(role, view), ...common.problems, ...own.problems],
    secrets: secretsOf(view.values),
    missing: common.missing,
    hint,
  }
}

async function connection(view: View, context: { mayBeIncomplete: boolean; hint?: string }): Promise<Part<Connection>> {
  const { settings, problems } = view.parse(allConnectionSettings)
  const options: Connection = {
    brokers: settings['bootstrap.servers'] ?? [],
    clientId: settings['client.id'],
    requestTimeoutMs: settings['request.timeout.ms'],
    metadataMaxAgeMs: settings['metadata.max.age.ms'],
  }
  if (problems.length > 0) return { options, problems }

  const protocol = settings['security.protocol']
  try {
    if (protocol.endsWith('SSL')) options.ssl = await clientTls(view, settings)
    if (protocol.startsWith('SASL')) options.sasl = await clientSasl(view, settings)
  } catch (error) {
    if (!(error instanceof SettingError)) throw error
    const isMissing = error instanceof MissingSetting
    const message = isMissing && context.hint ? `${error.message}. ${context.hint}` : error.message
    const problem = { key: error.key, message, ...(isMissing && context.mayBeIncomplete && { warning: true }) }
    return { options, problems: [problem], missing: isMissing ? problem : undefined }
  }
  if (settings['sasl.jaas.config'] && !protocol.startsWith('SASL')) {
    const key = view.keyOf('sasl.jaas.config')
    problems.push({
      key,
      message: `${key} has no effect: ${view.keyOf('security.protocol')} is ${protocol}`,
      warning: true,
    })
  }
  return { options, problems }
}

function producer(view: View): Part<Omit<ProducerPlan, keyof Connection>> {
  const { settings, problems } = view.parse(producerSettings)
  const options = {
    compression: settings['compression.type'],
    maxRequestBytes: settings['max.request.size'],
    batchBytes: settings['batch.size'],
    lingerMs: settings['linger.ms'],
  }
  return { options, problems }
}

function consumer(view: View): Part<Omit<ConsumerPlan, keyof Connection>> {
  const { settings, problems } = view.parse(consumerSettings)
  const options = {
    offsetReset: settings['auto.offset.reset'],
    readCommitted: settings['isolation.level'] === 'read_committed',
    group: settings['group.id'],
    sessionTimeoutMs: settings['session.timeout.ms'],
    heartbeatIntervalMs: settings['heartbeat.interval.ms'],
    rebalanceTimeoutMs: settings['max.poll.interval.ms'],
    fetchMaxBytes: settings['fetch.max.bytes'],
    partitionMaxBytes: settings['max.partition.fetch.bytes'],
    fetchMaxWaitMs: settings['fetch.max.wait.ms'],
    fetchMinBytes: settings['fetch.min.bytes'],
  }
  if ((options.heartbeatIntervalMs ?? 0) >= (options.sessionTimeoutMs ?? Infinity)) {
    const { key, message } = view.error(
      'heartbeat.interval.ms',
      `must be less than ${view.keyOf('session.timeout.ms')}`,
    )
    problems.push({ key, message })
  }
  return { options, problems }
}

function secretsOf(values: Config): string[] {
  const whole = Object.entries(values).filter(([key]) => isSecretClientKey(key))
  return [...whole.map(([, value]) => value), ...jaasSecrets(values['sasl.jaas.config'])]
}
