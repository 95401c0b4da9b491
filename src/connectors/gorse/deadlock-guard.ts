import { type Logger, errorMessage } from '../../api/index.ts'

/**
 * On Postgres and MySQL, Gorse locks a request's users and items in random order, so requests that share some can
 * deadlock, even after their feedback is stored. Repeating those would count it twice, so the first deadlock ends
 * concurrent writing.
 */
export function deadlockGuard(log: Logger): (write: () => Promise<void>) => Promise<void> {
  const running = new Set<Promise<void>>()
  let inTurn = false
  return async (write) => {
    while (inTurn && running.size > 0) await Promise.allSettled(running)
    const attempt = write()
    running.add(attempt)
    try {
      await attempt
    } catch (error) {
      if (!inTurn && /deadlock/i.test(errorMessage(error))) {
        inTurn = true
        log.warn(
          "Gorse's database reported a deadlock, so this task now sends one request at a time. " +
            'Set gorse.max.in.flight=1 and tasks.max=1 to prevent the first one too',
        )
      }
      throw error
    } finally {
      running.delete(attempt)
    }
  }
}
