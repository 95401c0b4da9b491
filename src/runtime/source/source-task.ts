import { setMaxListeners } from 'node:events'
import { type Source, type SourceRun, backoffMs, errorKind, errorMessage, pause } from '../../api/index.ts'
import { createProducer } from '../../kafka/index.ts'
import { taskClient } from '../clients.ts'
import type { SourcePlan } from '../plan/plan.ts'
import { RateLimit } from '../rate-limit.ts'
import { retrying } from '../retry.ts'
import type { Stages } from '../stages.ts'
import type { Phase, SourceOffsets, Task, TaskScope } from '../task.ts'
import { Tolerance } from '../tolerance.ts'
import { aborted, finishesWithin, onAbortDuring } from '../waiting.ts'
import { OffsetTracker } from './offset-tracker.ts'
import { Outbox, type OutboxParts, ToleratedError } from './outbox.ts'
import { TopicCreator } from './topic-creator.ts'

/** A run that lasts this long shows that an earlier fault has passed. */
const RECOVERED_MS = 2000

/** Runs a source again and again until the phase ends, and stores its offsets after each run. */
export class SourceTask implements Task {
  private readonly parts: OutboxParts

  constructor(
    private readonly plan: SourcePlan,
    private readonly scope: TaskScope,
    stages: Stages,
    private readonly source: Source,
  ) {
    this.parts = {
      scope,
      stages,
      producer: scope.own(createProducer({ ...taskClient('producer', scope, plan), ...plan.producer })),
      rate: new RateLimit(plan.common),
      tolerance: new Tolerance(plan.common, false, scope.stats, scope.log),
      topics: plan.topicSpec && new TopicCreator(plan.topicSpec, plan, scope),
    }
  }

  async run({ paused, ended }: Phase): Promise<void> {
    const { plan, scope } = this
    const read = (): Promise<SourceOffsets> =>
      scope.host.sourceOffsets(plan.name, plan.source['offsets.storage.topic'], ended)
    for (let failures = 0; !paused && !ended.aborted;) {
      const offsets = await retrying('offsets', read, scope, ended)
      const recovered = setTimeout(() => {
        failures = 0
        scope.stalls.set('source')
      }, RECOVERED_MS)
      const error = offsets && (await this.runOnce(offsets, ended).finally(() => clearTimeout(recovered)))
      clearTimeout(recovered)
      if (error === undefined) break
      if (error instanceof ToleratedError) continue
      scope.stalls.set('source', errorMessage(error))
      scope.stats.retries++
      await pause(backoffMs(++failures, 100, Math.max(100, plan.common['errors.retry.delay.max.ms'])), ended)
    }
    // A source that has nothing more to send stays RUNNING.
    await aborted(ended)
    scope.stalls.set('source')
  }

  /** Gives the error that calls for another run, if any, and rejects with one that fails the task. */
  private async runOnce(stored: SourceOffsets, ended: AbortSignal): Promise<unknown> {
    const { scope } = this
    const ending = new AbortController()
    setMaxListeners(0, ending.signal)
    let failure: unknown
    const fail = (error: unknown): void => {
      failure ??= error
      ending.abort()
    }
    const offsets = new OffsetTracker(stored, scope.stats, fail)
    const outbox = new Outbox(this.parts, offsets, ending.signal, fail)
    const stalled = new Set<string>()
    const run: SourceRun = {
      send: (record) => outbox.send(record),
      ready: () => outbox.ready(),
      offsets: (partition) => offsets.get(partition),
      stalled: (what, reason) => {
        if (reason === undefined) stalled.delete(what)
        else stalled.add(what)
        scope.stalls.set(`source ${what}`, reason)
      },
      signal: ending.signal,
    }
    const running = (async (): Promise<void> => this.source.run(run))()
      .catch((error: unknown) => (isAbort(error) && ending.signal.aborted ? undefined : fail(error)))
      .then(() => outbox.settled())
    await onAbortDuring(
      ended,
      () => ending.abort(),
      () => Promise.race([running, aborted(ending.signal)]),
    )
    const inTime = await finishesWithin(running, scope.graceMs)
    await offsets.flush()
    for (const what of stalled) run.stalled(what)
    if (!inTime) throw failure ?? new Error(`The source did not return within ${scope.graceMs} ms of being told to`)
    if (failure === undefined || failure instanceof ToleratedError || errorKind(failure) === 'retriable') return failure
    throw failure
  }
}

function isAbort(error: unknown): boolean {
  return (error as Error | undefined)?.name === 'AbortError'
}
