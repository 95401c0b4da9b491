import { type Logger, RetriableError, errorKind, errorMessage } from '../../api/index.ts'
import type { GorseClient } from './client.ts'
import { type Feedback, UNADDRESSABLE, feedbackIds } from './entries.ts'
import { DEADLOCK } from './failures.ts'

/*
 * Gorse stores a feedback request in four statements and no transaction: users, items, feedback, cache. It orders the
 * rows of all but the third at random, so on Postgres and MySQL requests that share users or items can deadlock,
 * before or after their feedback is stored.
 */

const POSTGRES_DEADLOCK = /deadlock detected/

type Finding = 'absent' | 'older' | 'present' | 'unclear'

interface Inquiry {
  readonly client: GorseClient
  /** Whether this is the connector's only task. */
  readonly alone: boolean
  readonly signal: AbortSignal
  /** Sends the same rows with the value 0. */
  touch(this: void): Promise<void>
}

function isDeadlock(error: unknown): boolean {
  return DEADLOCK.test(errorMessage(error))
}

/** Lets writes run together until the first deadlock, since each one stalls the database for a second. */
export class Turns {
  readonly #running = new Set<Promise<void>>()
  #oneAtATime = false

  constructor(private readonly log: Logger) {}

  async take(write: () => Promise<void>): Promise<void> {
    while (this.#oneAtATime && this.#running.size > 0) await Promise.allSettled(this.#running)
    const attempt = write()
    this.#running.add(attempt)
    try {
      await attempt
    } catch (error) {
      if (isDeadlock(error) && !this.#oneAtATime) {
        this.#oneAtATime = true
        this.log.warn(
          "Gorse's database reported a deadlock, so this task now sends one request at a time. " +
            'If tasks.max is above 1, lower it: deadlocks between tasks can make feedback count twice',
        )
      }
      throw error
    } finally {
      this.#running.delete(attempt)
    }
  }
}

/**
 * Reads added feedback back after a deadlock. Resolves if it is stored, and rejects with a RetriableError if it is not.
 * Any other error, and a deadlock that the rows do not explain, is passed on.
 *
 * The feedback is one statement, so one row that lacks it speaks for all. That the rows are there is proof only on
 * Postgres, and only if nobody else writes them: a deadlock before the feedback then needs a new user or item, whose
 * feedback would be absent.
 */
export async function settleDeadlock(error: unknown, entries: readonly Feedback[], inquiry: Inquiry): Promise<void> {
  if (errorKind(error) !== 'outcome-unknown' || !isDeadlock(error)) throw error
  const notStored = new RetriableError(errorMessage(error))
  const absent: Feedback[] = []
  for (const entry of entries) {
    const finding = await lookFor(entry, inquiry)
    if (finding === 'absent') absent.push(entry)
    else if (finding !== 'present') throw finding === 'older' ? notStored : error
  }
  if (absent.length === entries.length) throw notStored
  if (!inquiry.alone || !POSTGRES_DEADLOCK.test(notStored.message)) throw error

  // This makes up for the failed cache update, and shows which rows Gorse drops because auto-insert is off.
  await inquiry.touch().catch(() => {
    if (absent.length > 0) throw error
  })
  for (const entry of absent) {
    const finding = await lookFor(entry, inquiry)
    if (finding !== 'absent') throw finding === 'unclear' ? error : notStored
  }
}

async function lookFor(entry: Feedback, { client, signal }: Inquiry): Promise<Finding> {
  const { FeedbackType, UserId, ItemId } = feedbackIds(entry)
  if (UNADDRESSABLE.test(UserId) || UNADDRESSABLE.test(ItemId)) return 'unclear'
  // Gorse's route for one type crashes on a missing row.
  const path = `feedback/${encodeURIComponent(UserId)}/${encodeURIComponent(ItemId)}`
  const answer = await client.send({ method: 'GET', path }, signal)
  if ('sent' in answer || answer.status !== 200) return 'unclear'
  try {
    const rows = JSON.parse(answer.text) as { FeedbackType: string; Updated: string }[]
    const row = rows.find((each) => each.FeedbackType === FeedbackType)
    if (!row) return 'absent'
    const lead = Date.parse(row.Updated) - Date.parse(entry.last)
    if (lead >= 0) return 'present'
    // MySQL keeps whole seconds.
    return lead <= -1000 || row.Updated.includes('.') ? 'older' : 'unclear'
  } catch {
    return 'unclear'
  }
}
