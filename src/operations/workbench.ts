import {
  type Closeable,
  type Logger,
  type Sink,
  type Source,
  type TaskContext,
  errorKind,
  errorMessage,
} from '../api/index.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { RequestError } from '../cluster/errors.ts'
import { topicOf } from '../cluster/internal-topics.ts'
import type { Config } from '../config/settings.ts'
import {
  type Admin,
  type Browser,
  type BrowserOptions,
  type ClientOptions,
  type Extent,
  createAdmin,
  createBrowser,
} from '../kafka/index.ts'
import { TaskStats } from '../metrics/task-stats.ts'
import type { Watch } from '../runtime/chain.ts'
import { taskContext } from '../runtime/open-task.ts'
import type { Plan, SinkPlan } from '../runtime/plan/plan.ts'
import type { Planner } from '../runtime/plan/planner.ts'
import { subscriptionOf } from '../runtime/sink/sink-task.ts'
import { type Stages, openStages } from '../runtime/stages.ts'
import { Stalls } from '../runtime/stalls.ts'
import { finishesWithin } from '../runtime/waiting.ts'

const OPEN_PATIENCE_MS = 10_000
const CLOSE_PATIENCE_MS = 2000

export type Host = Pick<Cluster['options'], 'planner' | 'logging'>

export interface Shelf {
  readonly browser: Browser
  readonly extents: readonly Extent[]
}

/** Opens a plan's plugins and clients for one request, outside any task, and closes them all afterwards. */
export class Workbench<P extends Plan = Plan> {
  readonly stats = new TaskStats()
  readonly stalls: Stalls
  readonly log: Logger
  private readonly planner: Planner
  private readonly context: TaskContext
  private readonly resources: Closeable[] = []
  private closed = false

  private constructor(
    readonly plan: P,
    { planner, logging }: Host,
    dryRun: boolean,
  ) {
    this.planner = planner
    const log = logging.logger('task', { connector: plan.name }, plan.scrub)
    // A form previews on every keystroke, and its answers say what is wrong.
    this.log = dryRun ? { ...log, info: log.debug, warn: log.debug } : log
    this.stalls = new Stalls(this.log, () => {})
    const id = { connector: plan.name, task: 0 }
    this.context = { ...taskContext(plan, { id, log: this.log, stats: this.stats }), dryRun }
  }

  /** With `dryRun`, plugins are told to write nothing. Errors leave without the plan's secrets. */
  static async use<P extends Plan, T>(
    plan: P,
    host: Host,
    work: (bench: Workbench<P>) => Promise<T>,
    dryRun = true,
  ): Promise<T> {
    const bench = new Workbench(plan, host, dryRun)
    try {
      return await work(bench)
    } catch (error) {
      if (error instanceof Error) error.message = plan.scrub(error.message)
      throw error
    } finally {
      await bench.close()
    }
  }

  stages(watch?: Watch): Promise<Stages> {
    return this.opening(openStages(this.plan, this.planner.registry, this.context, (each) => this.own(each), watch))
  }

  connector(): Promise<P extends SinkPlan ? Sink : Source> {
    const { plugin, settings } = this.plan.connector
    const open = async (): Promise<Sink | Source> => this.own(await plugin.open(settings, this.context))
    return this.opening(open()) as Promise<P extends SinkPlan ? Sink : Source>
  }

  /** Both use the sink's own consumer settings, so they see exactly what its tasks may. */
  browser(this: Workbench<SinkPlan>, topics: BrowserOptions['topics'] = subscriptionOf(this.plan)): Browser {
    return this.own(createBrowser({ ...this.client(), topics, readCommitted: this.plan.consumer.readCommitted }))
  }

  /** For reading records, which the config topic's secrets must not be among (promise 7). */
  async shelf(this: Workbench<SinkPlan>, topics?: BrowserOptions['topics']): Promise<Shelf> {
    const browser = this.browser(topics)
    const extents = await browser.extents()
    const secret = topicOf(this.planner.worker.settings, 'config')
    if (extents.every(({ topic }) => topic !== secret)) return { browser, extents }
    throw new RequestError(400, `${secret} is the workers' config topic. It holds secrets, so it is not read`)
  }

  groupAdmin(this: Workbench<SinkPlan>): Admin {
    return this.own(createAdmin(this.client()))
  }

  private client(this: Workbench<SinkPlan>): ClientOptions {
    const { debug } = this.log
    return {
      clientId: `connector-browser-${this.plan.name}`,
      ...this.plan.consumer,
      log: { debug, info: debug, warn: debug, error: debug },
    }
  }

  private async opening<T>(opened: Promise<T>): Promise<T> {
    try {
      if (await finishesWithin(opened, OPEN_PATIENCE_MS)) return await opened
    } catch (error) {
      throw errorKind(error) ? error : new RequestError(400, `A plugin did not open: ${errorMessage(error)}`)
    }
    throw new RequestError(503, `A plugin did not open within ${OPEN_PATIENCE_MS / 1000} s`)
  }

  private own<T extends Closeable>(resource: T): T {
    this.resources.push(resource)
    if (this.closed) void this.close()
    return resource
  }

  private async close(): Promise<void> {
    this.closed = true
    await finishesWithin(
      Promise.allSettled(this.resources.splice(0).map(async (each) => each.close?.())),
      CLOSE_PATIENCE_MS,
    )
    this.stalls.clear()
  }
}

export async function sinkPlan({ planner }: Host, config: Config, what: string): Promise<SinkPlan> {
  const { plan } = await planner.require(config)
  if (plan.type === 'sink') return plan
  throw new RequestError(400, `${plan.name} is a source, and only a sink ${what}`)
}
