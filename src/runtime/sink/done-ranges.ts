/*
 * Writes finish out of order, so records beyond a committed offset may be stored already. The commit's metadata lists
 * them, and the next owner of the partition passes them over. Its form is `millrace:<offset>:<gap>,<length>,...`,
 * where each gap counts from the end of the range before. Anything else there, or another offset, is ignored.
 */

/** From its first offset up to, but not including, its second. */
export type Range = readonly [from: number, to: number]

/** Below the broker's default `offset.metadata.max.bytes`. Ranges that do not fit are only delivered again. */
const MOST_CHARACTERS = 4000

export function encodeRanges(offset: number, ranges: readonly Range[]): string {
  let text = ''
  let end = offset
  for (const [from, to] of ranges) {
    if (text.length > MOST_CHARACTERS) break
    text += `${text && ','}${from - end},${to - from}`
    end = to
  }
  return text && `millrace:${offset}:${text}`
}

export function decodeRanges(offset: number, metadata = ''): Range[] {
  const [, at, list] = /^millrace:(\d+):(\d+,\d+(?:,\d+,\d+)*)$/.exec(metadata) ?? []
  if (!list || Number(at) !== offset) return []
  const numbers = list.split(',').map(Number)
  const ranges: Range[] = []
  for (let index = 0, end = offset; index < numbers.length; index += 2) {
    const from = end + numbers[index]!
    end = from + numbers[index + 1]!
    ranges.push([from, end])
  }
  return ranges
}
