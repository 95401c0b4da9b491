import type { ValueObject } from '../api/index.ts'

const SAMPLE_EVERY = 251
const SAMPLES_KEPT = 8

/**
 * V8 turns an object that is built one computed name at a time into a slow dictionary at about 20 members, unless
 * another object of that shape is alive. So pass each new object through this, which keeps a few blank copies.
 */
export function shapeKeeper(): (object: ValueObject) => ValueObject {
  const kept: ValueObject[] = []
  let count = 0
  return (object) => {
    if (count++ % SAMPLE_EVERY !== 0) return object
    const blank = Object.fromEntries(Object.keys(object).map((name) => [name, null]))
    if (kept.push(blank) > SAMPLES_KEPT) kept.shift()
    return object
  }
}
