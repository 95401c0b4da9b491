import { errorMessage } from '../api/index.ts'
import type { StoredConnector } from '../cluster/config-state.ts'
import type { Connectors } from '../cluster/connectors.ts'
import { RequestError } from '../cluster/errors.ts'
import type { Browser, Extent, KafkaRecord } from '../kafka/index.ts'
import { describePosition } from '../runtime/refusal.ts'
import { type Range, rangesOf } from '../runtime/sink/done-ranges.ts'
import type { Replay } from './answers.ts'
import { type Letter, LetterBook, type Result, letterId, parseLetterId } from './letter-book.ts'
import { type Redelivered, redeliverer } from './redeliver.ts'
import { ReplayClaim } from './replay-claim.ts'
import { type Host, Workbench, sinkPlan } from './workbench.ts'

type Outcome = Replay['outcomes'][number]

export interface ReplayRequest {
  readonly ids?: readonly string[]
  readonly from?: string
}

/** Outcomes are stored after each round, so this is also the most that a crash can make a later replay repeat. */
const ROUND_LETTERS = 500
const ROUND_BYTES = 8 << 20
const TIME_LIMIT_MS = 45_000
const OUTCOMES_SHOWN = 1000
/** How far letters are read on either side of the last replayed one, to spot a second letter for the same record. */
const TWIN_WINDOW = 100_000

/** Delivers a sink's dead letters through its present config, each record once. */
export async function replay(
  stored: StoredConnector,
  host: Host,
  connectors: Connectors,
  request: ReplayRequest,
): Promise<Replay> {
  const plan = await sinkPlan(host, stored.config, 'has dead letters')
  const topic = plan.sink['errors.deadletterqueue.topic.name']
  if (topic === undefined) throw new RequestError(400, `${stored.name} has no errors.deadletterqueue.topic.name`)
  const work = async (bench: Workbench<typeof plan>): Promise<Replay> => {
    const claim = new ReplayClaim(connectors, stored.name)
    const redeliver = redeliverer(bench, await bench.stages(), await bench.connector(), claim)
    const { browser, extents } = await bench.shelf([topic])
    await claim.take()
    try {
      return await new ReplayRun(stored.name, browser, extents, claim, redeliver).run(request)
    } finally {
      await claim.release()
    }
  }
  return Workbench.use(plan, host, work, false)
}

class ReplayRun {
  private book: LetterBook
  /**
   * By record: the elements that no letter knows to be stored, so none once all of it is. A record has several letters
   * if it was read several times, as after a crash or a restart.
   */
  private readonly unstored = new Map<string, readonly number[]>()
  private readonly outcomes: Record<Outcome['outcome'], Outcome[]> = { failed: [], delivered: [], passed_over: [] }
  private readonly counts = { delivered: 0, failed: 0, passed_over: 0 }
  private round = new Map<string, Letter>()
  private bytes = 0
  private twins: Result[] = []

  constructor(
    private readonly name: string,
    private readonly browser: Browser,
    private readonly extents: readonly Extent[],
    private readonly claim: ReplayClaim,
    private readonly redeliver: (letters: readonly Letter[]) => Promise<Redelivered>,
  ) {
    this.book = new LetterBook(name, claim.repairs, extents)
  }

  async run({ ids, from = '0:0' }: ReplayRequest): Promise<Replay> {
    const unseen = new Set(ids)
    let next = from
    try {
      await this.recall()
      const deadline = Date.now() + TIME_LIMIT_MS
      for await (const record of this.records(ids, from)) {
        const letter = this.book.read(record)
        const late = Date.now() > deadline
        if (late || (letter && this.endsRound(letter))) await this.flush()
        if (this.round.size + this.twins.length === 0) next = letterId(record)
        if (late) throw new Error(`One request replays for at most ${TIME_LIMIT_MS / 1000} s`)
        if (!letter) continue
        unseen.delete(letter.id)
        this.consider(letter)
      }
      await this.flush()
      for (const id of unseen)
        if (!isBefore(id, from)) this.note(id, 'failed', 'This connector has no such dead letter')
      return this.answer(null)
    } catch (error) {
      return { ...this.answer(next), stopped_because: errorMessage(error) }
    }
  }

  private answer(next: string | null): Replay {
    return { ...this.counts, outcomes: Object.values(this.outcomes).flat().slice(0, OUTCOMES_SHOWN), next }
  }

  private async recall(): Promise<void> {
    for (const extent of this.extents) {
      const last = this.book.replays.done[extent.partition]?.at(-1)?.[1] ?? extent.start
      for await (const record of this.browser.read(within(extent, [last - TWIN_WINDOW, last + TWIN_WINDOW]))) {
        const letter = this.book.read(record)
        if (letter) this.learn(letter, letter.state === 'replayed' ? [] : letter.elements)
      }
    }
  }

  private learn(letter: Letter, elements: readonly number[] | undefined): void {
    if (!elements) return
    const left = new Set(elements)
    const origin = originOf(letter)
    this.unstored.set(origin, this.unstored.get(origin)?.filter((index) => left.has(index)) ?? elements)
  }

  private async *records(ids: readonly string[] | undefined, from: string): AsyncGenerator<KafkaRecord> {
    const first = parseLetterId(from)
    const places = ids?.filter((id) => !isBefore(id, from)).map(parseLetterId)
    for (const extent of this.extents.slice(first.partition)) {
      const ranges: Range[] = places
        ? rangesOf(places.filter(({ partition }) => partition === extent.partition).map(({ offset }) => offset))
        : [[extent.partition === first.partition ? first.offset : 0, Infinity]]
      for (const range of ranges) yield* this.browser.read(within(extent, range))
    }
  }

  /** A twin waits for the next round, by when it is known whether its record got through. */
  private endsRound(letter: Letter): boolean {
    return (
      this.round.size + this.twins.length >= ROUND_LETTERS ||
      this.bytes >= ROUND_BYTES ||
      this.round.has(originOf(letter))
    )
  }

  private consider(letter: Letter): void {
    const { id, state, origin, record } = letter
    if (state === 'replayed') return this.note(id, 'passed_over', 'It was replayed before')
    if (state === 'held')
      return this.note(id, 'passed_over', 'Its record stopped the task, which delivers it itself unless it is skipped')
    if (!origin)
      return this.note(
        id,
        'failed',
        'It does not say where it came from: errors.deadletterqueue.context.headers.enable was off',
      )
    this.learn(letter, letter.elements)
    const elements = this.unstored.get(originOf(letter))
    if (elements?.length === 0) {
      this.twins.push({ letter, done: true })
      return this.note(id, 'passed_over', 'Another letter shows that its record is stored')
    }
    this.round.set(originOf(letter), { ...letter, elements })
    this.bytes += record.value?.length ?? 0
  }

  private async flush(): Promise<void> {
    if (this.round.size + this.twins.length === 0) return
    if (!this.claim.held) await this.claim.remember(this.book.replays)
    const { results, stop } = await this.redeliver([...this.round.values()])
    for (const result of results) {
      this.learn(result.letter, result.done ? [] : result.elements)
      this.note(result.letter.id, result.done ? 'delivered' : 'failed', result.done ? undefined : result.reason)
    }
    await this.claim.remember(this.book.with([...results, ...this.twins]))
    this.book = new LetterBook(this.name, this.claim.repairs, this.extents)
    this.round = new Map()
    this.twins = []
    this.bytes = 0
    if (stop) throw new Error(stop)
  }

  private note(id: string, outcome: Outcome['outcome'], reason?: string): void {
    if (this.counts[outcome]++ < OUTCOMES_SHOWN) this.outcomes[outcome].push({ id, outcome, reason })
  }
}

function originOf({ origin, record, id }: Letter): string {
  return origin ? `${describePosition(origin)} ${record.timestamp}` : id
}

function within(extent: Extent, [from, to]: Range): Extent {
  return { ...extent, start: Math.max(extent.start, from), end: Math.min(extent.end, to) }
}

function isBefore(id: string, other: string): boolean {
  const [a, b] = [parseLetterId(id), parseLetterId(other)]
  return (a.partition - b.partition || a.offset - b.offset) < 0
}
