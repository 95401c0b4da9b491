import { type Value, getMember, isNumeric, isObject, kindOf, parseNumber } from '../../../api/index.ts'
import { compareNumbers, compareTexts } from './numbers.ts'
import type { Run } from './run.ts'

type Side = Value | undefined

/** Gives undefined for operands that it cannot take. As in Jayway, the whole filter then rejects the item. */
type Operator = (left: Side, right: Side, run: Run) => boolean | undefined

export const OPERATORS: ReadonlyMap<string, Operator> = new Map<string, Operator>([
  ['==', equals],
  ['!=', not(equals)],
  ['===', strictlyEquals],
  ['!==', not(strictlyEquals)],
  ['<', (left, right) => order(left, right) < 0],
  ['<=', (left, right) => order(left, right) <= 0],
  ['>', (left, right) => order(left, right) > 0],
  ['>=', (left, right) => order(left, right) >= 0],
  ['in', isIn],
  ['nin', not(isIn)],
  ['subsetof', betweenLists((left, isInRight) => left.every(isInRight))],
  ['anyof', betweenLists((left, isInRight) => left.some(isInRight))],
  ['noneof', betweenLists((left, isInRight) => !left.some(isInRight))],
  ['contains', contains],
  ['size', (left, right) => hasLength(left) && isNumeric(right) && left.length === Math.trunc(Number(right))],
  ['empty', isEmpty],
])

function not(operator: Operator): Operator {
  return (left, right, run) => {
    const result = operator(left, right, run)
    return result === undefined ? undefined : !result
  }
}

/** Text on the left is compared with a number's spelling, and a number on the left with the value of text. */
function equals(left: Side, right: Side, run: Run): boolean {
  if (typeof left === 'string' && isNumeric(right)) return left === String(right)
  const other = isNumeric(left) && typeof right === 'string' ? looseNumber(right) : right
  return isNumeric(left) && isNumeric(other) ? compareNumbers(left, other) === 0 : isSame(left, other, run)
}

/** Java also reads `+5`, `007` and `.5`. */
function looseNumber(text: string): Side {
  return parseNumber(text.replace(/^(?:\+|(-))?(?=\.?\d)0*(\d?)/, (_, sign = '', digit) => `${sign}${digit || '0'}`))
}

function strictlyEquals(left: Side, right: Side, run: Run): boolean {
  return kindOf(left) === kindOf(right) && equals(left, right, run)
}

/** Inside arrays and objects Java tells 1 from 1.0. */
function isSame(left: Side, right: Side, run: Run): boolean {
  run.inspect(left)
  if (isNumeric(left) && isNumeric(right)) return isWhole(left) === isWhole(right) && compareNumbers(left, right) === 0
  if (Array.isArray(left) && Array.isArray(right)) {
    return left.length === right.length && left.every((item, at) => isSame(item, right[at], run))
  }
  if (!isObject(left) || !isObject(right)) return left !== undefined && left === right
  const [names, others] = [Object.keys(left), Object.keys(right)]
  run.spend(names.length + others.length)
  return names.length === others.length && names.every((name) => isSame(left[name], getMember(right, name), run))
}

function isWhole(value: Value): boolean {
  return typeof value === 'bigint' || Number.isInteger(value)
}

/** NaN, which fails every comparison, unless both are numbers or both are text. */
function order(left: Side, right: Side): number {
  if (isNumeric(left) && isNumeric(right)) return compareNumbers(left, right)
  return typeof left === 'string' && typeof right === 'string' ? compareTexts(left, right) : Number.NaN
}

function isIn(item: Side, list: Side, run: Run): boolean | undefined {
  if (!Array.isArray(list)) return isObject(list) ? false : undefined
  return list.some((other) => {
    run.inspect(other)
    return equals(item, other, run)
  })
}

function betweenLists(test: (left: Value[], isInRight: (item: Value) => unknown) => boolean): Operator {
  return (left, right, run) => {
    if (!Array.isArray(right)) return isObject(right) ? false : undefined
    if (!Array.isArray(left)) return isObject(left) ? false : undefined
    run.spend(left.length)
    return test(left, (item) => isIn(item, right, run))
  }
}

function contains(left: Side, right: Side, run: Run): boolean {
  if (typeof left === 'string') return typeof right === 'string' && left.includes(right)
  return isIn(right, left, run) === true
}

function hasLength(value: Side): value is string | Value[] {
  return typeof value === 'string' || Array.isArray(value)
}

function isEmpty(left: Side, right: Side, run: Run): boolean | undefined {
  const content = isObject(left) ? Object.keys(left) : left
  if (!hasLength(content)) return false
  if (content !== left) run.spend(content.length)
  return typeof right === 'boolean' ? (content.length === 0) === right : undefined
}
