import type { Settings, SettingsDeclaration } from '../api/index.ts'
import { parseListeners } from './listeners.ts'

const replicationFactor = {
  type: 'int',
  default: -1,
  min: -1,
  doc: "Replicas of that topic; -1 is the broker's default.",
} as const

/** The worker's own settings. Kafka client, converter and provider keys are read where they are used. */
export const workerSettings = {
  'bootstrap.servers': { type: 'list', required: true, doc: 'Kafka brokers, as `host:port`.' },
  'group.id': { type: 'string', default: 'millrace', doc: 'Workers with the same id form one cluster.' },
  'config.storage.topic': { type: 'string', doc: 'Topic for connector configs. Default: `<group.id>-configs`.' },
  'config.storage.replication.factor': replicationFactor,
  'config.storage.fencing': {
    type: 'string',
    default: 'transaction',
    choices: ['transaction', 'none'],
    doc: 'How config writers are put in order. With `none`, no transactions are needed and the last writer wins.',
  },
  'offset.storage.topic': { type: 'string', doc: 'Topic for source offsets. Default: `<group.id>-offsets`.' },
  'offset.storage.partitions': { type: 'int', default: 25, min: -1, doc: 'Partitions of that topic.' },
  'offset.storage.replication.factor': replicationFactor,
  'status.storage.topic': { type: 'string', doc: 'Topic for statuses. Default: `<group.id>-status`.' },
  'status.storage.partitions': { type: 'int', default: 5, min: -1, doc: 'Partitions of that topic.' },
  'status.storage.replication.factor': replicationFactor,
  '<store>.storage.<setting>': {
    type: 'string',
    where: { store: ['config', 'offset', 'status'] },
    doc: 'Any other topic setting for a new internal topic.',
  },
  'internal.topics.automatic.creation.enable': {
    type: 'boolean',
    default: true,
    doc: 'Create missing internal topics.',
  },
  'key.converter': { type: 'string', doc: 'Default key converter. Unset: keys are strings.' },
  'value.converter': { type: 'string', doc: 'Default value converter. Unset: values are plain JSON.' },
  'header.converter': { type: 'string', doc: 'Default header converter. Unset: `SimpleHeaderConverter`.' },
  'plugin.path': { type: 'list', doc: 'Folders or files with JavaScript plugins.' },
  'connectors.path': { type: 'string', doc: 'Folder of JSON or YAML connector files, applied at start and on change.' },
  'topic.creation.enable': { type: 'boolean', default: true, doc: "Honour sources' `topic.creation.*` settings." },
  'topic.tracking.enable': { type: 'boolean', default: true, doc: 'Record which topics each connector uses.' },
  'topic.tracking.allow.reset': { type: 'boolean', default: true, doc: 'Allow resetting that record.' },
  'task.shutdown.graceful.timeout.ms': {
    type: 'long',
    default: 5000,
    min: 0,
    max: 3_600_000,
    doc: 'How long a stopping task may take to finish its writes.',
  },
  'session.timeout.ms': {
    type: 'int',
    default: 10_000,
    min: 1,
    doc: 'How long a silent worker keeps its tasks. Also the default for sinks in their consumer groups.',
  },
  'heartbeat.interval.ms': {
    type: 'int',
    default: 250,
    min: 1,
    doc: 'Time between heartbeats, which is also how soon a worker learns that another came or left.',
  },
  'rebalance.timeout.ms': { type: 'int', default: 60_000, min: 1, doc: 'How long a rebalance waits for a worker.' },
  'scheduled.rebalance.max.delay.ms': {
    type: 'int',
    default: 0,
    min: 0,
    doc: "How long a departed worker's tasks wait for it to return.",
  },
  listeners: {
    type: 'list',
    default: 'http://127.0.0.1:8083',
    parse: parseListeners,
    doc: 'Where the REST API listens, as `http://host:port` or `https://host:port`. An empty host is every address.',
  },
  'rest.host.name': { type: 'string', doc: 'Host of the default listener.' },
  'rest.port': { type: 'int', min: 0, max: 65_535, doc: 'Port of the default listener.' },
  'rest.advertised.host.name': { type: 'string', doc: 'The host in `worker_id`. Workers never call each other.' },
  'rest.advertised.port': { type: 'int', min: 0, max: 65_535, doc: 'The port in `worker_id`.' },
  'rest.auth': {
    type: 'string',
    choices: ['credentials', 'none'],
    default: 'credentials',
    doc: 'Write `none` to serve an address other than loopback without credentials.',
  },
  'rest.auth.user.<name>.password': { type: 'password', doc: 'Password of a user, for basic auth.' },
  'rest.auth.user.<name>.token': { type: 'password', doc: 'Bearer token of a user.' },
  'rest.auth.user.<name>.role': {
    type: 'string',
    choices: ['admin', 'read-only'],
    doc: 'What that user may do. Default: `admin`.',
  },
  'rest.mask.secrets': { type: 'boolean', default: true, doc: 'Show literal passwords as `[hidden]` in answers.' },
  'access.control.allow.origin': { type: 'list', doc: 'Origins that browsers may call the API from, or `*`.' },
  'access.control.allow.methods': { type: 'list', default: 'GET,POST,HEAD', doc: 'Methods that they may use.' },
  'log.level': {
    type: 'string',
    default: 'INFO',
    choices: ['OFF', 'FATAL', 'ERROR', 'WARN', 'INFO', 'DEBUG', 'TRACE'],
    doc: 'Level of the root logger.',
  },
} as const satisfies SettingsDeclaration

export type WorkerSettings = Settings<typeof workerSettings>
