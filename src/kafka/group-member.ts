import { ConfigError, errorMessage, pause } from '../api/index.ts'
import { abortable } from './async.ts'
import { retryDelayMs } from './cluster.ts'
import type { Cluster } from './cluster.ts'
import { Coordinator } from './coordinator.ts'
import { check, closedError, Code, isRetriable } from './errors.ts'
import { GroupLease } from './lease.ts'
import { Heartbeat, JoinGroup, LeaveGroup, SyncGroup } from './messages.ts'
import type { Generation, GroupMember, MemberOptions } from './types.ts'
import type { ValueOf } from './wire.ts'

const LEAVE_TIMEOUT_MS = 1000
const JOIN_GRACE_MS = 5000

/** Kafka's classic group protocol, for workers and consumers alike. */
export class KafkaGroupMember implements GroupMember {
  readonly lease = new GroupLease()
  readonly coordinator: Coordinator
  readonly #cluster: Cluster
  readonly #options: MemberOptions
  readonly #closing = new AbortController()
  #memberId = ''
  /** The generation to heartbeat in: the newest one joined, even if its assignment has not come yet. */
  #generation = -1
  /** Ends the generation that is being joined, or else the last one. */
  #ending = new AbortController()
  /** Whether this member id has been given an assignment. */
  #assigned = false
  /** Whether a join or sync is with the coordinator. */
  #waiting = false
  /** When the group was last known not to be rebalancing. */
  #stableAt = 0
  #joining: Promise<Generation> | undefined
  #enrolling: Promise<void> | undefined
  #beating = false
  #closed: Promise<void> | undefined

  constructor(cluster: Cluster, options: MemberOptions) {
    this.#cluster = cluster
    this.#options = options
    this.coordinator = new Coordinator(cluster, 'group', options.group)
  }

  join(): Promise<Generation> {
    return (this.#joining ??= this.#cluster
      .retry(() => this.#joinRounds(), this.#closing.signal)
      .finally(() => {
        this.#joining = undefined
        this.#cluster.cut('join')
      }))
  }

  rejoin(): void {
    this.#ending.abort()
  }

  close(): Promise<void> {
    return (this.#closed ??= this.#leave())
  }

  async #leave(): Promise<void> {
    this.#closing.abort(closedError())
    this.lease.revoke()
    this.#ending.abort()
    const leave = async (): Promise<void> => {
      // An id that was handed out and never used would hold up the group's next rebalance.
      await this.#enrolling
      if (this.#memberId)
        await this.coordinator.send(LeaveGroup, { group: this.#options.group, memberId: this.#memberId })
    }
    await abortable(leave(), AbortSignal.timeout(LEAVE_TIMEOUT_MS)).catch(() => {})
    this.#cluster.close()
  }

  async #joinRounds(): Promise<Generation> {
    for (;;) {
      this.#ending.abort()
      this.#ending = new AbortController()
      const generation = await this.#joinRound(this.#ending.signal)
      if (generation) return generation
    }
  }

  /** Undefined if the coordinator wants another round. */
  async #joinRound(ended: AbortSignal): Promise<Generation | undefined> {
    const { group, sessionTimeoutMs, rebalanceTimeoutMs, protocolType, protocolName } = this.#options
    const protocols = [{ name: protocolName, metadata: await this.#options.metadata() }]
    const patient = {
      lane: 'join',
      timeoutMs: Math.min(Math.max(rebalanceTimeoutMs, sessionTimeoutMs) + JOIN_GRACE_MS, 2 ** 31 - 1),
    } as const
    const request = { group, sessionTimeoutMs, rebalanceTimeoutMs, protocolType, protocols }
    if (!this.#memberId) await this.#wait(() => (this.#enrolling = this.#enrol(request)))
    const joined = await this.#wait(() =>
      this.coordinator.send(JoinGroup, { ...request, memberId: this.#memberId }, patient),
    )
    if (!this.#accepted(joined.error)) return undefined

    const { generation, memberId } = joined
    this.#memberId = memberId
    this.#generation = generation
    if (!this.#beating) void this.#beat()
    const isLeader = joined.leader === memberId
    const plan = isLeader ? await this.#options.assign(joined.members) : []
    const assignments = Array.from(plan, ([id, assignment]) => ({ id, assignment }))
    const sentAt = performance.now()
    const synced = await this.#wait(() =>
      this.coordinator.send(SyncGroup, { group, generation, memberId, assignments }, patient),
    )
    if (!this.#accepted(synced.error) || this.#memberId !== memberId) return undefined

    this.#assigned = true
    this.#renew(sentAt, true)
    return { id: generation, memberId, isLeader, assignment: synced.assignment, ended }
  }

  /** A join without a member id is answered at once, with one. */
  async #enrol(request: Omit<ValueOf<typeof JoinGroup.request>, 'memberId'>): Promise<void> {
    const { error, memberId } = await this.coordinator.send(JoinGroup, { ...request, memberId: '' })
    this.#accepted(error)
    this.#memberId = memberId
  }

  async #wait<T>(send: () => Promise<T>): Promise<T> {
    this.#closing.signal.throwIfAborted()
    this.#waiting = true
    try {
      return await abortable(send(), this.#closing.signal)
    } finally {
      this.#waiting = false
    }
  }

  #accepted(code: number): boolean {
    const { protocolType, protocolName, sessionTimeoutMs } = this.#options
    const { subject } = this.coordinator
    switch (code) {
      case Code.unknownMember:
        this.#evict()
        return false
      case Code.memberIdRequired:
      case Code.rebalancing:
      case Code.illegalGeneration:
        return false
      case Code.inconsistentProtocol:
        throw new ConfigError(
          `Kafka ${subject} has members that do not speak protocol "${protocolName}" of type "${protocolType}". Stop them, or use another group.`,
        )
      case Code.invalidSessionTimeout:
        throw new ConfigError(
          `Kafka refuses a session timeout of ${sessionTimeoutMs} ms for ${subject}. See the broker's group.min.session.timeout.ms and group.max.session.timeout.ms.`,
        )
      default:
        check(code, subject)
        return true
    }
  }

  #evict(): void {
    const wasAssigned = this.#assigned
    this.#memberId = ''
    this.#generation = -1
    this.#assigned = false
    this.lease.revoke()
    if (wasAssigned) {
      this.#options.log.warn(
        `Kafka ${this.coordinator.subject} has dropped this member, which joins again as a new one.`,
      )
      this.#options.onEvicted?.()
    }
    this.#ending.abort()
  }

  #renew(sentAt: number, stable: boolean): void {
    if (!this.#assigned || this.#closing.signal.aborted) return
    const { sessionTimeoutMs, rebalanceTimeoutMs } = this.#options
    if (stable || this.#waiting) this.#stableAt = Math.max(this.#stableAt, sentAt)
    // A member that does not rejoin within the rebalance timeout is dropped, heartbeats or not.
    this.lease.renew(sentAt, Math.min(sessionTimeoutMs, this.#stableAt + rebalanceTimeoutMs - sentAt))
  }

  async #beat(): Promise<void> {
    this.#beating = true
    const { signal } = this.#closing
    const { stalls } = this.#cluster
    for (let failures = 0; !signal.aborted;) {
      await pause(Math.min(this.#options.heartbeatIntervalMs, failures > 0 ? retryDelayMs(failures) : Infinity), signal)
      if (this.#generation < 0 || signal.aborted) continue
      try {
        await this.#heartbeat()
        failures = 0
        stalls.clear(this)
      } catch (error) {
        if (signal.aborted) return
        failures++
        stalls.failed(this, errorMessage(error))
        // The next join meets the same refusal, and has a caller to tell.
        if (!isRetriable(error)) this.#ending.abort()
      }
    }
  }

  async #heartbeat(): Promise<void> {
    const { group, sessionTimeoutMs } = this.#options
    const [memberId, generation, ending] = [this.#memberId, this.#generation, this.#joining ? undefined : this.#ending]
    const sentAt = performance.now()
    const timeoutMs = Math.min(this.#cluster.requestTimeoutMs, Math.ceil(sessionTimeoutMs / 2))
    const { error } = await this.coordinator.send(Heartbeat, { group, generation, memberId }, { timeoutMs })
    if (memberId !== this.#memberId || this.#closing.signal.aborted) return
    if (error === Code.unknownMember) return this.#evict()
    if (error === Code.rebalancing || error === Code.illegalGeneration) ending?.abort()
    else check(error, this.coordinator.subject)
    if (error !== Code.illegalGeneration) this.#renew(sentAt, error === 0)
  }
}
