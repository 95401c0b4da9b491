import type { Repairs, Replays } from '../cluster/repairs.ts'
import type { Extent, KafkaRecord } from '../kafka/index.ts'
import { isSamePosition } from '../runtime/refusal.ts'
import { type Range, rangesOf } from '../runtime/sink/done-ranges.ts'
import { type Explanation, readLetterHeaders } from '../runtime/sink/letter-headers.ts'
import type { DeadLetter } from './answers.ts'

const REASONS_KEPT = 200
const REASON_LENGTH = 500

export interface Letter extends Explanation {
  readonly id: string
  readonly record: KafkaRecord
  readonly state: DeadLetter['state']
  readonly replayError?: string
}

export type Result = { readonly letter: Letter } & (
  { readonly done: true } | { readonly done: false; readonly reason: string; readonly elements?: readonly number[] }
)

export function letterId({ partition, offset }: { partition: number; offset: number }): string {
  return `${partition}:${offset}`
}

export function parseLetterId(id: string): { partition: number; offset: number } {
  const [partition, offset] = id.split(':').map(Number)
  return { partition: partition!, offset: offset! }
}

/** Reads a connector's dead letters in the light of what has been replayed and skipped. */
export class LetterBook {
  readonly replays: Replays

  constructor(
    private readonly connector: string,
    private readonly repairs: Repairs,
    private readonly extents: readonly Extent[],
  ) {
    const topicId = extents[0]?.topicId ?? ''
    this.replays = repairs.replays?.topicId === topicId ? repairs.replays : { topicId, done: {}, failed: {} }
  }

  /** Undefined for a letter of another connector that shares the topic. */
  read(record: KafkaRecord): Letter | undefined {
    const explanation = readLetterHeaders(record.headers)
    if ((explanation.connector ?? this.connector) !== this.connector) return undefined
    const id = letterId(record)
    const failure = this.replays.failed[id]
    const { origin } = explanation
    const held = explanation.held && !(origin && this.repairs.skips.some((skip) => isSamePosition(skip, origin)))
    const done = covers(this.replays.done[record.partition] ?? [], record.offset)
    const state = done ? 'replayed' : held ? 'held' : failure ? 'failed' : 'waiting'
    return {
      ...explanation,
      id,
      record,
      state,
      elements: failure?.elements ?? explanation.elements,
      replayError: failure?.reason,
    }
  }

  /** What to remember after these results. Letters that Kafka has deleted are forgotten. */
  with(results: readonly Result[]): Replays {
    const failed = new Map(Object.entries(this.replays.failed))
    for (const result of results) {
      failed.delete(result.letter.id)
      if (!result.done)
        failed.set(result.letter.id, { reason: result.reason.slice(0, REASON_LENGTH), elements: result.elements })
    }
    const done = this.extents.map(({ partition, start }) => {
      const offsets = results
        .filter(({ done, letter }) => done && letter.record.partition === partition)
        .map(({ letter }) => letter.record.offset)
      return [partition, rangesOf(offsets, this.replays.done[partition]).filter(([, to]) => to > start)] as const
    })
    const present = [...failed].filter(([id]) => {
      const { partition, offset } = parseLetterId(id)
      return offset >= (this.extents[partition]?.start ?? 0)
    })
    const older = present
      .slice(0, -REASONS_KEPT)
      .flatMap(([id, { elements }]) => (elements ? [[id, { elements }] as const] : []))
    return {
      topicId: this.replays.topicId,
      done: Object.fromEntries(done),
      failed: Object.fromEntries([...older, ...present.slice(-REASONS_KEPT)]),
    }
  }
}

function covers(ranges: readonly Range[], offset: number): boolean {
  let [low, high] = [0, ranges.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    if (ranges[middle]![1] <= offset) low = middle + 1
    else high = middle
  }
  return low < ranges.length && ranges[low]![0] <= offset
}
