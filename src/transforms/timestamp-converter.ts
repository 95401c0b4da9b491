import {
  type DatePattern,
  Logical,
  RecordError,
  type Schema,
  type Value,
  compileDatePattern,
  isDate,
  isNumeric,
  kindOf,
  narrowInteger,
} from '../api/index.ts'
import { FIELD_SETTINGS, SettingError, defineSided, pathIn } from './define.ts'
import { planEdits } from './edit-plan.ts'
import { Edits } from './edits.ts'
import { rebuild } from './plan.ts'
import { DAY_MS } from './scalars.ts'

const MAX_DATE_MS = 8.64e15
const PER_SECOND = { seconds: 1n, milliseconds: 1000n, microseconds: 1_000_000n, nanoseconds: 1_000_000_000n }
const TIME_NAMES: readonly (string | undefined)[] = [Logical.date, Logical.time, Logical.timestamp]

interface Notation {
  readonly format: DatePattern | undefined
  readonly perSecond: bigint
}

const TARGETS = {
  string: { schema: { type: 'string' }, write: (ms, { format }) => format!.format(ms) },
  unix: { schema: { type: 'int64' }, write: toUnix },
  Date: { schema: { type: 'int32', name: Logical.date, version: 1 }, write: (ms) => new Date(ms - timeOfDay(ms)) },
  Time: { schema: { type: 'int32', name: Logical.time, version: 1 }, write: (ms) => new Date(timeOfDay(ms)) },
  Timestamp: { schema: { type: 'int64', name: Logical.timestamp, version: 1 }, write: (ms) => new Date(ms) },
} satisfies Record<string, { schema: Schema; write(ms: number, notation: Notation): Value }>

export const timestampConverter = defineSided({
  name: 'TimestampConverter',
  doc: 'Converts a time between text, a Unix number and the Date, Time and Timestamp types.',
  settings: {
    'target.type': {
      type: 'string',
      required: true,
      choices: ['string', 'unix', 'Date', 'Time', 'Timestamp'],
      doc: 'What the time becomes.',
    },
    field: { type: 'string', doc: 'The field to convert. Without it, the whole key or value.' },
    format: { type: 'string', parse: compileDatePattern, doc: 'The date pattern for reading and writing text.' },
    'unix.precision': {
      type: 'string',
      default: 'milliseconds',
      choices: ['seconds', 'milliseconds', 'microseconds', 'nanoseconds'],
      doc: 'The unit of a Unix number.',
    },
    ...FIELD_SETTINGS,
  },
  open(settings, side) {
    const { field, format, 'target.type': type } = settings
    if (type === 'string' && !format) throw new SettingError('format', 'is needed with target.type=string')
    const notation = { format, perSecond: PER_SECOND[settings['unix.precision']] }
    const target = TARGETS[type]
    const edits = new Edits()
    edits.at(field === undefined ? [] : pathIn(settings, 'field', field)).change = (schema) => {
      if (schema && schema.type !== 'string' && schema.type !== 'int64' && !TIME_NAMES.includes(schema.name)) {
        throw new RecordError(`A time must be text, int64, Date, Time or Timestamp, but the schema says ${schema.type}`)
      }
      return {
        schema: schema && { ...target.schema, optional: schema.optional },
        apply: (value) => target.write(toMillis(value, notation), notation),
      }
    }
    return rebuild(side, (schema) => planEdits(edits, schema, settings['replace.null.with.default']), 'include')
  },
})

function timeOfDay(ms: number): number {
  return ((ms % DAY_MS) + DAY_MS) % DAY_MS
}

function toMillis(value: Value, { format, perSecond }: Notation): number {
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) {
    const ms = Number(perSecond === 1000n ? value : (BigInt(value as number | bigint) * 1000n) / perSecond)
    if (Math.abs(ms) <= MAX_DATE_MS) return ms
    throw new RecordError('The time is more than 270,000 years from 1970. Check unix.precision')
  }
  if (isDate(value)) return value.getTime()
  if (typeof value !== 'string') {
    throw new RecordError(
      isNumeric(value) ? 'A Unix time must be an integer' : `Expected a time, but found ${kindOf(value)}`,
    )
  }
  if (!format) throw new RecordError('The time is text, so format must be set')
  return format.parse(value)
}

function toUnix(ms: number, { perSecond }: Notation): Value {
  if (perSecond === 1000n) return ms
  const unix = (BigInt(ms) * perSecond) / 1000n
  if (BigInt.asIntN(64, unix) !== unix) throw new RecordError('The time does not fit in int64 at this unix.precision')
  return narrowInteger(unix)
}
