import type { SourceMark } from '../../api/index.ts'
import type { TaskStats } from '../../metrics/task-stats.ts'
import { Fifo } from '../fifo.ts'
import type { SourceOffsets } from '../task.ts'
import { isSameMark, markKey } from './marks.ts'

const FLUSH_DELAY_MS = 200

interface Lane {
  readonly partition: SourceMark
  readonly sent: Fifo<Sent>
  /** Ends the unbroken run of settled records. */
  reached?: SourceMark
  /** A record was not stored, so the offset must stay in front of it. */
  blocked: boolean
}

export interface Sent {
  readonly lane: Lane
  readonly offset: SourceMark
  outcome?: 'settled' | 'lost'
}

/** Stores, for each source partition, the offset up to which Kafka has acknowledged everything. */
export class OffsetTracker {
  private readonly lanes = new Map<string, Lane>()
  private readonly moved = new Set<Lane>()
  /** Most sources name one partition again and again, which then needs no key. */
  private latest?: Lane
  private timer?: NodeJS.Timeout
  private flushing: Promise<void> = Promise.resolve()

  constructor(
    private readonly store: SourceOffsets,
    private readonly stats: TaskStats,
    private readonly onError: (error: unknown) => void,
  ) {}

  get(partition: SourceMark): SourceMark | undefined {
    return this.lanes.get(markKey(partition))?.reached ?? this.store.get(partition)
  }

  track(partition: SourceMark, offset: SourceMark): Sent | undefined {
    if (!this.latest || !isSameMark(this.latest.partition, partition)) this.latest = this.laneOf(partition)
    const lane = this.latest
    if (lane.blocked) return undefined
    const sent = { lane, offset: { ...offset } }
    lane.sent.push(sent)
    return sent
  }

  conclude(sent: Sent, outcome: 'settled' | 'lost'): void {
    const { lane } = sent
    sent.outcome = outcome
    if (outcome === 'lost') lane.blocked = true
    while (lane.sent.at(0)?.outcome === 'settled') {
      lane.reached = lane.sent.shift()!.offset
      this.moved.add(lane)
      this.timer ??= setTimeout(() => void this.flush(), FLUSH_DELAY_MS)
    }
  }

  /** Resolves once all that has been reached is stored. */
  flush(): Promise<void> {
    clearTimeout(this.timer)
    this.flushing = this.flushing.then(() => this.write()).catch(this.onError)
    return this.flushing
  }

  private laneOf(partition: SourceMark): Lane {
    const key = markKey(partition)
    let lane = this.lanes.get(key)
    if (!lane) this.lanes.set(key, (lane = { partition: { ...partition }, sent: new Fifo(), blocked: false }))
    return lane
  }

  private async write(): Promise<void> {
    this.timer = undefined
    const lanes = [...this.moved]
    this.moved.clear()
    if (lanes.length === 0) return
    const began = performance.now()
    await Promise.all(lanes.map(({ partition, reached }) => this.store.put(partition, reached!)))
    this.stats.commitMs.observe(performance.now() - began)
  }
}
