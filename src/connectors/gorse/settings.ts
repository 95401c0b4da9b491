import type { PatternMatch, Settings, SettingsDeclaration } from '../../api/index.ts'
import { ENTITY_SPELLINGS, parseEntity } from './entity.ts'
import { FIELDS, parseSources } from './sources.ts'
import { compileTimeFormat } from './time.ts'

/** Gorse's SQL stores commit this many rows at a time, so a larger request could be stored in part. */
export const MAX_BATCH_SIZE = 1000

const TOMBSTONE_ACTIONS = ['skip', 'hide', 'delete'] as const

export const settings = {
  'gorse.endpoint': {
    type: 'string',
    required: true,
    address: true,
    doc: 'The Gorse server, such as `http://gorse-server:8088`. May have a path prefix or a trailing slash.',
  },
  'gorse.api.key': { type: 'password', doc: "The server's `api_key`. Leave it out if the server has none." },
  'gorse.entity': {
    type: 'string',
    choices: ENTITY_SPELLINGS,
    parse: parseEntity,
    doc: 'What the records are: `user`, `item` or `feedback`. Unset, it is taken from the topic name where that is safe.',
  },
  'gorse.feedback.mode': {
    type: 'string',
    choices: ['add', 'overwrite'],
    default: 'add',
    doc: 'Whether feedback adds to the stored value or overwrites it. Only overwriting is safe to replay.',
  },
  'gorse.tombstones': {
    type: 'string',
    choices: TOMBSTONE_ACTIONS,
    default: 'skip',
    doc: 'What a record with a null value does: nothing, hide the item, or delete what its key names.',
  },
  'gorse.timestamp.format': {
    type: 'string',
    parse: compileTimeFormat,
    doc:
      'Settles ambiguous times: a Java date pattern such as `dd-MM-yyyy HH:mm`, or the unit of epoch numbers ' +
      '(`seconds`, `milliseconds`, `microseconds`, `nanoseconds`).',
  },
  'field.labels.<name>': {
    type: 'list',
    parse: parseSources,
    doc: 'Where one label comes from. With any of these, the `labels` field is not read.',
  },
  'field.<field>': {
    type: 'list',
    where: { field: FIELDS },
    parse: parseSources,
    doc: 'Where a Gorse field comes from, in place of its default names. The first source with a value wins.',
  },
  // Declared before the other topic keys, so that a label may be called `entity`.
  'topic.<topic>.field.labels.<name>': { type: 'list', parse: parseSources, doc: 'One label, for one topic.' },
  'topic.<topic>.field.<field>': {
    type: 'list',
    where: { field: FIELDS },
    parse: parseSources,
    doc: 'One field, for one topic.',
  },
  'topic.<topic>.entity': {
    type: 'string',
    choices: ENTITY_SPELLINGS,
    parse: parseEntity,
    doc: '`gorse.entity` for one topic.',
  },
  'topic.<topic>.tombstones': { type: 'string', choices: TOMBSTONE_ACTIONS, doc: '`gorse.tombstones` for one topic.' },
  'topic.<topic>.timestamp.format': {
    type: 'string',
    parse: compileTimeFormat,
    doc: '`gorse.timestamp.format` for one topic.',
  },
  'gorse.batch.size': {
    type: 'int',
    default: 500,
    min: 1,
    doc: `Most users, items or feedback rows in one request. More than ${MAX_BATCH_SIZE} counts as ${MAX_BATCH_SIZE}.`,
  },
  'gorse.max.in.flight': { type: 'int', default: 4, min: 1, max: 256, doc: 'Most requests at a time, for each task.' },
  'gorse.request.timeout.ms': { type: 'int', default: 30_000, min: 1, doc: 'The deadline of one request.' },
  'gorse.tls.ca': { type: 'string', doc: 'A private CA to trust: PEM text, or the path of a PEM file.' },
  'gorse.tls.cert': { type: 'string', doc: 'The client certificate for mutual TLS: PEM text or a path.' },
  'gorse.tls.key': { type: 'password', doc: 'The private key of that certificate: PEM text or a path.' },
} as const satisfies SettingsDeclaration

export type GorseSettings = Settings<typeof settings>

/** The configured keys of a `topic.<topic>.…` setting that are about one topic. */
export function forTopic<T>(matches: readonly PatternMatch<T>[], topic: string): PatternMatch<T>[] {
  return matches.filter((match) => match.params.topic === topic)
}
