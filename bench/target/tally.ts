import type { Counts, Plan } from './plan.ts'

/** Counts one pass, and tells the benchmark of its first and its last record. */
export class Tally {
  readonly counts: Counts = { arrived: 0, repeats: 0, overtakes: 0, longestSilenceMs: 0, jobMs: [] }
  readonly #seen: Uint8Array
  #lastAt: number | undefined
  #done = false

  constructor(readonly plan: Plan) {
    this.#seen = new Uint8Array(plan.records + 1)
  }

  add(value: number): void {
    if (this.plan.summed) this.counts.arrived += value
    else if (this.#seen[value]!++ === 0) this.counts.arrived++
    else this.counts.repeats++
  }

  /** Call it after the `add`s of one read. Sends the answer once the plan's delay is over. */
  answer(send: () => void): void {
    if (this.plan.delayMs) setTimeout(send, this.plan.delayMs)
    else send()
    if (this.counts.arrived === 0 || this.#done) return
    const now = performance.now()
    if (this.#lastAt === undefined) this.report('first')
    this.counts.longestSilenceMs = Math.max(this.counts.longestSilenceMs, now - (this.#lastAt ?? now))
    this.#lastAt = now
    this.#done = this.counts.arrived >= this.plan.records
    if (this.#done) this.report('last')
  }

  report(event: 'first' | 'last' | 'counts'): void {
    process.send!([event, this.counts])
  }
}

export function integerAt(text: string, start: number): number {
  let value = 0
  for (let at = start, digit; (digit = text.charCodeAt(at) - 48) >= 0 && digit <= 9; at++) value = value * 10 + digit
  return value
}
