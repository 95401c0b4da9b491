import { OPERATORS } from './operators.ts'
import type { Scanner } from './scanner.ts'
import { type Condition, type Operand, type Path, isPlain } from './syntax.ts'

type ReadOperand = (scanner: Scanner) => Operand

const LIST_OPERATORS = new Set(['in', 'nin', 'subsetof', 'anyof', 'noneof'])

/** Reads what stands between `[?(` and `)]`. */
export function readCondition(scanner: Scanner, readOperand: ReadOperand): Condition {
  const readAll = (): Condition => ({
    kind: 'and',
    parts: scanner.list(/\s*&&\s*/y, () => readTerm(scanner, readOperand)),
  })
  return { kind: 'or', parts: scanner.list(/\s*\|\|\s*/y, readAll) }
}

function readTerm(scanner: Scanner, readOperand: ReadOperand): Condition {
  if (scanner.take(/!\s*/y)) {
    const bracketed = scanner.sees(/[(!]/y)
    const part = scanner.nested(() => readTerm(scanner, readOperand))
    if (!bracketed && part.kind !== 'exists') scanner.fail('To negate a comparison, put it in brackets: !(@.a == 1)')
    return { kind: 'not', part }
  }
  if (!scanner.take(/\(\s*/y)) return readComparison(scanner, readOperand)
  const condition = scanner.nested(() => readCondition(scanner, readOperand))
  scanner.need(/\s*\)/y, '&&, || or )')
  return condition
}

function readComparison(scanner: Scanner, readOperand: ReadOperand): Condition {
  const left = readOperand(scanner)
  const operator = scanner
    .take(/\s*(?:[<>=!~]+|[a-z]+)\s*/iy)
    ?.trim()
    .toLowerCase()
  if (operator === undefined)
    return 'path' in left ? existence(scanner, left.path) : scanner.fail('Expected an operator')
  if (operator === '=~') {
    const pattern = scanner.need(/\/(?:[^/\\]|\\.)*\//sy, 'a pattern such as /a.*/').slice(1, -1)
    return { kind: 'regex', subject: left, pattern, flags: scanner.take(/[dimsuxU]+/y) ?? '' }
  }
  if (!OPERATORS.has(operator)) {
    scanner.fail(`The operator ${operator} is not one of ${[...OPERATORS.keys(), '=~'].join(' ')}`)
  }
  const right = readOperand(scanner)
  if ('literal' in right) {
    if (LIST_OPERATORS.has(operator) && !Array.isArray(right.literal)) scanner.fail(`${operator} needs a list`)
    if (operator === 'empty' && typeof right.literal !== 'boolean') scanner.fail('empty needs true or false')
  }
  return { kind: 'compare', operator, left, right }
}

/** Jayway finds an indefinite path to exist even with no match, and looks for a `$` path in the item. */
function existence(scanner: Scanner, path: Path): Condition {
  if (path.relative && path.steps.every(isPlain)) return { kind: 'exists', path }
  return scanner.fail(
    'Only a plain path from @ can be tested for existence. Compare this one with a value, or add "empty false"',
  )
}
