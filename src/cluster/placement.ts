import type { TaskId } from '../runtime/task.ts'
import { type Job, place } from './assignment.ts'
import type { StoredConnector } from './config-state.ts'

/** What a worker tells the leader when it joins. */
export interface Report {
  readonly worker: string
  readonly plugins: readonly string[]
  /** The tasks that it was granted, and those that it has lost but is still winding up. */
  readonly owned: readonly string[]
  readonly draining: readonly string[]
  /** A digest of its connector files, if it has a folder of them. */
  readonly files?: string
}

/** Where a task is. With no member, `why` says what it waits for. */
interface Seat {
  readonly member?: string
  readonly worker?: string
  readonly why?: string
  /** For a task that is kept for a departed worker: until when, in epoch milliseconds. */
  readonly keptUntil?: number
}

/** The leader's answer, the same for every member. */
export interface Placement {
  readonly leader: string
  /** How far the leader had read the config topic. */
  readonly configOffset: number
  readonly seats: Readonly<Record<string, Seat>>
  /** Tasks that some worker may still be running, though it has no seat for them. */
  readonly draining: readonly string[]
  /** Who applies the connector files, and their digest. Nobody does while workers see different files. */
  readonly applier?: { readonly member: string; readonly files: string }
}

interface Round {
  readonly connectors: Iterable<StoredConnector>
  readonly reports: ReadonlyMap<string, Report>
  readonly previous?: Placement
  readonly delayMs: number
  readonly now: number
}

export function taskKey({ connector, task }: TaskId): string {
  return `${connector}-${task}`
}

export function parseTaskKey(key: string): TaskId {
  const hyphen = key.lastIndexOf('-')
  return { connector: key.slice(0, hyphen), task: Number(key.slice(hyphen + 1)) }
}

export function taskIds({ name, tasks }: Pick<StoredConnector, 'name' | 'tasks'>): TaskId[] {
  return Array.from({ length: tasks }, (_, task) => ({ connector: name, task }))
}

/** One rebalance. A task that changes worker has no seat in this round, and gets one when its holder has let go. */
export function decideSeats(round: Round): Pick<Placement, 'seats' | 'draining'> {
  const { reports } = round
  const jobs = [...round.connectors].flatMap((stored) =>
    taskIds(stored).map((id): Job => ({ id: taskKey(id), connector: stored.name, needs: stored.needs })),
  )
  const { kept, returned } = absences(round)
  const workers = [...reports].map(([id, { worker, plugins, owned }]) => ({
    id,
    plugins: new Set(plugins),
    owned: [...owned, ...(returned.get(worker) ?? [])],
  }))
  const placed = place(
    jobs.filter(({ id }) => !kept.has(id)),
    workers,
  )
  const draining = new Set<string>()
  const staying = new Set<string>()
  for (const [member, report] of reports) {
    for (const id of report.owned) (placed.get(id) === member ? staying : draining).add(id)
    for (const id of report.draining) draining.add(id)
  }
  const seatOf = ({ id, needs }: Job): Seat => {
    const member = placed.get(id)
    if (member === undefined) return kept.get(id) ?? { why: lacking(needs, workers) }
    if (draining.has(id) && !staying.has(id)) return { why: 'The task is moving, and its last worker is winding it up' }
    return { member, worker: reports.get(member)!.worker }
  }
  return { seats: Object.fromEntries(jobs.map((job) => [job.id, seatOf(job)])), draining: [...draining] }
}

/** Under `scheduled.rebalance.max.delay.ms`: the tasks kept for absent workers, and those of workers that are back. */
function absences({ previous, reports, delayMs, now }: Round): {
  kept: Map<string, Seat>
  returned: Map<string, string[]>
} {
  const kept = new Map<string, Seat>()
  const returned = new Map([...reports.values()].map(({ worker }): [string, string[]] => [worker, []]))
  const held = new Set([...reports.values()].flatMap(({ owned }) => owned))
  for (const [id, { worker, keptUntil = now + delayMs }] of Object.entries(previous?.seats ?? {})) {
    if (worker === undefined || keptUntil <= now || held.has(id)) continue
    const why = `The task is kept for ${worker} until ${new Date(keptUntil).toISOString()}, as scheduled.rebalance.max.delay.ms says`
    if (returned.has(worker)) returned.get(worker)!.push(id)
    else kept.set(id, { worker, keptUntil, why })
  }
  return { kept, returned }
}

function lacking(needs: readonly string[], workers: readonly { plugins: ReadonlySet<string> }[]): string {
  const missing = needs.filter((need) => !workers.some(({ plugins }) => plugins.has(need)))
  return missing.length > 0
    ? 'No worker has the plugins that the task needs'
    : 'No one worker has all the plugins that the task needs'
}

export function chooseApplier(reports: ReadonlyMap<string, Report>): Placement['applier'] {
  const holders = [...reports].flatMap(([member, { files }]) => (files === undefined ? [] : [{ member, files }]))
  const [first] = holders.sort((a, b) => (a.member < b.member ? -1 : 1))
  return holders.every(({ files }) => files === first?.files) ? first : undefined
}
