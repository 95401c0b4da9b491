import { Logical, MAX_NUMBER_LENGTH, type Schema, type Value, isNumeric, isObject } from '../../api/index.ts'
import { decimalFromBytes, scaleOf, unscaledBytes } from '../decimals.ts'
import { asInteger, asTicks, asUnscaled, clockOf, fromTicks, refusal } from '../scalars.ts'
import type { AvroType } from './avro-type.ts'

/** Avro's names for Connect's logical types. Finer times stay whole numbers, since a Date would lose their digits. */
export const LOGICAL_TYPES = new Map<string | undefined, { avro: string; kind: string }>([
  [Logical.decimal, { avro: 'decimal', kind: 'bytes' }],
  [Logical.date, { avro: 'date', kind: 'int' }],
  [Logical.time, { avro: 'time-millis', kind: 'int' }],
  [Logical.timestamp, { avro: 'timestamp-millis', kind: 'long' }],
])

interface LogicalType {
  readonly schema: Schema
  /** From the bytes or whole number that Avro stores. */
  decode(this: void, stored: Value, path: string): Value
  encode(this: void, value: Value, path: string): Value
}

export function connectParameters({ props }: AvroType): Record<string, string> | undefined {
  const parameters = props['connect.parameters']
  return isObject(parameters) ? (parameters as Record<string, string>) : undefined
}

/** Older Connect workers marked a logical type only by `connect.name`. */
export function logicalTypeOf(type: AvroType): LogicalType | undefined {
  const { logicalType, 'connect.name': connectName } = type.props
  const stored = type.kind === 'fixed' ? 'bytes' : type.kind
  const [name] =
    [...LOGICAL_TYPES].find(
      ([name, { avro, kind }]) => kind === stored && (logicalType === avro || connectName === name),
    ) ?? []
  if (name === undefined) return undefined
  if (name === Logical.decimal) return decimalType(type)
  const schema = { type: stored === 'int' ? 'int32' : 'int64', name, version: 1 } as const
  const clock = clockOf(schema)!
  return {
    schema,
    decode: (ticks, path) => fromTicks(asInteger(ticks, schema.type, path), clock, path),
    encode: (value, path) => (isNumeric(value) ? value : asTicks(value, clock, path)),
  }
}

function decimalType(type: AvroType): LogicalType {
  const { scale: declared, precision } = type.props
  const parameters = { scale: typeof declared === 'number' ? String(declared) : '0', ...connectParameters(type) }
  const schema: Schema = { type: 'bytes', name: Logical.decimal, version: 1, parameters }
  const scale = scaleOf(schema)
  const digits =
    typeof precision === 'number' && precision > 0 ? Math.min(precision, MAX_NUMBER_LENGTH) : MAX_NUMBER_LENGTH
  const tooLarge = 10n ** BigInt(Math.ceil(digits))
  return {
    schema,
    decode: (bytes) => decimalFromBytes(bytes as Buffer, scale),
    encode(value, path) {
      const unscaled = asUnscaled(value, scale, path)
      if (unscaled >= tooLarge || unscaled <= -tooLarge) {
        throw refusal(path, `has more digits than its precision of ${digits}`)
      }
      return unscaledBytes(unscaled, type.kind === 'fixed' ? type.size : 1)
    },
  }
}
