import type { Awaitable } from '../api/index.ts'

/** Like `then`, but with no promise and no wait when the value is already there. */
export function andThen<T, R>(value: Awaitable<T>, next: (value: T) => Awaitable<R>): Awaitable<R> {
  return typeof (value as Promise<T>).then === 'function' ? (value as Promise<T>).then(next) : next(value as T)
}
