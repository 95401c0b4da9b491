const BRAND = Symbol.for('millrace.decimal')

/** A number kept as its JSON text, because a double would change its digits or turn `10.0` into `10`. */
export class Decimal {
  /** @param text a number in JSON syntax */
  constructor(readonly text: string) {}

  get [BRAND](): true {
    return true
  }

  toString(): string {
    return this.text
  }

  /** The nearest double. */
  valueOf(): number {
    return Number(this.text)
  }
}

export function isDecimal(value: unknown): value is Decimal {
  return typeof value === 'object' && value !== null && BRAND in value
}
