import { setTimeout as sleep } from 'node:timers/promises'

export { freePort } from '../../src/dev/ports.ts'

/** Calls `check` until it stops throwing, and gives its result. Throws its last error when time is up. */
export async function eventually<T>(check: () => T | Promise<T>, timeoutMs = 30_000): Promise<T> {
  const deadline = performance.now() + timeoutMs
  for (let delay = 10; ; delay = Math.min(delay * 1.5, 200)) {
    try {
      return await check()
    } catch (error) {
      if (performance.now() > deadline) throw error
    }
    await sleep(delay)
  }
}
