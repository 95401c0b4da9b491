import { MAX_VALUES, RecordError, type Value, isBytes, isMap, isObject } from '../api/index.ts'

/** Text that a schema lends to every value, such as a field's name, counts as one value for this many characters. */
const CHARACTERS_PER_VALUE = 32

/** Counts the values of one record. A schema fills in nulls, names and defaults, so a few bytes can stand for any number. */
export class Allowance {
  #left = MAX_VALUES

  renew(): void {
    this.#left = MAX_VALUES
  }

  spend(values: number): void {
    if ((this.#left -= values) < 0) throw new RecordError(`With its schema it makes more than ${MAX_VALUES} values`)
  }
}

// Defaults nest and share their parts, so weighing each anew could take exponential time.
const weights = new WeakMap<object, number>()

/** What something that a schema holds counts as, each time that a record uses it. */
export function weightOf(value: Value): number {
  if (typeof value === 'string' || isBytes(value)) return 1 + Math.floor(value.length / CHARACTERS_PER_VALUE)
  if (!Array.isArray(value) && !isMap(value) && !isObject(value)) return 1
  let weight = weights.get(value)
  if (weight === undefined) {
    const parts = Array.isArray(value) ? value : (isMap(value) ? [...value] : Object.entries(value)).flat()
    weights.set(value, (weight = parts.reduce<number>((sum, part) => sum + weightOf(part), 1)))
  }
  return weight
}
