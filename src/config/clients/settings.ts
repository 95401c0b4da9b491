import type { Settings, SettingsDeclaration } from '../../api/index.ts'
import { splitList } from '../setting-value.ts'

export type TaskRole = 'admin' | 'producer' | 'consumer'
export type Role = 'worker' | TaskRole

/** Like Java, takes a listener's name before an address and drops it. */
function parseBrokers(text: string): string[] {
  return splitList(text).map((entry) => {
    const [, address, port] = /^(?:[\w.-]+:\/\/)?((?:\[[\da-f:.]+\]|[\w.-]+):(\d+))$/i.exec(entry) ?? []
    if (!address || Number(port) > 65_535) throw new Error('each broker must be written as host:port')
    return address
  })
}

export const connectionSettings = {
  'bootstrap.servers': { type: 'list', parse: parseBrokers, doc: "Default: the worker's." },
  'client.id': { type: 'string', doc: "The name in the broker's logs and quotas." },
  'request.timeout.ms': { type: 'int', min: 1, doc: 'How long to wait for an answer.' },
  'metadata.max.age.ms': { type: 'long', min: 0, doc: 'How often to look for new topics and partitions.' },
  'security.protocol': {
    type: 'string',
    default: 'PLAINTEXT',
    choices: ['PLAINTEXT', 'SSL', 'SASL_PLAINTEXT', 'SASL_SSL'],
    doc: 'Whether to use TLS and SASL.',
  },
} as const satisfies SettingsDeclaration

export const producerSettings = {
  'compression.type': { type: 'string', choices: ['none', 'gzip', 'snappy', 'lz4', 'zstd'], doc: 'Codec of batches.' },
  'max.request.size': { type: 'int', min: 1, doc: 'Largest request, and so the largest record, in bytes.' },
  'batch.size': { type: 'int', min: 0, doc: 'Size at which a batch is full, in bytes.' },
  'linger.ms': { type: 'int', min: 0, doc: 'How long a batch waits for more records.' },
} as const satisfies SettingsDeclaration

export const consumerSettings = {
  'auto.offset.reset': {
    type: 'string',
    default: 'earliest',
    choices: ['earliest', 'latest', 'none'],
    doc: 'Where to start without a usable offset.',
  },
  'isolation.level': {
    type: 'string',
    default: 'read_uncommitted',
    choices: ['read_uncommitted', 'read_committed'],
    doc: 'Whether to skip aborted and open transactions.',
  },
  'group.id': { type: 'string', doc: 'Default: `connect-<connector>`.' },
  'session.timeout.ms': { type: 'int', min: 1, doc: "Default: the worker's." },
  'heartbeat.interval.ms': { type: 'int', min: 1, doc: "Default: the worker's." },
  'max.poll.interval.ms': { type: 'int', min: 1, doc: 'How long a rebalance waits for a task.' },
  'fetch.max.bytes': { type: 'int', min: 0, doc: 'Most bytes in one fetch.' },
  'max.partition.fetch.bytes': { type: 'int', min: 0, doc: 'Most bytes of one partition in one fetch.' },
  'fetch.min.bytes': { type: 'int', min: 0, doc: 'Bytes that a fetch waits for.' },
  'fetch.max.wait.ms': { type: 'int', min: 0, doc: 'How long it waits for them.' },
} as const satisfies SettingsDeclaration

export const tlsSettings = {
  'ssl.truststore.location': { type: 'string', doc: 'PEM, JKS or PKCS12 file of the CAs to trust.' },
  'ssl.truststore.password': { type: 'password', doc: 'Its password.' },
  'ssl.truststore.certificates': { type: 'string', doc: 'The CAs as PEM text instead.' },
  'ssl.keystore.location': { type: 'string', doc: 'PEM, JKS or PKCS12 file with a key and its certificates.' },
  'ssl.keystore.password': { type: 'password', doc: 'Its password.' },
  'ssl.keystore.key': { type: 'password', doc: 'The key as PEM text instead.' },
  'ssl.keystore.certificate.chain': { type: 'string', doc: 'Its certificates as PEM text.' },
  'ssl.key.password': { type: 'password', doc: "The key's own password." },
  'ssl.endpoint.identification.algorithm': {
    type: 'string',
    default: 'https',
    keepBlank: true,
    choices: ['https', ''],
    doc: "Leave blank to skip the check of the broker's host name.",
  },
  'ssl.enabled.protocols': {
    type: 'list',
    default: 'TLSv1.2,TLSv1.3',
    doc: 'TLS versions. Those before 1.2 are never used.',
  },
  'ssl.cipher.suites': { type: 'list', doc: 'Cipher suites, by their Java names.' },
} as const satisfies SettingsDeclaration

export const saslSettings = {
  'sasl.mechanism': { type: 'string', doc: '`PLAIN`, `SCRAM-SHA-256`, `SCRAM-SHA-512` or `OAUTHBEARER`.' },
  'sasl.jaas.config': { type: 'password', doc: 'The login module and its options.' },
  'sasl.username': {
    type: 'string',
    doc: 'For PLAIN and SCRAM: with `sasl.password`, in place of `sasl.jaas.config`.',
  },
  'sasl.password': { type: 'password', doc: 'Taken as it is, so quotes and backslashes need no escapes.' },
  'sasl.oauthbearer.token.endpoint.url': { type: 'string', doc: 'An `https:`, `http:` or `file:` URL.' },
  'sasl.oauthbearer.client.credentials.client.id': { type: 'string', doc: 'In place of the `clientId` option.' },
  'sasl.oauthbearer.client.credentials.client.secret': { type: 'password', doc: 'In place of `clientSecret`.' },
  'sasl.oauthbearer.scope': { type: 'string', doc: 'In place of `scope`.' },
  'sasl.oauthbearer.header.urlencode': { type: 'boolean', default: false, doc: 'URL-encode the id and the secret.' },
  'sasl.login.read.timeout.ms': { type: 'int', min: 1, default: 10_000, doc: 'How long to wait for a token.' },
} as const satisfies SettingsDeclaration

export type SaslSettings = Settings<typeof saslSettings>

export const OVERRIDE_POLICY = 'connector.client.config.override.policy'
export const OVERRIDE_ALLOWLIST = 'connector.client.config.override.allowlist'
export const SHARE_SECURITY = 'task.clients.share.security'
export const ALLOWED_TOKEN_URLS = 'org.apache.kafka.sasl.oauthbearer.allowed.urls'

const POLICIES = ['All', 'None', 'Principal', 'Allowlist'] as const

function parsePolicy(text: string): (typeof POLICIES)[number] {
  const name = text.replace(
    /^org\.apache\.kafka\.connect\.connector\.policy\.|ConnectorClientConfigOverridePolicy$/g,
    '',
  )
  const policy = POLICIES.find((each) => each.toLowerCase() === name.toLowerCase())
  if (!policy) throw new Error(`must be one of ${POLICIES.join(', ')}`)
  return policy
}

/** The worker's rules for its tasks' clients. */
export const policySettings = {
  [OVERRIDE_POLICY]: { type: 'string', default: 'All', parse: parsePolicy, doc: 'What connectors may override.' },
  [OVERRIDE_ALLOWLIST]: { type: 'list', doc: 'The keys that the `Allowlist` policy allows, without a prefix.' },
  [SHARE_SECURITY]: { type: 'boolean', default: false, doc: "Give tasks the worker's own TLS and SASL settings." },
  [ALLOWED_TOKEN_URLS]: { type: 'list', doc: 'The token URLs that connectors may name.' },
} as const satisfies SettingsDeclaration
