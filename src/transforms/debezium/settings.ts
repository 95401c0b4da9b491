import type { Setting, Settings } from '../../api/index.ts'
import { parseMetadata } from './metadata.ts'

interface DeleteHandling {
  readonly deletes: 'drop' | 'tombstone' | 'rewrite'
  readonly keepTombstones: boolean
}

const MODES = {
  drop: { deletes: 'drop', keepTombstones: false },
  tombstone: { deletes: 'tombstone', keepTombstones: false },
  'delete-to-tombstone': { deletes: 'tombstone', keepTombstones: false },
  rewrite: { deletes: 'rewrite', keepTombstones: false },
  'rewrite-with-tombstone': { deletes: 'rewrite', keepTombstones: true },
} as const

function refused(advice: string): Setting {
  return {
    type: 'string',
    doc: `Not supported. ${advice}.`,
    parse() {
      throw new Error(`Millrace does not support this setting. ${advice}`)
    },
  }
}

export const SETTINGS = {
  'delete.tombstone.handling.mode': {
    type: 'string',
    choices: Object.keys(MODES) as (keyof typeof MODES)[],
    doc: 'What becomes of a delete and the tombstone after it. tombstone, unless one of the next two is set.',
  },
  'delete.handling.mode': {
    type: 'string',
    choices: ['drop', 'rewrite', 'none'],
    doc: 'The older setting for deletes. none makes a tombstone.',
  },
  'drop.tombstones': { type: 'boolean', doc: 'The older setting for tombstones.' },
  'add.fields': {
    type: 'list',
    parse: parseMetadata,
    doc: 'Metadata to add as fields, such as op,table,source.ts_ms:at.',
  },
  'add.fields.prefix': { type: 'string', default: '__', keepBlank: true, doc: 'Goes before each added field.' },
  'add.headers': { type: 'list', parse: parseMetadata, doc: 'Metadata to add as headers.' },
  'add.headers.prefix': { type: 'string', default: '__', keepBlank: true, doc: 'Goes before each added header.' },
  'route.by.field': { type: 'string', doc: 'A column whose text, unless blank, becomes the topic.' },
  'replace.null.with.default': {
    type: 'boolean',
    default: true,
    doc: "When deletes are rewritten, a null column takes its schema's default.",
  },
  'drop.fields.header.name': refused('Remove fields with ReplaceField'),
  'add.source.fields': refused('Use add.fields'),
  'operation.header': refused('Use add.headers=op'),
  'drop.deletes': refused('Use delete.tombstone.handling.mode'),
} as const

/** The newer setting wins. Each older one, when only the other is set, has the default that it had in Debezium 2. */
export function deleteHandling(settings: Settings<typeof SETTINGS>): DeleteHandling {
  const { 'delete.tombstone.handling.mode': mode, 'delete.handling.mode': deletes, 'drop.tombstones': drop } = settings
  if (mode !== undefined || (deletes === undefined && drop === undefined)) return MODES[mode ?? 'tombstone']
  return { deletes: deletes === 'none' ? 'tombstone' : (deletes ?? 'drop'), keepTombstones: drop === false }
}
