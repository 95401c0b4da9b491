import { setMaxListeners } from 'node:events'
import {
  type Entry,
  OutcomeUnknownError,
  type Sink,
  backoffMs,
  errorKind,
  errorMessage,
  pause,
} from '../../api/index.ts'
import type { Outcome } from '../../metrics/task-stats.ts'
import type { TaskScope } from '../task.ts'
import { Throttle, type ThrottleOptions } from './throttle.ts'

const REPEATS_AFTER_UNKNOWN = 3
const SLOW_WRITE_MS = 5000

export type CourierOptions = ThrottleOptions & Pick<TaskScope, 'stats' | 'log'>

type Result = 'stored' | 'given up' | { readonly refused: unknown }

/** Gets one batch to the target, through as many attempts as its errors allow. */
export class Courier {
  private readonly givingUp = new AbortController()
  private readonly cutting = new AbortController()
  private readonly throttle: Throttle
  /** Batches that have met a passing fault and are not through yet. */
  private troubled = 0

  constructor(
    private readonly sink: Pick<Sink, 'write' | 'ready'>,
    inFlight: number,
    private readonly options: CourierOptions,
  ) {
    setMaxListeners(0, this.givingUp.signal, this.cutting.signal)
    this.throttle = new Throttle(inFlight, options, this.givingUp.signal)
  }

  /** Starts no more attempts. */
  giveUp(): void {
    this.givingUp.abort()
  }

  /** Cancels the attempts in flight too. */
  cutOff(): void {
    this.giveUp()
    this.cutting.abort()
  }

  /** Rejects with an error that must fail the task. */
  async deliver(entries: readonly Entry[]): Promise<Result> {
    const { stats, stalls } = this.options
    let failures = 0
    let unknowns = 0
    try {
      for (;;) {
        const round = await this.throttle.enter(entries.length)
        if (round === undefined) return 'given up'
        const { outcome, error } = await this.attempt(entries)
        this.throttle.leave(round, outcome === 'retriable' || outcome === 'outcome-unknown')
        if (outcome === 'ok') return 'stored'
        if (outcome === 'record') return { refused: error }
        if (this.cutting.signal.aborted) return 'given up'
        if (outcome === 'failed') throw error
        if (failures++ === 0) this.troubled++
        stalls.set('target', errorMessage(error))
        if (outcome === 'outcome-unknown') await this.beforeRepeat(error, entries.length, ++unknowns)
        stats.retries++
      }
    } finally {
      if (failures > 0 && --this.troubled === 0) stalls.set('target')
    }
  }

  private async attempt(entries: readonly Entry[]): Promise<{ outcome: Outcome; error?: unknown }> {
    const { stats, stalls } = this.options
    const began = performance.now()
    let result: { outcome: Outcome; error?: unknown } = { outcome: 'ok' }
    try {
      const write = this.sink.write(entries, this.cutting.signal)
      await stalls.during('write', 'the target has not answered a write', SLOW_WRITE_MS, write)
    } catch (error) {
      const kind = errorKind(error)
      result = { outcome: kind === undefined || kind === 'config' ? 'failed' : kind, error }
    }
    stats.observeCall(result.outcome, (performance.now() - began) / 1000)
    stats.batchSize.observe(entries.length)
    return result
  }

  /** Each repeat may count the entries again, so none is wasted on a target that is not ready. */
  private async beforeRepeat(error: unknown, count: number, unknowns: number): Promise<void> {
    const { stats, stalls, log, longestWaitMs } = this.options
    if (unknowns > REPEATS_AFTER_UNKNOWN) {
      throw new OutcomeUnknownError(
        `${unknowns} writes of the same ${count} entries ended without a clear answer, and each may have been stored: ${errorMessage(error)}`,
      )
    }
    log.warn(`${count} entries may have been stored, and will be written again: ${errorMessage(error)}`)
    stats.possibleRepeats += count
    const { signal } = this.givingUp
    for (let failures = unknowns; !signal.aborted; failures++) {
      await pause(backoffMs(failures, 250, Math.max(250, longestWaitMs)), signal)
      try {
        return await this.sink.ready?.(signal)
      } catch (notReady) {
        stalls.set('target', errorMessage(notReady))
      }
    }
  }
}
