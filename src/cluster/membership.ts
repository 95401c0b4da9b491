import { EventEmitter } from 'node:events'
import { type Logger, backoffMs, errorKind, errorMessage, pause } from '../api/index.ts'
import type { WorkerSettings } from '../config/worker-settings.ts'
import { type ClientOptions, type Generation, type GroupMember, type Lease, createGroupMember } from '../kafka/index.ts'
import { Distribution } from '../metrics/distribution.ts'
import { aborted } from '../runtime/waiting.ts'
import type { ConfigLog } from './config-log.ts'
import { type Placement, type Report, chooseApplier, decideSeats } from './placement.ts'

/** Not Java's `connect`, so that Kafka keeps the two kinds of worker out of each other's group. */
export const PROTOCOL_TYPE = 'millrace'

export interface View extends Placement {
  readonly generation: number
  readonly memberId: string
  readonly isLeader: boolean
}

/** This worker's place in the group, and the latest word on where every task is. */
export class Membership extends EventEmitter<{ view: [] }> {
  /** Undefined until joined, and after the group has dropped this worker. */
  view?: View
  rebalancing = true
  readonly rebalanceMs = new Distribution()
  lastRebalanceAt = 0
  private readonly member: GroupMember
  private readonly leaving = new AbortController()
  private readonly log: Logger
  private scheduled?: NodeJS.Timeout
  private joins = 0

  constructor(
    client: ClientOptions,
    private readonly settings: WorkerSettings,
    private readonly configs: ConfigLog,
    private readonly report: () => Report,
  ) {
    super()
    this.log = client.log
    this.member = createGroupMember({
      ...client,
      group: settings['group.id'],
      protocolType: PROTOCOL_TYPE,
      protocolName: 'sticky-v1',
      sessionTimeoutMs: settings['session.timeout.ms'],
      heartbeatIntervalMs: settings['heartbeat.interval.ms'],
      rebalanceTimeoutMs: settings['rebalance.timeout.ms'],
      // Kafka starts a rebalance only for a member whose metadata has changed, hence the count.
      metadata: () => Buffer.from(JSON.stringify({ ...report(), read: configs.state.offset, joins: this.joins++ })),
      assign: (members) => this.lead(members),
      onEvicted: () => {
        this.log.warn('The group has dropped this worker, so its tasks stop')
        this.show(undefined)
      },
    })
  }

  get lease(): Lease {
    return this.member.lease
  }

  /** Stays in the group until `leave`. Rejects if the group cannot be joined at all. */
  async run(): Promise<void> {
    for (let failures = 0; !this.leaving.signal.aborted;) {
      try {
        await aborted((await this.join()).ended)
        failures = 0
      } catch (error) {
        if (this.leaving.signal.aborted) return
        if (errorKind(error) === 'config') throw error
        this.log.warn(`Cannot join the group yet: ${errorMessage(error)}`)
        await pause(backoffMs(++failures), this.leaving.signal)
      }
    }
  }

  /** Asks for a rebalance. */
  rejoin(): void {
    this.member.rejoin()
  }

  async leave(): Promise<void> {
    this.leaving.abort()
    clearTimeout(this.scheduled)
    await this.member.close()
  }

  private async join(): Promise<Generation> {
    const began = performance.now()
    this.rebalancing = true
    const generation = await this.member.join()
    const { id, memberId, isLeader, assignment } = generation
    this.rebalancing = false
    this.rebalanceMs.observe(performance.now() - began)
    this.lastRebalanceAt = Date.now()
    const placement = JSON.parse(assignment.toString()) as Placement
    this.show({ ...placement, generation: id, memberId, isLeader })
    const due = Object.values(placement.seats).reduce(
      (first, seat) => Math.min(first, seat.keptUntil ?? first),
      Infinity,
    )
    clearTimeout(this.scheduled)
    if (isLeader && due < Infinity) this.scheduled = setTimeout(() => this.rejoin(), due - Date.now() + 1)
    return generation
  }

  private show(view: View | undefined): void {
    this.view = view
    this.emit('view')
  }

  private async lead(members: readonly { id: string; metadata: Buffer }[]): Promise<Map<string, Buffer>> {
    const reports = new Map(
      members.map(({ id, metadata }) => [id, JSON.parse(metadata.toString()) as Report & { read: number }]),
    )
    const { state, log } = this.configs
    // If this fails, the members that have read further will ask for another round.
    if ([...reports.values()].some(({ read }) => read > state.offset)) await log.refresh()
    const placement: Placement = {
      leader: this.report().worker,
      configOffset: state.offset,
      applier: chooseApplier(reports),
      ...decideSeats({
        connectors: state.connectors.values(),
        reports,
        previous: this.view,
        delayMs: this.settings['scheduled.rebalance.max.delay.ms'],
        now: Date.now(),
      }),
    }
    const bytes = Buffer.from(JSON.stringify(placement))
    return new Map(members.map(({ id }) => [id, bytes]))
  }
}
