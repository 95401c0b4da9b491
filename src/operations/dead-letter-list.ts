import type { StoredConnector } from '../cluster/config-state.ts'
import type { Scrub } from '../config/secrets.ts'
import type { DeadLetter, DeadLetterPage } from './answers.ts'
import { storedRecord } from './content.ts'
import { type Letter, LetterBook, letterId, parseLetterId } from './letter-book.ts'
import { type Host, Workbench, sinkPlan } from './workbench.ts'

/** How many windows one request reads while it finds only other connectors' letters. */
const MOST_WINDOWS = 20

export interface PageRequest {
  readonly limit: number
  readonly before?: string
  readonly withContent: boolean
}

/** One page of a sink's dead letters: newest first, and one partition after another. */
export async function listDeadLetters(
  stored: StoredConnector,
  host: Host,
  { limit, before, withContent }: PageRequest,
): Promise<DeadLetterPage> {
  const plan = await sinkPlan(host, stored.config, 'has dead letters')
  const topic = plan.sink['errors.deadletterqueue.topic.name']
  if (topic === undefined) return { topic: null, letters: [], next: null }
  return Workbench.use(plan, host, async (bench) => {
    const { browser, extents } = await bench.shelf([topic])
    const book = new LetterBook(stored.name, stored.repairs, extents)
    const cursor = parseLetterId(before ?? `0:${Infinity}`)
    const unread = extents
      .slice(cursor.partition)
      .map((extent) =>
        extent.partition === cursor.partition ? { ...extent, end: Math.min(extent.end, cursor.offset) } : extent,
      )
      .filter(({ start, end }) => end > start)
    const letters: DeadLetter[] = []
    for (let windows = 0; unread[0] && letters.length < limit && windows < MOST_WINDOWS; windows++) {
      const extent = unread[0]
      const start = Math.max(extent.start, extent.end - (limit - letters.length))
      const found: DeadLetter[] = []
      for await (const record of browser.read({ ...extent, start })) {
        const letter = book.read(record)
        if (letter) found.unshift(shown(letter, withContent, plan.scrub))
      }
      letters.push(...found)
      if (start > extent.start) unread[0] = { ...extent, end: start }
      else unread.shift()
    }
    return {
      topic,
      letters,
      next: unread[0] ? letterId({ partition: unread[0].partition, offset: unread[0].end }) : null,
    }
  })
}

/** A reason can quote the record, so it counts as content. */
function shown(letter: Letter, withContent: boolean, scrub: Scrub): DeadLetter {
  const { id, record, origin = null, stage = null, state, elements, message, replayError, headers } = letter
  const outline = { id, timestamp: record.timestamp, origin, stage, state, elements }
  if (!withContent) return outline
  const reason = message === undefined ? null : scrub(message)
  return { ...outline, reason, replay_error: replayError, record: storedRecord({ ...record, headers }, scrub) }
}
