import { type Settings, type SettingsDeclaration, compileJavaRegex } from '../../api/index.ts'
import { splitList } from '../../config/setting-value.ts'
import { isTopicName } from '../../kafka/index.ts'

export const MAX_TASKS = 1000
export const MAX_TRANSFORMS = 100
export const MAX_NAME_LENGTH = 1000
const MAX_TOPICS = 10_000

function topicName(name: string): string {
  if (isTopicName(name)) return name
  throw new Error(`"${name}" is not a topic name, which has up to 249 letters, digits, dots, underscores and hyphens`)
}

function distinct(text: string, most: number): string[] {
  const entries = splitList(text)
  if (entries.length > most) throw new Error(`more than ${most} are listed`)
  const unseen = new Set(entries)
  const repeated = entries.find((entry) => !unseen.delete(entry))
  if (repeated !== undefined) throw new Error(`${repeated} is listed twice`)
  return entries
}

function aliases(text: string): string[] {
  return distinct(text, MAX_TRANSFORMS)
}

export const commonSettings = {
  name: { type: 'string', required: true, doc: 'Unique name of the connector.' },
  'connector.class': { type: 'string', required: true, doc: 'The plugin, by its full or short name.' },
  'tasks.max': { type: 'int', default: 1, min: 1, max: MAX_TASKS, doc: 'Number of tasks.' },
  'tasks.max.enforce': { type: 'boolean', default: true, doc: 'Always holds: there are exactly `tasks.max` tasks.' },
  'key.converter': { type: 'string', doc: "Converter for keys, in place of the worker's." },
  'value.converter': { type: 'string', doc: "Converter for values, in place of the worker's." },
  'header.converter': { type: 'string', doc: "Converter for headers, in place of the worker's." },
  transforms: { type: 'list', default: '', parse: aliases, doc: 'Aliases of the transforms, in order.' },
  predicates: { type: 'list', default: '', parse: aliases, doc: 'Aliases of the predicates that transforms use.' },
  'config.action.reload': {
    type: 'string',
    default: 'restart',
    choices: ['restart', 'none'],
    doc: 'What tasks do when a value from a config provider changes.',
  },
  'rate.limit.per.second': {
    type: 'double',
    min: 0.001,
    doc: 'Most entries written (sink) or records sent (source) a second, shared equally by the tasks.',
  },
  'errors.tolerance': {
    type: 'string',
    default: 'none',
    choices: ['none', 'all'],
    doc: 'Whether a refused record fails the task (`none`) or is passed over (`all`).',
  },
  'errors.max.in.a.row': {
    type: 'int',
    default: 100,
    min: 0,
    doc: 'With no dead-letter topic, this many refusals in a row fail the task even under `all`. 0 is no limit.',
  },
  'errors.retry.timeout': {
    type: 'long',
    default: 0,
    min: -1,
    doc: 'Has no effect: a passing fault is retried for as long as it takes, and never refuses a record.',
  },
  'errors.retry.delay.max.ms': { type: 'long', default: 5000, min: 0, doc: 'Longest wait between retries.' },
  'errors.log.enable': {
    type: 'boolean',
    default: false,
    doc: 'Log every refused record, rather than one every ten seconds.',
  },
  'errors.log.include.messages': { type: 'boolean', default: false, doc: "Log a refused record's content too." },
} as const satisfies SettingsDeclaration

export const sinkSettings = {
  topics: { type: 'list', parse: (text) => distinct(text, MAX_TOPICS).map(topicName), doc: 'Topics to read.' },
  'topics.regex': {
    type: 'string',
    parse: (text) => compileJavaRegex(text),
    doc: 'Read every topic whose whole name matches, in place of `topics`.',
  },
  'errors.deadletterqueue.topic.name': { type: 'string', parse: topicName, doc: 'Topic for refused records.' },
  'errors.deadletterqueue.topic.replication.factor': {
    type: 'int',
    default: -1,
    min: -1,
    max: 32_767,
    doc: "Replicas of that topic if it has to be created; -1 is the broker's default.",
  },
  'errors.deadletterqueue.context.headers.enable': {
    type: 'boolean',
    default: false,
    doc: "Add `__connect.errors.*` headers with the record's position and the reason.",
  },
} as const satisfies SettingsDeclaration

export const sourceSettings = {
  'offsets.storage.topic': {
    type: 'string',
    parse: topicName,
    doc: "The connector's own offset topic. What is not found there is read from the worker's.",
  },
  'exactly.once.support': {
    type: 'string',
    default: 'requested',
    choices: ['requested', 'required'],
    doc: '`required` is refused: sources deliver at least once.',
  },
  'transaction.boundary': {
    type: 'string',
    default: 'poll',
    choices: ['poll', 'interval', 'connector'],
    doc: 'Has no effect, as in Java without exactly-once support.',
  },
  'transaction.boundary.interval.ms': { type: 'long', min: 0, doc: 'Has no effect.' },
  'topic.creation.groups': {
    type: 'list',
    default: '',
    parse: aliases,
    doc: 'Groups of topics with their own creation settings. The first that matches wins, and `default` is last.',
  },
} as const satisfies SettingsDeclaration

export const transformSettings = {
  type: { type: 'string', required: true, doc: 'The transform, by its full or short name.' },
  predicate: { type: 'string', doc: 'Alias of the predicate that chooses the records to transform.' },
  negate: { type: 'boolean', default: false, doc: 'Transform the records that the predicate does not choose.' },
} as const satisfies SettingsDeclaration

export const predicateSettings = {
  type: { type: 'string', required: true, doc: 'The predicate, by its full or short name.' },
} as const satisfies SettingsDeclaration

const patterns = {
  type: 'list',
  parse: (text: string) => splitList(text).map((entry) => compileJavaRegex(entry)),
} as const

export const topicGroupSettings = {
  include: { ...patterns, doc: 'Patterns of the topics in this group.' },
  exclude: { ...patterns, doc: 'Patterns of topics to leave out.' },
  partitions: { type: 'int', min: -1, doc: "Partitions of a new topic; -1 is the broker's default." },
  'replication.factor': { type: 'int', min: -1, max: 32_767, doc: "Its replicas; -1 is the broker's default." },
  '<setting>': { type: 'string', doc: 'Any other topic setting.' },
} as const satisfies SettingsDeclaration

export type CommonSettings = Settings<typeof commonSettings>
export type SinkSettings = Settings<typeof sinkSettings>
export type SourceSettings = Settings<typeof sourceSettings>
