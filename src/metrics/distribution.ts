/** Counts of observed values in fixed buckets. Observing allocates nothing. */
export class Distribution {
  /** One more than the bounds: the last is for values above them all. Not cumulative. */
  readonly counts: Float64Array
  count = 0
  sum = 0
  max = 0

  constructor(readonly bounds: readonly number[] = []) {
    this.counts = new Float64Array(bounds.length + 1)
  }

  observe(value: number): void {
    let bucket = 0
    while (bucket < this.bounds.length && value > this.bounds[bucket]!) bucket++
    this.counts[bucket]!++
    this.count++
    this.sum += value
    if (value > this.max) this.max = value
  }
}
