import { type Sink, errorKind, errorMessage } from '../api/index.ts'
import type { KafkaRecord, Lease } from '../kafka/index.ts'
import type { SinkPlan } from '../runtime/plan/plan.ts'
import { Delivery } from '../runtime/sink/delivery.ts'
import { Ledger, type Ticket, unstored } from '../runtime/sink/ledger.ts'
import { Mapper, type Parts } from '../runtime/sink/mapper.ts'
import { deliveryOptions } from '../runtime/sink/sink-task.ts'
import type { Stages } from '../runtime/stages.ts'
import { Tolerance } from '../runtime/tolerance.ts'
import { TimeSlice, unlessAborted } from '../runtime/waiting.ts'
import type { Letter, Result } from './letter-book.ts'
import type { Workbench } from './workbench.ts'

const PATIENCE_MS = 15_000
const GRACE_MS = 5000

export interface Redelivered {
  /** A letter that was not reached has none. */
  readonly results: Result[]
  /** Why not all were reached. */
  readonly stop?: string
}

/** Sends letters through a sink's own delivery, as the records that they were. Refusals become results, not new letters. */
export function redeliverer(
  bench: Workbench<SinkPlan>,
  stages: Stages,
  sink: Sink,
  lease: Lease,
): (letters: readonly Letter[]) => Promise<Redelivered> {
  const { plan, stats, log } = bench
  const tolerance = new Tolerance({ ...plan.common, 'errors.tolerance': 'all' }, true, stats, log)
  const options = { ...deliveryOptions(plan, bench, sink, lease), tolerance }
  return async (letters) => {
    const failing = new AbortController()
    const late = setTimeout(() => failing.abort(new Error(bench.stalls.trace ?? 'The target is slow')), PATIENCE_MS)
    const { signal } = failing
    const settled = new Set<Ticket>()
    const delivery = new Delivery(
      options,
      (ticket) => settled.add(ticket),
      (error) => failing.abort(error),
    )
    const mapper = new Mapper(stages, sink, bench, signal)
    const tickets = new Map<Ticket, Letter>()
    const slice = new TimeSlice()
    try {
      for (const letter of letters) {
        if (slice.over) await slice.renew()
        const record = { ...letter.record, ...letter.origin!, headers: letter.headers }
        const parts = await unlessAborted(mapAlone(mapper, record), signal)
        if (!parts) break
        const ticket = new Ledger(record).open(record)!
        tickets.set(ticket, letter)
        delivery.accept(ticket, resume(ticket, parts, letter.elements))
      }
      delivery.pump()
      await delivery.changes.until(() => settled.size === tickets.size, signal)
    } catch (error) {
      failing.abort(error)
    }
    clearTimeout(late)
    await delivery.drain(GRACE_MS)
    const stop = settled.size < letters.length ? plan.scrub(errorMessage(signal.reason)) : undefined
    const results = [...tickets].flatMap(([ticket, letter]): Result[] => {
      const refusals = ticket.refusals?.map(({ message }) => message).join('; ')
      if (settled.has(ticket) && !refusals) return [{ letter, done: true }]
      if (!settled.has(ticket) && !ticket.stored) return []
      return [
        { letter, done: false, reason: plan.scrub(refusals ?? stop!), elements: unstored(ticket) ?? letter.elements },
      ]
    })
    return { results, stop }
  }
}

/** A letter that makes a plugin crash must not keep those after it from ever being replayed. */
async function mapAlone(mapper: Mapper, record: KafkaRecord): Promise<Parts | undefined> {
  try {
    return await mapper.map(record)
  } catch (error) {
    if (errorKind(error) === 'config') throw error
    return [error as Error]
  }
}

/** Marks the elements of an array record that were stored before. */
function resume(ticket: Ticket, parts: Parts, elements: readonly number[] | undefined): Parts {
  if (!elements || parts.length === 0 || (parts.length === 1 && parts[0] instanceof Error)) return parts
  if (parts.length === 1 || elements.some((index) => !(index < parts.length))) {
    return [new Error('It was stored in part, and the present config no longer maps it to the same elements')]
  }
  const wanted = new Set(elements)
  Object.assign(ticket, { parts: parts.length, stored: [...parts.keys()].filter((index) => !wanted.has(index)) })
  return parts
}
