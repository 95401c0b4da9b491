import { randomUUID } from 'node:crypto'
import { type Value, isObject } from '../api/index.ts'
import { Changes } from '../runtime/waiting.ts'
import type { Membership } from './membership.ts'
import type { Reconciler } from './reconciler.ts'
import type { StatusLog } from './status-log.ts'

/** What only a task's owner knows. A tuple, since one record holds those of all its tasks. */
export type Activity = [rate: number, lastDelivery: number | null, lag: number | null]

interface Round {
  readonly id: string
  readonly began: number
  readonly answers: Map<string, Record<string, Activity>>
}

const QUESTION = 'millrace-activity-question'
const ANSWER = 'millrace-activity-answer'
const PATIENCE_MS = 1000

/** Asks the other workers through the status topic how their tasks are doing. Nothing is written while nobody asks. */
export class ActivityPoll {
  private round?: Round
  private readonly changes = new Changes()

  constructor(
    private readonly statuses: StatusLog,
    private readonly membership: Membership,
    private readonly reconciler: Reconciler,
  ) {
    statuses.on('note', (key, value) => this.hear(key, value))
  }

  /** By task key. A task whose worker does not answer in time is left out. */
  async of(keys: readonly string[]): Promise<Map<string, Activity>> {
    const { view } = this.membership
    const others = new Set(keys.flatMap((key) => view?.seats[key]?.member ?? []))
    others.delete(view?.memberId ?? '')
    const answers = others.size > 0 ? await this.ask(others) : []
    return new Map([...answers, this.own()].flatMap((answer) => Object.entries(answer)))
  }

  private async ask(members: ReadonlySet<string>): Promise<Record<string, Activity>[]> {
    if (!this.round || performance.now() - this.round.began > PATIENCE_MS) {
      this.round = { id: randomUUID(), began: performance.now(), answers: new Map() }
      this.statuses.put(QUESTION, { id: this.round.id })
    }
    const { answers } = this.round
    await this.changes.until(
      () => [...members].every((member) => answers.has(member)),
      AbortSignal.timeout(PATIENCE_MS),
    )
    return [...answers.values()]
  }

  private hear(key: string, value: Value): void {
    const member = this.membership.view?.memberId
    if (!member || !isObject(value)) return
    const isOwn = value.id === this.round?.id
    if (key === QUESTION && !isOwn) this.statuses.put(ANSWER, { id: value.id!, member, tasks: this.own() })
    if (key !== ANSWER || !isOwn) return
    this.round!.answers.set(value.member as string, value.tasks as Record<string, Activity>)
    this.changes.notify()
  }

  private own(): Record<string, Activity> {
    const tasks = [...this.reconciler.tasks].filter(([, task]) => !task.stopping)
    return Object.fromEntries(
      tasks.map(([key, { stats }]) => {
        const lag = stats.lag?.().reduce((sum, partition) => sum + partition.lag, 0)
        return [key, [Math.round(stats.pulse.perSecond() * 100) / 100, stats.pulse.lastAt || null, lag ?? null]]
      }),
    )
  }
}
