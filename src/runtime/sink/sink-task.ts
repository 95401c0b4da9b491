import type { Sink } from '../../api/index.ts'
import {
  type Consumer,
  type ConsumerOptions,
  type ConsumerSession,
  type Lease,
  createConsumer,
} from '../../kafka/index.ts'
import { taskClient } from '../clients.ts'
import type { SinkPlan } from '../plan/plan.ts'
import { RateLimit } from '../rate-limit.ts'
import type { Stages } from '../stages.ts'
import type { Phase, Task, TaskScope } from '../task.ts'
import { Tolerance } from '../tolerance.ts'
import { aborted, onAbortDuring, unlessAborted } from '../waiting.ts'
import { DeadLetters } from './dead-letters.ts'
import type { DeliveryOptions } from './delivery.ts'
import { SinkSession } from './sink-session.ts'

/** A lone task has no sibling to hand partitions to, so it need not hear of rebalances quickly. */
const LONE_HEARTBEAT_MS = 2000
const SLOW_JOIN_MS = 5000

/** A member of a sink's consumer group. It stays in the group while paused, so that its offsets never expire. */
export class SinkTask implements Task {
  private readonly consumer: Consumer
  private readonly deadLetters?: DeadLetters
  private readonly options: DeliveryOptions
  /** A join that outlives its phase serves the next. */
  private joining?: Promise<ConsumerSession>

  constructor(
    private readonly plan: SinkPlan,
    private readonly scope: TaskScope,
    private readonly stages: Stages,
    sink: Sink,
  ) {
    const topic = plan.sink['errors.deadletterqueue.topic.name']
    this.deadLetters = topic === undefined ? undefined : new DeadLetters(topic, plan, scope)
    this.consumer = scope.own(openConsumer(plan, scope))
    const tolerance = new Tolerance(plan.common, topic !== undefined, scope.stats, scope.log)
    this.options = {
      ...deliveryOptions(plan, scope, sink, this.consumer.lease),
      tolerance,
      deadLetters: this.deadLetters,
    }
  }

  async run({ paused, ended }: Phase): Promise<void> {
    const { scope } = this
    if (this.deadLetters) await unlessAborted(this.deadLetters.prepare(scope.closed), ended)
    while (!ended.aborted) {
      const session = await unlessAborted((this.joining ??= this.join()), ended)
      if (!session) return
      this.joining = undefined
      const work = new SinkSession(session, this.stages, this.options, scope)
      scope.stats.lag = () => work.lag()
      await onAbortDuring(
        ended,
        () => session.end(),
        () => (paused ? aborted(session.ended) : work.run()),
      ).finally(() => (scope.stats.lag = undefined))
    }
  }

  private join(): Promise<ConsumerSession> {
    const reason = `waiting to join the consumer group ${this.plan.consumer.group}`
    return this.scope.stalls.during('join', reason, SLOW_JOIN_MS, this.consumer.join())
  }
}

function openConsumer(plan: SinkPlan, scope: TaskScope): Consumer {
  const worker = scope.host.planner.worker.settings
  const sessionTimeoutMs = plan.consumer.sessionTimeoutMs ?? worker['session.timeout.ms']
  const heartbeatMs = plan.common['tasks.max'] > 1 ? worker['heartbeat.interval.ms'] : LONE_HEARTBEAT_MS
  return createConsumer({
    ...taskClient('consumer', scope, plan),
    topics: subscriptionOf(plan),
    sessionTimeoutMs,
    heartbeatIntervalMs: Math.min(heartbeatMs, sessionTimeoutMs / 3),
    rebalanceTimeoutMs: worker['rebalance.timeout.ms'],
    ...plan.consumer,
  })
}

export function subscriptionOf({ sink }: SinkPlan): ConsumerOptions['topics'] {
  const regex = sink['topics.regex']
  return regex ? (topic) => regex.matches(topic) : sink.topics!
}

export function deliveryOptions(
  { common, connector }: SinkPlan,
  { stats, stalls, log }: Pick<TaskScope, 'stats' | 'stalls' | 'log'>,
  sink: Sink,
  lease: Lease,
): Omit<DeliveryOptions, 'tolerance'> {
  const longestWaitMs = common['errors.retry.delay.max.ms']
  return { sink, stats, stalls, log, lease, longestWaitMs, plugin: connector.plugin.name, rate: new RateLimit(common) }
}
