import type { KafkaRecord } from '../../kafka/index.ts'

export interface Pin {
  readonly memory: ArrayBufferLike | undefined
  records: number
}

/**
 * Weighs the buffers that unsettled records keep alive. A record is a view of a whole fetch, so behind a filter a few
 * small ones could hold on to the entire backlog (promise 8).
 */
export class Pins {
  /** Leaves out the buffer that is being read, which is alive anyway. */
  bytes = 0
  private current: Pin = { memory: undefined, records: 0 }
  private readonly earlier = new Map<Pin['memory'], Pin>()

  hold({ key, value, headers }: KafkaRecord): Pin {
    const memory = (value ?? key ?? headers.find((header) => header.value)?.value)?.buffer
    if (memory !== this.current.memory) {
      if (this.current.records > 0) this.keep(this.current)
      this.current = this.earlier.get(memory) ?? { memory, records: 0 }
      this.forget(this.current)
    }
    this.current.records++
    return this.current
  }

  release(pin: Pin): void {
    if (--pin.records === 0) this.forget(pin)
  }

  private keep(pin: Pin): void {
    this.earlier.set(pin.memory, pin)
    this.bytes += pin.memory?.byteLength ?? 0
  }

  private forget({ memory }: Pin): void {
    if (this.earlier.delete(memory)) this.bytes -= memory?.byteLength ?? 0
  }
}
