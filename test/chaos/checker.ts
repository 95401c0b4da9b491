/** What was sent and what arrived, as seen from outside the workers, and the verdict on it. Times are epoch ms. */

export interface Item {
  /** Counts up within a stream. */
  readonly n: number
  /** Items of one key must arrive in order. With none, any order will do. */
  readonly key?: string
  readonly content: string
  readonly at: number
}

export interface Stream {
  readonly sent: readonly Item[]
  /** In the order of arrival. */
  readonly arrived: readonly Item[]
  /** The target keeps only the last item of a key, so a later item stands for the earlier ones. */
  readonly replaces?: boolean
}

export interface Period {
  readonly from: number
  readonly to: number
}

interface Damage {
  readonly lost: number
  readonly invented: number
  readonly changed: number
  readonly outOfOrder: number
}

interface Disturbance {
  readonly repeated: number
  /** How long before the period the oldest repeated item had first arrived. */
  readonly reachMs: number
  /** The longest that an item sent in the period waited in it. */
  readonly gapMs: number
}

export function damageOf(stream: Stream): Damage {
  const sent = new Map(stream.sent.map((item) => [item.n, item]))
  const known = stream.arrived.filter(({ n }) => sent.has(n))
  const delivered = deliveryTimes(stream)
  return {
    lost: stream.sent.filter(({ n }) => !delivered.has(n)).length,
    invented: stream.arrived.length - known.length,
    changed: known.filter(({ n, key, content }) => sent.get(n)!.content !== content || sent.get(n)!.key !== key).length,
    outOfOrder: countOutOfOrder(known, stream.replaces ?? false),
  }
}

export function disturbanceIn(stream: Stream, { from, to }: Period): Disturbance {
  const within = ({ at }: Item): boolean => from <= at && at < to
  const firsts = firstArrivals(stream.arrived)
  const repeats = stream.arrived.filter((item) => within(item) && firsts.get(item.n) !== item)
  const delivered = deliveryTimes(stream)
  return {
    repeated: repeats.length,
    reachMs: greatest(repeats.map(({ n }) => from - firsts.get(n)!.at)),
    gapMs: greatest(stream.sent.filter(within).map(({ n, at }) => Math.min(delivered.get(n) ?? at, to) - at)),
  }
}

/** How many items arrived in the period after a later one of their key. Only a replay may do that. */
export function stepsBack({ arrived }: Stream, { from, to }: Period): number {
  const highest = new Map<string | undefined, number>()
  return arrived.filter(({ n, key, at }) => {
    const before = highest.get(key) ?? n
    highest.set(key, Math.max(before, n))
    return key !== undefined && n < before && from <= at && at < to
  }).length
}

/** When each item first arrived, or was replaced. */
export function deliveryTimes({ sent, arrived, replaces }: Stream): Map<number, number> {
  const times = new Map(Array.from(firstArrivals(arrived), ([n, { at }]) => [n, at]))
  if (!replaces) return times
  const soonest = new Map<string | undefined, number>()
  for (const { n, key } of sent.toReversed()) {
    const at = Math.min(times.get(n) ?? Infinity, soonest.get(key) ?? Infinity)
    soonest.set(key, at)
    if (at < Infinity) times.set(n, at)
  }
  return times
}

function firstArrivals(arrived: readonly Item[]): Map<number, Item> {
  const firsts = new Map<number, Item>()
  for (const item of arrived) if (!firsts.has(item.n)) firsts.set(item.n, item)
  return firsts
}

/** A replay may go back, but nothing new may come after a later item, and no key may end on an old one. */
function countOutOfOrder(arrived: readonly Item[], replaces: boolean): number {
  const seen = new Set<number>()
  const keys = new Map<string, { highest: number; last: number }>()
  let count = 0
  for (const { n, key } of arrived) {
    if (key === undefined) continue
    const { highest = n } = keys.get(key) ?? {}
    // A replay may bring an item that was folded into a later one the first time.
    if (n < highest && !seen.has(n) && !replaces) count++
    seen.add(n)
    keys.set(key, { highest: Math.max(highest, n), last: n })
  }
  return count + [...keys.values()].filter(({ highest, last }) => last < highest).length
}

export function greatest(numbers: readonly number[]): number {
  return numbers.reduce((most, number) => Math.max(most, number), 0)
}
