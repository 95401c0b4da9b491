import { setImmediate } from 'node:timers/promises'

/** Settles as the promise does, or rejects with the signal's reason. The work behind the promise goes on. */
export function abortable<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason)
    signal.addEventListener('abort', abort)
    void promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort))
    if (signal.aborted) abort()
  })
}

/** Runs one at a time. Callers share a run, but never one that began before their call. */
export function coalesce<T>(run: () => Promise<T>): () => Promise<T> {
  let running: Promise<unknown> = Promise.resolve()
  let next: Promise<T> | undefined
  return () => {
    if (!next) {
      next = running.then(() => {
        next = undefined
        return run()
      })
      running = next.catch(() => {})
    }
    return next
  }
}

/** Wakes those who wait for some state to change. */
export class Wakeup {
  readonly #waiting = new Set<() => void>()

  /** Resolves at the next `wake`, or when the signal aborts. */
  wait(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => {
        this.#waiting.delete(done)
        signal?.removeEventListener('abort', done)
        resolve()
      }
      this.#waiting.add(done)
      signal?.addEventListener('abort', done)
      if (signal?.aborted) done()
    })
  }

  wake(): void {
    for (const done of this.#waiting) done()
  }
}

const TIME_SLICE_MS = 10
let sliceStart = 0

/** Lets heartbeats and requests through, if a loop has kept the thread for long. */
export async function breathe(): Promise<void> {
  if (performance.now() - sliceStart < TIME_SLICE_MS) return
  await setImmediate()
  sliceStart = performance.now()
}
