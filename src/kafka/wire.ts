import { Encoder } from './kafkajs.ts'

/* The types that Kafka's messages are declared in. A declaration gives the codec and the TypeScript type. */

interface Input {
  readonly buffer: Buffer
  at: number
}

export interface Type<T> {
  read(input: Input): T
  write(output: Encoder, value: T): unknown
}

export type ValueOf<T> = T extends Type<infer V> ? V : never
type Fields = Record<string, Type<unknown>>
export type Struct<F> = { [K in keyof F as ValueOf<F[K]> extends undefined ? never : K]: ValueOf<F[K]> }

function advance(input: Input, bytes: number): number {
  if (input.at + bytes > input.buffer.length) throw new RangeError('the message is cut short')
  return (input.at += bytes) - bytes
}

function take(input: Input, bytes: number): Buffer {
  return input.buffer.subarray(advance(input, Math.max(bytes, 0)), input.at)
}

export function readInt64(buffer: Buffer, at: number): number {
  return buffer.readInt32BE(at) * 2 ** 32 + buffer.readUInt32BE(at + 4)
}

export const int8: Type<number> = {
  read: (input) => input.buffer.readInt8(advance(input, 1)),
  write: (output, value) => output.writeInt8(value),
}

export const int16: Type<number> = {
  read: (input) => input.buffer.readInt16BE(advance(input, 2)),
  write: (output, value) => output.writeInt16(value),
}

export const int32: Type<number> = {
  read: (input) => input.buffer.readInt32BE(advance(input, 4)),
  write: (output, value) => output.writeInt32(value),
}

export const int64: Type<number> = {
  read: (input) => readInt64(input.buffer, advance(input, 8)),
  write: (output, value) => output.writeInt32(Math.floor(value / 2 ** 32)).writeInt32(value | 0),
}

export const boolean: Type<boolean> = {
  read: (input) => int8.read(input) !== 0,
  write: (output, value) => output.writeInt8(Number(value)),
}

export const uuid: Type<string> = {
  read: (input) => take(input, 16).toString('hex'),
  write: (output, value) => output.writeBuffer(Buffer.from(value, 'hex')),
}

export const uvarint: Type<number> = {
  read(input) {
    let value = 0
    for (let scale = 1; ; scale *= 128) {
      const byte = int8.read(input)
      value += (byte & 127) * scale
      if (byte >= 0) return value
    }
  },
  write: (output, value) => output.writeUVarInt(value),
}

/** A length in the newer, "flexible" messages. */
export const compact: Type<number> = {
  read: (input) => uvarint.read(input) - 1,
  write: (output, value) => output.writeUVarInt(value + 1),
}

/** The optional fields that end each struct of a flexible message. We write none and skip all. */
export const tags: Type<undefined> = {
  read(input) {
    for (let count = uvarint.read(input); count > 0; count--) {
      uvarint.read(input)
      advance(input, uvarint.read(input))
    }
    return undefined
  },
  write: (output) => output.writeInt8(0),
}

/** Null reads as empty, here and in strings and arrays. */
export const bytes: Type<Buffer> = {
  read: (input) => take(input, int32.read(input)),
  write: (output, value) => output.writeBytes(value),
}

export const string: Type<string> = {
  read: (input) => take(input, int16.read(input)).toString(),
  write: (output, value) => output.writeString(value),
}

export const nullableString: Type<string | null> = string

export const compactString: Type<string> = {
  read: (input) => take(input, compact.read(input)).toString(),
  write: (output, value) => output.writeUVarInt(Buffer.byteLength(value) + 1).writeBuffer(Buffer.from(value)),
}

export function array<T>(item: Type<T>, length = int32): Type<readonly T[]> {
  return {
    read(input) {
      const items: T[] = []
      for (let count = length.read(input); count > 0; count--) items.push(item.read(input))
      return items
    },
    write(output, items) {
      length.write(output, items.length)
      for (const value of items) item.write(output, value)
    },
  }
}

export function nullableArray<T>(item: Type<T>, length = int32): Type<readonly T[] | null> {
  const present = array(item, length)
  return {
    read: (input) => present.read(input),
    write: (output, items) => (items ? present.write(output, items) : length.write(output, -1)),
  }
}

/** A field that we always write the same. */
export function fixed<T>(type: Type<T>, value: T): Type<undefined> {
  return { read: (input) => void type.read(input), write: (output) => type.write(output, value) }
}

export function struct<F extends Fields>(fields: F): Type<Struct<F>> {
  const entries = Object.entries(fields)
  return {
    read(input) {
      const value: Record<string, unknown> = {}
      for (const [name, type] of entries) value[name] = type.read(input)
      return value as Struct<F>
    },
    write(output, value) {
      for (const [name, type] of entries) type.write(output, (value as Record<string, unknown>)[name])
    },
  }
}

export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b)
}

/** Partitions nested under their topics on the wire, and one flat list to us. If `ordered`, a topic may repeat. */
export function byTopic<T extends object>(
  partition: Type<T>,
  ordered = false,
): Type<readonly (T & { topic: string })[]> {
  const nested = array(struct({ topic: string, partitions: array(partition) }) as Type<Nest<T>>)
  return {
    read: (input) =>
      nested.read(input).flatMap(({ topic, partitions }) => partitions.map((item) => Object.assign(item, { topic }))),
    write(output, items) {
      const topics: Nest<T>[] = []
      for (const item of ordered ? items : items.toSorted((a, b) => compareText(a.topic, b.topic))) {
        const last = topics.at(-1)
        if (last?.topic === item.topic) last.partitions.push(item)
        else topics.push({ topic: item.topic, partitions: [item] })
      }
      nested.write(output, topics)
    },
  }
}

interface Nest<T> {
  topic: string
  partitions: T[]
}

export function encode<T>(type: Type<T>, value: T): Encoder {
  const output = new Encoder()
  type.write(output, value)
  return output
}

export function decode<T>(type: Type<T>, buffer: Buffer): T {
  return type.read({ buffer, at: 0 })
}
