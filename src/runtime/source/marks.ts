import { type SourceMark, stringifyJson } from '../../api/index.ts'

/** The same text for equal source partitions, whatever the order of their members. */
export function markKey(mark: SourceMark): string {
  return stringifyJson(Object.entries(mark).sort(([a], [b]) => (a < b ? -1 : 1)))
}

export function isSameMark(mark: SourceMark, other: SourceMark): boolean {
  for (const name in mark) if (mark[name] !== other[name]) return false
  for (const name in other) if (mark[name] !== other[name]) return false
  return true
}
