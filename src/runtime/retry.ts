import { type Awaitable, backoffMs, errorKind, errorMessage, pause } from '../api/index.ts'
import type { TaskScope } from './task.ts'

/** Repeats after a RetriableError, showing the stall, until the attempt succeeds. Undefined if the signal aborts. */
export async function retrying<T>(
  what: string,
  attempt: () => Awaitable<T>,
  { stalls, stats }: Pick<TaskScope, 'stalls' | 'stats'>,
  signal: AbortSignal,
): Promise<T | undefined> {
  try {
    for (let failures = 1; !signal.aborted; failures++) {
      try {
        return await attempt()
      } catch (error) {
        if (errorKind(error) !== 'retriable') throw error
        stalls.set(what, errorMessage(error))
        stats.retries++
        await pause(backoffMs(failures), signal)
      }
    }
    return undefined
  } finally {
    stalls.set(what)
  }
}
