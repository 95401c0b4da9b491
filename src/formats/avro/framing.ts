import { RecordError, type Value } from '../../api/index.ts'
import { asBytes } from '../scalars.ts'
import { ANYTHING_NAME, fromAnything, toAnything } from './anything.ts'
import type { AvroType } from './avro-type.ts'
import { datumReader } from './datum-reader.ts'
import { type Write, datumWriter } from './datum-writer.ts'
import { logicalTypeOf } from './logical.ts'
import { Tap } from './tap.ts'

// Confluent's wire format: a zero byte, the schema's id in four bytes, then the datum. Bare bytes have no length.

const HEADER_BYTES = 5
const scratch = Buffer.alloc(16 * 1024)

export function schemaIdOf(bytes: Buffer, role: string): number {
  if (bytes.length >= HEADER_BYTES && bytes[0] === 0) return bytes.readInt32BE(1)
  // It starts as Java's message does, because people search for that text.
  throw new RecordError(
    `Unknown magic byte: Schema Registry Avro starts with a zero byte and a four-byte schema id. If the ${role} is in another format, change ${role}.converter`,
  )
}

export function frameReader(type: AvroType, fullNames: boolean): (bytes: Buffer) => Value {
  if (type.kind === 'bytes') {
    const decode = logicalTypeOf(type)?.decode ?? ((bytes: Value): Value => bytes)
    return (bytes) => decode(bytes.subarray(HEADER_BYTES), '')
  }
  const read = datumReader(type, fullNames)
  return type.name === ANYTHING_NAME
    ? (bytes) => fromAnything(read(bytes, HEADER_BYTES))
    : (bytes) => read(bytes, HEADER_BYTES)
}

export type FrameWriter = (id: number, value: Value) => Buffer

export function frameWriter(type: AvroType, keepNulls: boolean): FrameWriter {
  const write = bodyWriter(type, keepNulls)
  return (id, value) => {
    const tap = new Tap(scratch, HEADER_BYTES)
    write(tap, value)
    const bytes = Buffer.allocUnsafe(tap.pos)
    if (tap.isValid()) scratch.copy(bytes, 0, 0, tap.pos)
    else write(new Tap(bytes, HEADER_BYTES), value)
    bytes.writeInt32BE(id, 1)
    bytes[0] = 0
    return bytes
  }
}

function bodyWriter(type: AvroType, keepNulls: boolean): Write {
  if (type.kind === 'bytes') {
    const encode = logicalTypeOf(type)?.encode
    return (tap, value) => tap.writeFixed(asBytes(encode?.(value, '') ?? value, ''))
  }
  const write = datumWriter(type, keepNulls)
  return type.name === ANYTHING_NAME ? (tap, value) => write(tap, toAnything(value)) : write
}
