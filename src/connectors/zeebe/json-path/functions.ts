import {
  Decimal,
  RecordError,
  type Value,
  isNumeric,
  isObject,
  javaDouble,
  javaNumber,
  kindOf,
  parseNumber,
} from '../../../api/index.ts'
import { type Numeric, compareNumbers } from './numbers.ts'

interface PathFunction {
  /** The fewest and the most arguments. */
  readonly arity: readonly [number, number]
  /** After a leading deep scan: whether its argument is the matches or what is in them. */
  readonly overScan?: 'matches' | 'children'
  /** Gives undefined where there is no answer, as for the sum of no numbers. */
  apply(subject: Value, args: readonly Value[]): Value | undefined
}

const NONE = [0, 0] as const
const ANY = [0, Infinity] as const

const length: PathFunction = {
  arity: NONE,
  overScan: 'children',
  apply(subject, [scanned = subject]) {
    if (Array.isArray(scanned)) return scanned.length
    return isObject(scanned) ? Object.keys(scanned).length : null
  },
}

export const FUNCTIONS: ReadonlyMap<string, PathFunction> = new Map<string, PathFunction>([
  ['length', length],
  ['size', length],
  ['keys', { arity: NONE, apply: (subject) => (isObject(subject) ? Object.keys(subject) : null) }],
  ['first', { arity: NONE, apply: (subject) => itemsOf(subject).at(0) }],
  ['last', { arity: NONE, apply: (subject) => itemsOf(subject).at(-1) }],
  ['index', { arity: [1, 1], apply: (subject, [at]) => (isNumeric(at) ? itemsOf(subject).at(Number(at)) : undefined) }],
  ['append', { arity: ANY, apply: (subject, args) => (Array.isArray(subject) ? [...subject, ...args] : subject) }],
  ['concat', { arity: ANY, overScan: 'matches', apply: concat }],
  ['sum', aggregate(sum)],
  ['min', aggregate((numbers) => extreme(numbers, -1))],
  ['max', aggregate((numbers) => extreme(numbers, 1))],
  ['avg', aggregate((numbers) => double(total(numbers) / numbers.length))],
  ['stddev', aggregate(standardDeviation)],
])

function itemsOf(subject: Value): Value[] {
  return Array.isArray(subject) ? subject : []
}

function concat(subject: Value, args: readonly Value[]): string {
  const own = itemsOf(subject).filter((item) => typeof item === 'string')
  return own.join('') + args.flat().map(concatPart).join('')
}

function concatPart(value: Value): string {
  if (value === null) return ''
  if (isNumeric(value)) return javaNumber(value)
  if (typeof value !== 'object') return String(value)
  throw new RecordError(`concat() joins text, numbers and booleans, but was given ${kindOf(value)}`)
}

function aggregate(compute: (numbers: Numeric[]) => Value): PathFunction {
  return {
    arity: ANY,
    overScan: 'matches',
    apply(subject, args) {
      const numbers = [...itemsOf(subject), ...args.flat()].filter(isNumeric)
      return numbers.length > 0 ? compute(numbers) : undefined
    },
  }
}

function total(numbers: readonly Numeric[]): number {
  return numbers.reduce<number>((soFar, number) => soFar + Number(number), 0)
}

/** Integers too long for a double are added exactly. */
function sum(numbers: Numeric[]): Value {
  const near = total(numbers)
  const long = !Number.isSafeInteger(near) || numbers.some((number) => typeof number === 'bigint')
  if (!long || !numbers.every((number) => typeof number === 'bigint' || Number.isInteger(number))) return double(near)
  return (
    parseNumber(String(numbers.reduce<bigint>((soFar, number) => soFar + BigInt(String(number)), 0n))) ?? double(near)
  )
}

/** A number that a double would change is given as it is. */
function extreme(numbers: Numeric[], direction: 1 | -1): Value {
  const best = numbers.reduce((a, b) => (direction * compareNumbers(b, a) > 0 ? b : a))
  return compareNumbers(best, Number(best)) === 0 ? double(Number(best)) : best
}

function standardDeviation(numbers: Numeric[]): Value {
  const { length: count } = numbers
  const [plain, squares] = [total(numbers), total(numbers.map((number) => Number(number) * Number(number)))]
  return double(Math.sqrt(Math.max(0, squares / count - (plain * plain) / count / count)))
}

/** Spelt as Java spells a double (`6.0`, `1.0E7`), since the result may become a correlation key. */
function double(value: number): Value {
  return Number.isFinite(value) ? new Decimal(javaDouble(value)) : value
}
