/*
 * Writes finish out of order, so records beyond a committed offset may be stored already. The commit's metadata lists
 * them, and the next owner of the partition passes them over. Its form is `millrace:<offset>:<gap>,<length>,...`,
 * where each gap counts from the end of the range before. For each record of several entries that is partly stored,
 * `;<distance from the offset>/<entries>/<gap>,<length>,...` follows. Anything else, or another offset, is ignored.
 */

/** From its first number up to, but not including, its second. */
export type Range = readonly [from: number, to: number]

export interface PartlyStored {
  readonly offset: number
  readonly parts: number
  readonly stored: readonly number[]
}

interface Ahead {
  readonly ranges: Range[]
  readonly partial: PartlyStored[]
}

/** Below the broker's default `offset.metadata.max.bytes`. What does not fit is only delivered again. */
const MOST_CHARACTERS = 4000
/** In all the records of one commit. */
const MOST_PARTS = 1_000_000
const COUNT = String.raw`\d{1,12}`
const LIST = `(?:${COUNT},${COUNT}(?:,${COUNT},${COUNT})*)?`
const FORM = new RegExp(String.raw`^millrace:(\d+):(${LIST})((?:;${COUNT}/${COUNT}/${LIST})*)$`)

/** Fills up in offset order: an entry that is written again must not overwrite a later one that is passed over. */
export function encodeAhead(offset: number, { ranges, partial }: Ahead): string {
  const startOf = (item: Range | PartlyStored): number => ('offset' in item ? item.offset : item[0])
  let list = ''
  let records = ''
  let end = offset
  for (const item of [...ranges, ...partial].sort((a, b) => startOf(a) - startOf(b))) {
    const room = MOST_CHARACTERS - list.length - records.length
    if (room <= 0) break
    if ('offset' in item) {
      records += `;${item.offset - offset}/${item.parts}/${listOf(0, rangesOf(item.stored), room)}`
    } else {
      list += (list && ',') + listOf(end, [item], room)
      end = item[1]
    }
  }
  return list || records ? `millrace:${offset}:${list}${records}` : ''
}

export function decodeAhead(offset: number, metadata = ''): Ahead {
  const [, at, list = '', records = ''] = FORM.exec(metadata) ?? []
  if (Number(at) !== offset) return { ranges: [], partial: [] }
  let room = MOST_PARTS
  const partial = records
    .split(';')
    .slice(1)
    .flatMap((record) => {
      const [distance, parts, stored] = record.split('/')
      const ranges = parseList(0, stored!)
      if ((ranges.at(-1)?.[1] ?? 0) > Number(parts) || (room -= Number(parts)) < 0) return []
      const numbers = ranges.flatMap(([from, to]) => Array.from({ length: to - from }, (_, index) => from + index))
      return [{ offset: offset + Number(distance), parts: Number(parts), stored: numbers }]
    })
  return { ranges: parseList(offset, list), partial }
}

/** The fewest ranges that cover the numbers and the ranges given, in order. */
export function rangesOf(numbers: readonly number[], others: readonly Range[] = []): Range[] {
  const merged: [number, number][] = []
  const all = [...others, ...numbers.map((number): Range => [number, number + 1])]
  for (const [from, to] of all.sort(([a], [b]) => a - b)) {
    const last = merged.at(-1)
    if (last && from <= last[1]) last[1] = Math.max(last[1], to)
    else merged.push([from, to])
  }
  return merged
}

function listOf(start: number, ranges: readonly Range[], room: number): string {
  let text = ''
  let end = start
  for (const [from, to] of ranges) {
    if (text.length > room) break
    text += `${text && ','}${from - end},${to - from}`
    end = to
  }
  return text
}

function parseList(start: number, list: string): Range[] {
  const numbers = list ? list.split(',').map(Number) : []
  const ranges: Range[] = []
  for (let index = 0, end = start; index < numbers.length; index += 2) {
    const from = end + numbers[index]!
    end = from + numbers[index + 1]!
    ranges.push([from, end])
  }
  return ranges
}
