/// <reference lib="es2024.string" />
import { createRequire } from 'node:module'
import { narrowInteger } from '../../api/index.ts'

/**
 * avsc's cursor over Avro's binary encoding. Its generated record readers are not used: they loop on a damaged block
 * count, lose `__proto__` and refuse schemas that Java accepts. A cursor may run past its buffer; `isValid` tells.
 */
export interface Tap {
  readonly buf: Buffer
  pos: number
  isValid(): boolean
  readLong(): number
  readFloat(): number
  readDouble(): number
  unpackLongBytes(): Buffer
  writeBoolean(value: boolean): void
  writeLong(value: number): void
  writeFloat(value: number): void
  writeDouble(value: number): void
  writeFixed(value: Buffer): void
  writeBytes(value: Buffer): void
  writeString(value: string): void
  packLongBytes(littleEndian: Buffer): void
}

export const { Tap } = createRequire(import.meta.url)('avsc/lib/utils.js') as {
  Tap: new (buf: Buffer, pos?: number) => Tap
}

/** Beyond this, avsc's zigzag arithmetic on doubles would round. */
const LARGEST_PLAIN = 2 ** 51

export function readExactLong(tap: Tap): number | bigint {
  const start = tap.pos
  const near = tap.readLong()
  if (Math.abs(near) < LARGEST_PLAIN) return near
  tap.pos = start
  return narrowInteger(tap.unpackLongBytes().readBigInt64LE())
}

export function writeExactLong(tap: Tap, value: number | bigint): void {
  if (typeof value === 'number' && Math.abs(value) < LARGEST_PLAIN) return tap.writeLong(value)
  const bytes = Buffer.allocUnsafe(8)
  bytes.writeBigInt64LE(BigInt(value))
  tap.packLongBytes(bytes)
}

/** Short ASCII, which most strings are, is copied in one pass with no call into Node. */
export function writeText(tap: Tap, text: string): void {
  const { buf, pos } = tap
  let copied = 0
  // Below 64, the length takes one byte.
  if (text.length < 64) {
    for (let code; copied < text.length && (code = text.charCodeAt(copied)) < 0x80;) buf[pos + ++copied] = code
  }
  // avsc would write half a surrogate pair as bytes that are not UTF-8.
  if (copied < text.length) return tap.writeString(text.toWellFormed())
  tap.writeLong(copied)
  tap.pos += copied
}
