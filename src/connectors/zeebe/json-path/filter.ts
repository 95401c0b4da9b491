import { type JavaRegex, type Value, compileJavaRegex, isNumeric } from '../../../api/index.ts'
import { OPERATORS } from './operators.ts'
import type { Read, Run } from './run.ts'
import type { Condition, Operand } from './syntax.ts'

/** Undefined rejects the item, whatever negations and alternatives stand around the test. */
export type Test = (item: Value, run: Run) => boolean | undefined

const WORK_PER_MATCH = 100
const MAX_REMEMBERED = 1000
const MAX_REMEMBERED_LENGTH = 200

export function compileCondition(condition: Condition, compileOperand: (operand: Operand) => Read): Test {
  switch (condition.kind) {
    case 'and':
    case 'or':
      return chain(
        condition.parts.map((part) => compileCondition(part, compileOperand)),
        condition.kind === 'and',
      )
    case 'not': {
      const test = compileCondition(condition.part, compileOperand)
      return (item, run) => {
        const result = test(item, run)
        return result === undefined ? undefined : !result
      }
    }
    case 'exists': {
      const read = compileOperand(condition)
      return (item, run) => read(item, run) !== undefined
    }
    case 'compare': {
      const operator = OPERATORS.get(condition.operator)!
      const [left, right] = [compileOperand(condition.left), compileOperand(condition.right)]
      return (item, run) => operator(left(item, run), right(item, run), run)
    }
    case 'regex':
      return matching(compileOperand(condition.subject), condition.pattern, condition.flags)
  }
}

/** Runs tests for as long as they give `neutral`. */
function chain(tests: readonly Test[], neutral: boolean): Test {
  if (tests.length === 1) return tests[0]!
  return (item, run) => {
    for (const test of tests) {
      const result = test(item, run)
      if (result !== neutral) return result
    }
    return neutral
  }
}

/** An array matches if an element does. What has no text, a missing value too, counts as empty text. */
function matching(read: Read, pattern: string, flags: string): Test {
  const matches = rememberingMatcher(compileJavaRegex(pattern, flags))
  return (item, run) =>
    [read(item, run)].flat().some((value) => {
      run.inspect(value)
      const hasText = typeof value === 'string' || typeof value === 'boolean' || isNumeric(value)
      return matches(hasText ? String(value) : '', run)
    })
}

/** A guarded match is slow, and the values that filters look at mostly repeat. */
function rememberingMatcher(regex: JavaRegex): (text: string, run: Run) => boolean {
  const answers = new Map<string, boolean>()
  return (text, run) => {
    // Charged for a known answer too, so that no result depends on earlier documents.
    run.spend(WORK_PER_MATCH)
    let answer = answers.get(text)
    if (answer !== undefined) return answer
    answer = regex.matches(text)
    if (answers.size === MAX_REMEMBERED) answers.clear()
    if (text.length <= MAX_REMEMBERED_LENGTH) answers.set(text, answer)
    return answer
  }
}
