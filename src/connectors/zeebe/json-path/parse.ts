import { FUNCTIONS } from './functions.ts'
import { readCondition } from './parse-filter.ts'
import { readItems, readLiteral, readText } from './parse-literal.ts'
import { COMMA, Scanner } from './scanner.ts'
import type { Operand, Path, Step } from './syntax.ts'

const MAX_LENGTH = 10_000
const NAME = /[^\s.*[\]()][^\s.[\]()]*/y
/** Inside a filter or an argument list, operators and commas end a name too. */
const INNER_NAME = /(?!\*)(?:(?!&&|\|\|)[^\s.[\](),<>=!~])+/y
const INTEGER = /-?\d{1,9}/y

/** Reads Jayway's syntax. Forms that Jayway misreads in silence are refused, so that none changes its meaning. */
export function parsePath(input: string): Path {
  const text = input.trim()
  if (text === '') throw new Error('The path is empty')
  if (text.length > MAX_LENGTH) throw new Error(`The path is longer than ${MAX_LENGTH} characters`)
  const scanner = new Scanner(/^[$@]/.test(text) ? text : `$.${text}`)
  const { steps } = readPath(scanner, NAME)
  if (scanner.sees(/\s/y)) scanner.fail("A name with a space needs brackets, as in $['my name']")
  if (!scanner.done) scanner.fail('Expected . or [')
  return { relative: false, steps }
}

function readPath(scanner: Scanner, name: RegExp): Path {
  const relative = scanner.take(/[$@]/y) === '@'
  const steps: Step[] = []
  while (scanner.sees(/[.[]/y)) {
    if (steps.at(-1)?.kind === 'function') scanner.fail('A function must end its path')
    if (scanner.take(/\.\.?/y) === '..') steps.push({ kind: 'scan' })
    steps.push(scanner.take(/\[\s*/y) ? readBracket(scanner) : readDotted(scanner, name))
  }
  return { relative, steps: settle(scanner, steps, relative) }
}

function readDotted(scanner: Scanner, pattern: RegExp): Step {
  if (scanner.take(/\*/y)) return { kind: 'wildcard' }
  const name = scanner.need(pattern, 'a name, * or [')
  if (!scanner.take(/\(\s*/y)) return { kind: 'member', name }
  const [least, most] =
    FUNCTIONS.get(name)?.arity ?? scanner.fail(`The function ${name} is not one of ${[...FUNCTIONS.keys()].join(', ')}`)
  const args = readItems(scanner, /\s*\)/y, ')', () => readArgument(scanner))
  if (args.length < least || args.length > most)
    scanner.fail(`${name}() takes ${most ? 'one argument' : 'no arguments'}`)
  return { kind: 'function', name, args }
}

/** Jayway drops or doubles what the last check refuses. */
function readArgument(scanner: Scanner): Operand {
  if (scanner.sees(/"(?:[^"\\]|\\[^"])*?(?:[,()]|\\")/sy)) {
    scanner.fail('In an argument, write a comma as \\u002c, a quote as \\u0022 and brackets as \\u0028 and \\u0029')
  }
  if (!scanner.sees(/[$"{\d-]/y)) scanner.fail('Expected a path from $, a number, an object or text in double quotes')
  return readOperand(scanner)
}

function readOperand(scanner: Scanner): Operand {
  return scanner.sees(/[$@]/y) ? { path: readPath(scanner, INNER_NAME) } : { literal: readLiteral(scanner) }
}

function readBracket(scanner: Scanner): Step {
  const step = readSelector(scanner)
  scanner.need(/\s*]/y, ']')
  return step
}

function readSelector(scanner: Scanner): Step {
  if (scanner.take(/\*/y)) return { kind: 'wildcard' }
  if (scanner.take(/\?\s*\(\s*/y)) {
    const condition = scanner.nested(() => readCondition(scanner, readOperand))
    scanner.need(/\s*\)/y, '&&, || or )')
    return { kind: 'filter', condition }
  }
  if (scanner.sees(/['"]/y)) {
    const names = scanner.list(COMMA, () => readText(scanner))
    return names.length === 1 ? { kind: 'member', name: names[0]! } : { kind: 'members', names }
  }
  if (scanner.sees(/(?:-?\d+\s*)?:/y)) return readSlice(scanner)
  const indexes = scanner.list(COMMA, () => Number(scanner.need(INTEGER, 'a quoted name, an index, a slice, * or ?(')))
  return indexes.length === 1 ? { kind: 'index', index: indexes[0]! } : { kind: 'union', indexes }
}

function readSlice(scanner: Scanner): Step {
  const from = readBound(scanner)
  scanner.need(/\s*:\s*/y, 'a colon')
  const to = readBound(scanner)
  if (scanner.sees(/\s*:/y)) scanner.fail('A slice cannot have a step')
  if (from === undefined && to === undefined) scanner.fail('A slice needs a bound; [*] gives all elements')
  if (from !== undefined && to !== undefined && from < 0 !== to < 0) {
    scanner.fail('Both bounds of a slice must count from the same end')
  }
  return { kind: 'slice', from, to }
}

function readBound(scanner: Scanner): number | undefined {
  const text = scanner.take(INTEGER)
  return text === undefined ? undefined : Number(text)
}

/** Applies the rules that depend on where in its path a step stands. */
function settle(scanner: Scanner, steps: readonly Step[], relative: boolean): Step[] {
  const last = steps.at(-1)
  if (last?.kind === 'function' && steps.some((step) => step.kind === 'scan')) {
    const before = steps.slice(0, -1)
    if (before.at(-1)?.kind === 'scan') scanner.fail('A function cannot follow .. directly')
    if (before[0]?.kind === 'scan') {
      // A function after a leading deep scan takes all matches together, and counts what is in them.
      const { overScan } = FUNCTIONS.get(last.name)!
      if (!overScan || relative || last.args.length > 0) scanner.fail(`This ${last.name}() cannot follow a deep scan`)
      if (overScan === 'children') before.push({ kind: 'wildcard' })
      return [{ ...last, args: [{ path: { relative, steps: settle(scanner, before, relative) } }] }]
    }
  }
  if (steps.some((step, at) => step.kind === 'scan' && !isSoundScan(steps.slice(at + 1)))) {
    scanner.fail('A path cannot go on after ..* or ..[index]. Name a member after .., as in $..items[*].id')
  }
  return last?.kind === 'members' ? steps.with(-1, { kind: 'pick', names: last.names }) : [...steps]
}

/** Where more follows `..*` or `..[0]`, Jayway's result depends on what it read before, but for `..[0].name`. */
function isSoundScan([target, ...rest]: readonly Step[]): boolean {
  if (rest.length === 0 || ['member', 'members', 'filter'].includes(target!.kind)) return true
  return target?.kind === 'index' && target.index >= 0 && rest.length === 1 && rest[0]?.kind === 'member'
}
