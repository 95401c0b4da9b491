import {
  type Converter,
  type ConverterPlugin,
  RecordError,
  type SchemaType,
  type Value,
  defineConverter,
  errorMessage,
  narrowFloat,
} from '../../api/index.ts'
import { asBoolean, asBytes, asFloat, asInteger } from '../scalars.ts'

interface Layout {
  readonly name: string
  readonly doc: string
  readonly type: SchemaType
  readonly read: (bytes: Buffer) => Value
  readonly write: (value: Value) => Buffer
}

function binaryConverter({ name, doc, type, read, write }: Layout): ConverterPlugin {
  const schema = { type, optional: true }
  return defineConverter({
    name: `org.apache.kafka.connect.converters.${name}`,
    doc,
    open(_, { role }): Converter {
      const explained = (error: unknown): RecordError =>
        new RecordError(`${errorMessage(error)}. Change ${role}.converter, which is ${name}`)
      return {
        read(bytes) {
          try {
            return { value: bytes && read(bytes), schema }
          } catch (error) {
            throw explained(error)
          }
        },
        write(value) {
          try {
            return value === null ? null : write(value)
          } catch (error) {
            throw explained(error)
          }
        },
      }
    },
  })
}

function fixedWidth(
  name: string,
  type: SchemaType,
  width: number,
  read: (bytes: Buffer) => Value,
  write: (bytes: Buffer, value: Value) => void,
): ConverterPlugin {
  const size = width === 1 ? 'one byte' : `${width} big-endian bytes`
  return binaryConverter({
    name,
    type,
    doc: `One ${type} in ${size}.`,
    read(bytes) {
      if (bytes.length !== width) throw new RecordError(`One ${type} takes ${size}, but there are ${bytes.length}`)
      return read(bytes)
    },
    write(value) {
      const bytes = Buffer.allocUnsafe(width)
      write(bytes, value)
      return bytes
    },
  })
}

function readBoolean(bytes: Buffer): boolean {
  const byte = bytes[0]
  if (byte! > 1) throw new RecordError('A boolean must be the byte 0 or 1')
  return byte === 1
}

function readLong(bytes: Buffer): number | bigint {
  const near = bytes.readInt32BE(0) * 2 ** 32 + bytes.readUInt32BE(4)
  return Number.isSafeInteger(near) ? near : bytes.readBigInt64BE()
}

function writeLong(bytes: Buffer, value: Value): void {
  const long = asInteger(value, 'int64', '')
  if (typeof long === 'bigint') return void bytes.writeBigInt64BE(long)
  bytes.writeInt32BE(Math.floor(long / 2 ** 32))
  bytes.writeUInt32BE(long >>> 0, 4)
}

export const binaryConverters = [
  binaryConverter({
    name: 'ByteArrayConverter',
    doc: 'Bytes, unchanged.',
    type: 'bytes',
    read: (bytes) => bytes,
    write: (value) => asBytes(value, ''),
  }),
  fixedWidth('BooleanConverter', 'boolean', 1, readBoolean, (bytes, value) =>
    bytes.writeUInt8(Number(asBoolean(value, ''))),
  ),
  fixedWidth(
    'ShortConverter',
    'int16',
    2,
    (bytes) => bytes.readInt16BE(),
    (bytes, value) => bytes.writeInt16BE(Number(asInteger(value, 'int16', ''))),
  ),
  fixedWidth(
    'IntegerConverter',
    'int32',
    4,
    (bytes) => bytes.readInt32BE(),
    (bytes, value) => bytes.writeInt32BE(Number(asInteger(value, 'int32', ''))),
  ),
  fixedWidth('LongConverter', 'int64', 8, readLong, writeLong),
  fixedWidth(
    'FloatConverter',
    'float32',
    4,
    (bytes) => narrowFloat(bytes.readFloatBE()),
    (bytes, value) => bytes.writeFloatBE(asFloat(value, 'float32', '')),
  ),
  fixedWidth(
    'DoubleConverter',
    'float64',
    8,
    (bytes) => bytes.readDoubleBE(),
    (bytes, value) => bytes.writeDoubleBE(asFloat(value, 'float64', '')),
  ),
]
