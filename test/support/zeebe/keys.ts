/** Hands out keys as Zeebe does: the partition in the bits above 51, so that they pass 2^53 from partition 4 on. */
export class Keys {
  #count = 0
  #turn = 0

  constructor(readonly partitions: number) {}

  nextPartition(): number {
    return (this.#turn++ % this.partitions) + 1
  }

  next(partition: number): string {
    return String((BigInt(partition) << 51n) + BigInt(++this.#count))
  }
}
