import { RecordError, type SinkRecord, type Value, compileRecordRef } from '../../../api/index.ts'
import { compileJsonPath } from '../json-path/index.ts'

/** Where one part of a message comes from. */
export interface Selector {
  /** As it was configured. */
  readonly text: string
  /** Whether it is a path into the record's value. */
  readonly inValue: boolean
  readonly isConstant: boolean
  /** Gives undefined if nothing is there. */
  read(record: SinkRecord, document: Value): Value | undefined
}

export function compileSelector(text: string): Selector {
  const ref = compileRecordRef(text)
  if (ref) return { text, inValue: false, isConstant: /^\s*const/i.test(text), read: ref }
  const path = compileJsonPath(text)
  return {
    text,
    inValue: true,
    isConstant: false,
    read: path.definite ? (_, document) => path(document) : (_, document) => onlyMatch(path(document)),
  }
}

/** No part of a message can be a list, so a filter or wildcard stands for its one match. */
function onlyMatch(matches: Value | undefined): Value | undefined {
  if (!Array.isArray(matches)) return undefined
  if (matches.length > 1) throw new RecordError(`found ${matches.length} matches, but one is needed`)
  return matches[0]
}
