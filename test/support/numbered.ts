import type { Message } from 'kafkajs'

export function range(count: number, from = 0): number[] {
  return Array.from({ length: count }, (_, index) => from + index)
}

/** Records whose values are their numbers, over a few keys. */
export function numbered(count: number, from = 0, keys = 20): Message[] {
  return range(count, from).map((number) => ({ key: `k${number % keys}`, value: String(number) }))
}

export function sorted(values: Iterable<unknown>): number[] {
  return [...values].map(Number).sort((a, b) => a - b)
}
