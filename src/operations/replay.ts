import { errorMessage } from '../api/index.ts'
import type { StoredConnector } from '../cluster/config-state.ts'
import type { Connectors } from '../cluster/connectors.ts'
import { RequestError } from '../cluster/errors.ts'
import type { Browser, Extent } from '../kafka/index.ts'
import { describePosition } from '../runtime/refusal.ts'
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
/** How far back replayed letters are read, to spot a second letter for the same record. */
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
    const browser = bench.browser([topic])
    const extents = await browser.extents()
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
  /** The records that need no replay any more. A task that crashes before its commit writes a letter twice. */
  private readonly origins = new Set<string>()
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
    const deadline = Date.now() + TIME_LIMIT_MS
    const unseen = ids && new Set(ids)
    let next = from
    try {
      await this.recallOrigins()
      for await (const letter of this.letters(unseen, from)) {
        if (this.endsRound(letter)) await this.flush()
        if (this.round.size === 0) next = letter.id
        if (this.round.size === 0 && Date.now() > deadline)
          throw new Error(`One request replays for at most ${TIME_LIMIT_MS / 1000} s`)
        this.consider(letter)
      }
      await this.flush()
      for (const id of unseen ?? []) this.note(id, 'failed', 'This connector has no such dead letter')
      return this.answer(null)
    } catch (error) {
      return { ...this.answer(next), stopped_because: errorMessage(error) }
    }
  }

  private answer(next: string | null): Replay {
    return { ...this.counts, outcomes: Object.values(this.outcomes).flat().slice(0, OUTCOMES_SHOWN), next }
  }

  private async recallOrigins(): Promise<void> {
    for (const extent of this.extents) {
      const end = Math.min(extent.end, this.book.replays.done[extent.partition]?.at(-1)?.[1] ?? 0)
      for await (const record of this.browser.read({
        ...extent,
        start: Math.max(extent.start, end - TWIN_WINDOW),
        end,
      })) {
        const letter = this.book.read(record)
        if (letter?.state === 'replayed') this.origins.add(originOf(letter))
      }
    }
  }

  /** Takes each id that it finds out of `wanted`. */
  private async *letters(wanted: Set<string> | undefined, from: string): AsyncGenerator<Letter> {
    const first = parseLetterId(from)
    const places = wanted && [...wanted].map(parseLetterId)
    for (const extent of this.extents.slice(first.partition)) {
      const offsets = places?.filter(({ partition }) => partition === extent.partition).map(({ offset }) => offset)
      const start = Math.max(
        extent.start,
        extent.partition === first.partition ? first.offset : 0,
        offsets ? Math.min(...offsets) : 0,
      )
      const end = Math.min(extent.end, offsets ? Math.max(...offsets) + 1 : Infinity)
      for await (const record of this.browser.read({ ...extent, start, end })) {
        const letter = !wanted || wanted.has(letterId(record)) ? this.book.read(record) : undefined
        if (!letter) continue
        wanted?.delete(letter.id)
        yield letter
      }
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
    if (this.origins.has(originOf(letter))) {
      this.twins.push({ letter, done: true })
      return this.note(id, 'passed_over', 'Another letter for the same record was replayed')
    }
    this.round.set(originOf(letter), letter)
    this.bytes += record.value?.length ?? 0
  }

  private async flush(): Promise<void> {
    if (this.round.size + this.twins.length === 0) return
    if (!this.claim.held) await this.claim.remember(this.book.replays)
    const { results, stop } = await this.redeliver([...this.round.values()])
    for (const result of results) {
      if (result.done) this.origins.add(originOf(result.letter))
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
