import { RecordError, type SinkRecord, type Value, compileRecordRef } from '../../../api/index.ts'
import { compileJsonPath } from '../json-path/index.ts'

/** Where one part of a message comes from. */
export interface Selector {
  /** As it was configured. */
  readonly text: string
  /** A `path` and a `search`, which has a filter or wildcard, read the value; `record` reads what lies outside it. */
  readonly kind: 'path' | 'search' | 'record' | 'constant'
  /** Gives undefined if nothing is there. */
  read(record: SinkRecord, document: Value): Value | undefined
}

export function compileSelector(text: string): Selector {
  const ref = compileRecordRef(text)
  if (ref) return { text, kind: /^\s*const/i.test(text) ? 'constant' : 'record', read: ref }
  const path = compileJsonPath(text)
  if (path.definite) return { text, kind: 'path', read: (_, document) => path(document) }
  return { text, kind: 'search', read: (_, document) => onlyMatch(path(document)) }
}

export function readsValue(selector: Selector | undefined): boolean {
  return selector?.kind === 'path' || selector?.kind === 'search'
}

/** No part of a message can be a list, so a search stands for its one match. */
function onlyMatch(matches: Value | undefined): Value | undefined {
  if (!Array.isArray(matches)) return undefined
  if (matches.length > 1) throw new RecordError(`found ${matches.length} matches, but one is needed`)
  return matches[0]
}
