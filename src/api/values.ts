import { types } from 'node:util'
import { type Decimal, isDecimal } from './decimal.ts'

/**
 * The data that records carry. An integer is a `number` while that is exact and a `bigint` beyond.
 * Structs and maps with text keys are plain objects; only a map with other keys is a `Map`.
 */
export type Value =
  null | boolean | number | bigint | Decimal | string | Uint8Array | Date | Value[] | ValueObject | Map<Value, Value>

export interface ValueObject {
  [member: string]: Value
}

export function isBytes(value: unknown): value is Uint8Array {
  return types.isUint8Array(value)
}

export function isDate(value: unknown): value is Date {
  return types.isDate(value)
}

export function isMap(value: unknown): value is Map<Value, Value> {
  return types.isMap(value)
}

export function isNumeric(value: unknown): value is number | bigint | Decimal {
  return typeof value === 'number' || typeof value === 'bigint' || isDecimal(value)
}

export function isObject(value: unknown): value is ValueObject {
  if (typeof value !== 'object' || value === null) return false
  const prototype: unknown = Object.getPrototypeOf(value)
  // The second test covers objects from another realm.
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null
}

/** Reads an own member, so that names such as `constructor` are ordinary data. */
export function getMember(object: ValueObject, name: string): Value | undefined {
  const value = object[name]
  return value !== undefined && Object.hasOwn(object, name) ? value : undefined
}

/** Sets an own member, so that `__proto__` is ordinary data. */
export function setMember<T>(object: Record<string, T>, name: string, value: T): void {
  if (name !== '__proto__') object[name] = value
  else Object.defineProperty(object, name, { value, enumerable: true, writable: true, configurable: true })
}

/** An integer in its usual form: a `number` if that is exact. */
export function narrowInteger(value: bigint): number | bigint {
  const near = Number(value)
  return Number.isSafeInteger(near) ? near : value
}

/** The same bytes as a Buffer, without a copy. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength)
}

/** Names a value's kind for an error message, without giving away its content. */
export function kindOf(value: Value | undefined): string {
  if (value === undefined) return 'nothing'
  if (value === null) return 'null'
  if (typeof value === 'string') return 'text'
  if (typeof value === 'boolean') return 'a boolean'
  if (isNumeric(value)) return 'a number'
  if (Array.isArray(value)) return 'an array'
  if (isBytes(value)) return 'bytes'
  return isDate(value) ? 'a time' : 'an object'
}
