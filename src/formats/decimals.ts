import { Decimal, MAX_NUMBER_LENGTH, RecordError, type Schema, isDecimal } from '../api/index.ts'

const PARTS = /^(-?\d+)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/

export function scaleOf(schema: Schema): number {
  const scale = schema.parameters?.scale ?? ''
  if (!/^-?\d{1,9}$/.test(scale)) throw new RecordError('A Decimal schema needs a whole number as its scale parameter')
  return Number(scale)
}

/** The number times ten to the power of `scale`, or undefined if that is not whole or is absurdly long. */
export function toUnscaled(value: number | bigint | Decimal, scale: number): bigint | undefined {
  const parts = PARTS.exec(isDecimal(value) ? value.text : String(value))
  if (!parts) return undefined
  const fraction = parts[2] ?? ''
  const digits = BigInt(parts[1] + fraction)
  const shift = scale - fraction.length + Number(parts[3] ?? 0)
  if (shift === 0 || digits === 0n) return digits
  if (Math.abs(shift) > MAX_NUMBER_LENGTH) return undefined
  const power = 10n ** BigInt(Math.abs(shift))
  if (shift > 0) return digits * power
  return digits % power === 0n ? digits / power : undefined
}

/** Spelled as Java's BigDecimal is, which shows the scale: `12.50`, `1E+3`, `1.5E-9`. */
export function fromUnscaled(unscaled: number | bigint, scale: number): Decimal {
  const sign = unscaled < 0 ? '-' : ''
  const digits = String(unscaled).slice(sign.length)
  const exponent = digits.length - 1 - scale
  if (scale === 0) return new Decimal(sign + digits)
  if (scale > 0 && exponent >= -6) {
    const padded = digits.padStart(scale + 1, '0')
    return new Decimal(`${sign}${padded.slice(0, -scale)}.${padded.slice(-scale)}`)
  }
  const fraction = digits.length > 1 ? `.${digits.slice(1)}` : ''
  return new Decimal(`${sign}${digits[0]}${fraction}E${exponent < 0 ? '' : '+'}${exponent}`)
}

/** Reads a big-endian two's complement unscaled value. */
export function decimalFromBytes(bytes: Buffer, scale: number): Decimal {
  if (bytes.length === 0 || bytes.length > MAX_NUMBER_LENGTH) {
    throw new RecordError(`A decimal must have 1 to ${MAX_NUMBER_LENGTH} bytes, but this one has ${bytes.length}`)
  }
  if (bytes.length <= 6) return fromUnscaled(bytes.readIntBE(0, bytes.length), scale)
  return fromUnscaled(BigInt.asIntN(8 * bytes.length, BigInt(`0x${bytes.toString('hex')}`)), scale)
}

/** Big-endian two's complement, in the fewest bytes that hold it but no fewer than `leastBytes`. */
export function unscaledBytes(unscaled: bigint, leastBytes = 1): Buffer {
  const near = Number(unscaled)
  if ((near | 0) === near && leastBytes <= 4) {
    const bytes = Buffer.allocUnsafe(Math.max(leastBytes, ((32 - Math.clz32(near < 0 ? ~near : near)) >> 3) + 1))
    bytes.writeIntBE(near, 0, bytes.length)
    return bytes
  }
  const bits = (unscaled < 0n ? ~unscaled : unscaled).toString(2).length
  const length = Math.max(leastBytes, (bits >> 3) + 1)
  const hex = BigInt.asUintN(8 * length, unscaled).toString(16)
  return Buffer.from(hex.padStart(2 * length, '0'), 'hex')
}
