import { setTimeout } from 'node:timers/promises'

/** The wait after a run of failures: doubling from `firstMs` up to `maxMs`, less up to half at random. */
export function backoffMs(failures: number, firstMs = 100, maxMs = 5000): number {
  return Math.min(maxMs, firstMs * 2 ** (failures - 1)) * (1 - Math.random() / 2)
}

/** Waits, but returns early and without an error when the signal aborts. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => {})
}
