import { ConfigError, errorMessage, pause } from '../api/index.ts'
import { breathe, Wakeup } from './async.ts'
import { offsetAfter, readChunks } from './batch-reader.ts'
import { retryDelayMs } from './cluster.ts'
import type { Cluster } from './cluster.ts'
import { brokerError, check, Code, isRetriable, partitionName } from './errors.ts'
import { groupBy } from './group-by.ts'
import { Fetch } from './messages.ts'
import { partitionKey } from './topics.ts'
import type { Topics } from './topics.ts'
import type { Chunk, ConsumerOptions, PartitionOffset, TopicPartition } from './types.ts'
import type { ValueOf } from './wire.ts'

type FetchOptions = Pick<
  ConsumerOptions,
  'offsetReset' | 'readCommitted' | 'fetchMaxBytes' | 'partitionMaxBytes' | 'fetchMaxWaitMs' | 'fetchMinBytes'
>

interface Cursor extends PartitionOffset {
  end?: number
  failures: number
  /** Left out of fetches while it recovers from a failure. */
  resting: boolean
}

type Answer = ValueOf<typeof Fetch.response>['partitions'][number]

interface Ready {
  chunks: AsyncIterator<Chunk, void> | Iterator<Chunk, void>
  /** The leader that has one answer less waiting once this has been read. */
  frees?: string
}

const MIB = 2 ** 20
// A broker answers as soon as it has a byte, so a long wait costs no latency.
const IDLE_WAIT_MS = 5000
const BRIEF_WAIT_MS = 500
/** Per leader: the answer being read, and one ahead. */
const MAX_ANSWERS = 2

/** Reads a fixed set of partitions from their leaders, and keeps answers undecoded until they are asked for. */
export class Fetcher {
  readonly #cluster: Cluster
  readonly #topics: Topics
  readonly #options: FetchOptions
  /** In the order of their next turn. */
  readonly #cursors: Map<string, Cursor>
  readonly #inFlight = new Map<string, Cursor[]>()
  readonly #unread = new Map<string, number>()
  readonly #ready: Ready[] = []
  readonly #changed = new Wakeup()
  #stopped = false
  #failure: unknown

  constructor(cluster: Cluster, topics: Topics, starts: readonly PartitionOffset[], options: FetchOptions) {
    this.#cluster = cluster
    this.#topics = topics
    this.#options = options
    this.#cursors = new Map(starts.map((start) => [partitionKey(start), { ...start, failures: 0, resting: false }]))
    this.#schedule()
  }

  /** Undefined once stopped. */
  async next(): Promise<Chunk | undefined> {
    await breathe()
    while (!this.#stopped) {
      const ready = this.#ready[0]
      if (!ready) {
        if (this.#failure) throw this.#failure
        await this.#changed.wait()
        continue
      }
      const { value } = await this.#advance(ready)
      if (value) return this.#stopped ? undefined : value
    }
    return undefined
  }

  async #advance(ready: Ready): Promise<IteratorResult<Chunk, void>> {
    try {
      const result = await ready.chunks.next()
      if (result.done && this.#ready[0] === ready) {
        this.#ready.shift()
        if (ready.frees) this.#countUnread(ready.frees, -1)
      }
      return result
    } catch (error) {
      // What follows an unreadable batch must never be handed out.
      this.#ready.length = 0
      this.fail(error)
      throw error
    }
  }

  endOffset(partition: TopicPartition): number | undefined {
    return this.#cursors.get(partitionKey(partition))?.end
  }

  /** To be called with each refresh of the topics. */
  onRefresh(): void {
    for (const [address, cursors] of this.#inFlight) {
      if (cursors.some((cursor) => this.#topics.leaderOf(cursor)?.address !== address)) this.#withdraw(address)
    }
    this.#schedule()
    if (this.#ready.length > 0) void this.#lookUpEnds()
  }

  /** Makes `next` reject, once what was fetched before has been read. */
  fail(error: unknown): void {
    this.#failure ??= error
    for (const address of this.#inFlight.keys()) this.#withdraw(address)
    for (const cursor of this.#cursors.values()) this.#cluster.stalls.clear(cursor)
    this.#changed.wake()
  }

  stop(): void {
    this.#stopped = true
    this.#ready.length = 0
    this.fail(new Error('stopped'))
  }

  #withdraw(address: string): void {
    this.#inFlight.delete(address)
    this.#cluster.cut('data', address)
  }

  #countUnread(address: string, change: number): void {
    this.#unread.set(address, (this.#unread.get(address) ?? 0) + change)
    this.#schedule()
  }

  #schedule(): void {
    if (this.#failure) return
    const leaders = groupBy(this.#cursors.values(), (cursor) => this.#topics.leaderOf(cursor)?.address)
    for (const [address, led] of leaders) {
      const cursors = led.filter((cursor) => !cursor.resting)
      if (cursors.length === 0) continue
      if (!address) void this.#recover(cursors, this.#topics.absence(cursors[0]!))
      else if (!this.#inFlight.has(address) && (this.#unread.get(address) ?? 0) < MAX_ANSWERS)
        void this.#fetch(address, cursors, leaders.size)
    }
  }

  async #fetch(address: string, cursors: Cursor[], leaders: number): Promise<void> {
    const { readCommitted, fetchMinBytes = 1, fetchMaxBytes = 2 * MIB, partitionMaxBytes = MIB } = this.#options
    // A fetch after a failure must not wait, or the stall would be reported for as long as the topic is idle.
    const probing = cursors.some((cursor) => cursor.failures > 0 || cursor.end === undefined)
    const maxWaitMs = probing ? 0 : (this.#options.fetchMaxWaitMs ?? (fetchMinBytes > 1 ? BRIEF_WAIT_MS : IDLE_WAIT_MS))
    const partitions = cursors.map((cursor) => {
      const { topic, partition, offset } = cursor
      return {
        topic,
        partition,
        offset,
        leaderEpoch: this.#topics.leaderOf(cursor)!.epoch,
        maxBytes: partitionMaxBytes,
      }
    })
    const request = {
      maxWaitMs,
      minBytes: fetchMinBytes,
      maxBytes: Math.ceil(fetchMaxBytes / leaders),
      readCommitted,
      partitions,
    }
    this.#inFlight.set(address, cursors)
    try {
      const answer = await this.#cluster.send(address, Fetch, request, {
        lane: 'data',
        timeoutMs: maxWaitMs + this.#cluster.requestTimeoutMs,
      })
      if (this.#inFlight.get(address) !== cursors) return
      check(answer.error, 'a fetch')
      this.#accept(address, answer.partitions)
    } catch (error) {
      if (this.#inFlight.get(address) !== cursors) return
      void this.#recover(cursors, error)
    }
    this.#inFlight.delete(address)
    this.#schedule()
  }

  #accept(address: string, answers: readonly Answer[]): void {
    const before = this.#ready.length
    const cursorOf = (answer: Answer): Cursor => this.#cursors.get(partitionKey(answer))!
    for (const [code, group] of groupBy(answers, (answer) => answer.error)) {
      if (code === 0) for (const answer of group) this.#take(cursorOf(answer), answer)
      else
        void this.#recover(
          group.map(cursorOf),
          brokerError(code, partitionName(group[0]!)),
          code === Code.offsetOutOfRange,
        )
    }
    if (this.#ready.length === before) return
    this.#ready.at(-1)!.frees = address
    this.#countUnread(address, 1)
    this.#changed.wake()
  }

  #take(cursor: Cursor, { topic, partition, batches, aborted, end, stableEnd }: Answer): void {
    if (cursor.failures > 0) this.#cluster.stalls.clear(cursor)
    cursor.failures = 0
    cursor.end = this.#options.readCommitted ? stableEnd : end
    if (batches.length === 0) return
    this.#cluster.options.meter?.incoming(batches.length)
    const fetched = { topic, partition, from: cursor.offset, batches, aborted }
    cursor.offset = offsetAfter(fetched)
    if (cursor.offset === fetched.from) return
    this.#ready.push({ chunks: readChunks(fetched) })
    // A fetch is filled from its first partition on, so one that was served goes to the back.
    this.#cursors.delete(partitionKey(cursor))
    this.#cursors.set(partitionKey(cursor), cursor)
  }

  async #recover(cursors: Cursor[], error: unknown, outOfRange = false): Promise<void> {
    if (!outOfRange && !isRetriable(error)) return this.fail(error)
    for (const cursor of cursors) {
      cursor.resting = true
      cursor.failures++
      this.#cluster.stalls.failed(cursor, errorMessage(error))
    }
    await pause(retryDelayMs(cursors[0]!.failures), this.#cluster.closed)
    try {
      if (!this.#failure) await this.#topics.refresh()
      if (!this.#failure && outOfRange) await this.#reset(cursors)
    } catch (cause) {
      if (!isRetriable(cause)) this.fail(cause)
    }
    if (this.#failure) return
    for (const cursor of cursors) cursor.resting = false
    // A fetch that went out without them could wait for long.
    for (const address of new Set(cursors.map((cursor) => this.#topics.leaderOf(cursor)?.address))) {
      if (address && this.#inFlight.has(address)) this.#withdraw(address)
    }
    this.#schedule()
  }

  async #reset(cursors: Cursor[]): Promise<void> {
    const { offsetReset, readCommitted } = this.#options
    for (const cursor of cursors) {
      const find = async (which: 'start' | 'end' | 'stableEnd'): Promise<number> =>
        (await this.#topics.offsets([cursor], which))[0]!.offset
      const [start, end, stableEnd] = await Promise.all([find('start'), find('end'), find('stableEnd')])
      const { topic, partition, offset } = cursor
      if (this.#failure || (start <= offset && offset <= end)) continue
      const problem = `Offset ${offset} is out of range for ${partitionName(cursor)}, which now runs from ${start} to ${end}`
      if (offsetReset === 'none') throw new ConfigError(`${problem}, and auto.offset.reset is none`)
      cursor.offset = offsetReset === 'earliest' ? start : readCommitted ? stableEnd : end
      const loss =
        offset < start
          ? `up to ${cursor.offset - offset} records were missed`
          : 'the log was truncated or the topic recreated'
      this.#cluster.options.log.warn(`${problem}: ${loss}. Reading goes on at ${cursor.offset}.`)
      this.#ready.push({ chunks: [{ topic, partition, records: [], nextOffset: cursor.offset, reset: true }].values() })
      this.#changed.wake()
    }
  }

  /** Fetching rests while answers lie unread, so they no longer tell where the partitions end. */
  async #lookUpEnds(): Promise<void> {
    const led = [...this.#cursors.values()].filter((cursor) => this.#topics.leaderOf(cursor)?.address)
    const ends = await this.#topics.offsets(led, this.#options.readCommitted ? 'stableEnd' : 'end').catch(() => [])
    for (const end of ends) this.#cursors.get(partitionKey(end))!.end = end.offset
  }
}
