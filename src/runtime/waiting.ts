import { setImmediate } from 'node:timers/promises'

/** Resolves when the signal aborts. */
export function aborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) resolve()
    else signal.addEventListener('abort', () => resolve(), { once: true })
  })
}

/** Whether the promise settled in time. Its rejection is passed on. */
export async function finishesWithin(promise: Promise<unknown>, ms: number): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined
  const late = new Promise<false>((resolve) => (timer = setTimeout(resolve, ms, false)))
  try {
    return await Promise.race([promise.then(() => true), late])
  } finally {
    clearTimeout(timer)
  }
}

/** Runs `react` if the signal aborts before `work` settles. Leaves no listener behind on a long-lived signal. */
export async function onAbortDuring<T>(signal: AbortSignal, react: () => void, work: () => Promise<T>): Promise<T> {
  if (signal.aborted) react()
  signal.addEventListener('abort', react)
  try {
    return await work()
  } finally {
    signal.removeEventListener('abort', react)
  }
}

/** The promise's result, or undefined as soon as the signal aborts. */
export function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  const { promise: result, resolve, reject } = deferred<T | undefined>()
  promise.then(resolve, reject)
  return onAbortDuring(
    signal,
    () => resolve(undefined),
    () => result,
  )
}

interface Deferred<T> {
  readonly promise: Promise<T>
  resolve(this: void, value: T): void
  reject(this: void, error: unknown): void
}

export function deferred<T = void>(): Deferred<T> {
  let settle!: Omit<Deferred<T>, 'promise'>
  const promise = new Promise<T>((resolve, reject) => (settle = { resolve, reject }))
  return { promise, ...settle }
}

/** Wakes all who wait for something to change. They look again for themselves. */
export class Changes {
  private next?: Deferred<void>

  wait(): Promise<void> {
    return (this.next ??= deferred()).promise
  }

  notify(): void {
    this.next?.resolve()
    this.next = undefined
  }

  /** Waits until the test holds, and says whether it does; gives up when the signal aborts. */
  async until(test: () => boolean, signal?: AbortSignal): Promise<boolean> {
    while (!test()) {
      if (signal?.aborted) return false
      await (signal ? unlessAborted(this.wait(), signal) : this.wait())
    }
    return true
  }
}

const SLICE_MS = 10

/** All tasks share one event loop with the heartbeats and the REST API, so a long loop must give way. */
export class TimeSlice {
  private ends = 0

  get over(): boolean {
    return performance.now() > this.ends
  }

  async renew(): Promise<void> {
    await setImmediate()
    this.ends = performance.now() + SLICE_MS
  }
}
