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
