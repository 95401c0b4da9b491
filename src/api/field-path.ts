import { type Value, getMember, isObject } from './values.ts'

/** The member names that lead to a field, from the outside in. */
export type FieldPath = readonly string[]

export type FieldSyntax = 'V1' | 'V2'

const MAX_STEPS = 100

/**
 * Reads a field as Kafka Connect spells it. In V1 the text is one name. In V2 dots part the names, and backticks
 * around a name keep its dots; inside them, a backtick that a dot follows is escaped with a backslash.
 */
export function parseFieldPath(text: string, syntax: FieldSyntax): FieldPath {
  if (syntax === 'V1') return [text]
  const step = /(?:`(.*?)(?<!\\)`|(?!`)([^.]*))(\.|$)/sy
  const names: string[] = []
  while (names.length < MAX_STEPS) {
    const [, quoted, plain, dot] = step.exec(text) ?? []
    const name = quoted?.replaceAll('\\`.', '`.') ?? plain
    if (name === undefined) throw new Error(`The path ${text} opens a backtick and does not close it`)
    names.push(name)
    if (dot === '') return names
  }
  throw new Error(`A path may have at most ${MAX_STEPS} steps`)
}

/** The value at the end of a path; undefined if the path leads nowhere. */
export function valueAtPath(value: Value, path: FieldPath): Value | undefined {
  let found: Value | undefined = value
  for (const name of path) found = isObject(found) ? getMember(found, name) : undefined
  return found
}
