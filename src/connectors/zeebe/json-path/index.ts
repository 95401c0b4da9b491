import type { Value } from '../../../api/index.ts'
import { compileSteps, follow } from './evaluate.ts'
import { parsePath } from './parse.ts'
import { Run } from './run.ts'
import { isDefinite, isPlain } from './syntax.ts'

export interface JsonPath {
  /** Gives undefined if the path is missing. Throws a RecordError if the document makes it too much work. */
  (document: Value): Value | undefined
  /** False if the path has a wildcard, deep scan, slice, union or filter. It then gives an array of its matches. */
  readonly definite: boolean
}

/** Compiles a path in the dialect of Jayway JsonPath 2.8, or throws an error that says what is wrong with it. */
export function compileJsonPath(text: string): JsonPath {
  const { steps } = parsePath(text)
  const definite = steps.every(isDefinite)
  if (steps.every(isPlain)) return Object.assign((document: Value) => follow(document, steps), { definite })
  const read = compileSteps(steps)
  return Object.assign((document: Value) => read(document, new Run(document)), { definite })
}
