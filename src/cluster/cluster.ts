import { type Logger, errorMessage } from '../api/index.ts'
import { LOG_LEVELS, type Logging } from '../config/logging.ts'
import {
  type Admin,
  type ClientOptions,
  type FencedWriter,
  type Producer,
  createAdmin,
  createProducer,
} from '../kafka/index.ts'
import type { Planner } from '../runtime/plan/planner.ts'
import type { TaskHost } from '../runtime/task.ts'
import { Changes } from '../runtime/waiting.ts'
import { ActivityPoll } from './activity.ts'
import { openAppender } from './appender.ts'
import { ConfigLog } from './config-log.ts'
import type { ConfigEvent } from './config-records.ts'
import type { StoredConnector } from './config-state.ts'
import { ConfigWriter } from './config-writer.ts'
import { STORES, ensureTopic, topicOf } from './internal-topics.ts'
import { Membership } from './membership.ts'
import { OffsetStore } from './offset-store.ts'
import { taskKey } from './placement.ts'
import { requireOwnGroup } from './preflight.ts'
import { Reconciler } from './reconciler.ts'
import { StatusKeeper } from './status-keeper.ts'
import { StatusLog } from './status-log.ts'
import { type ConnectorStatus, statusOf } from './status-view.ts'

const LAST_STATUS_MS = 1000

interface ClusterOptions {
  readonly workerId: string
  readonly planner: Planner
  readonly logging: Logging
  readonly client: ClientOptions
}

/** This worker's part in the cluster: wires the internal topics, the group and the reconciler together. */
export class Cluster {
  readonly configs: ConfigLog
  readonly writer: ConfigWriter
  readonly statuses: StatusLog
  readonly offsets: OffsetStore
  readonly membership: Membership
  readonly reconciler: Reconciler
  readonly activity: ActivityPoll
  /** Notified when the placement or the tasks on this worker have changed. */
  readonly changes = new Changes()
  kafkaClusterId = ''
  loaded = false
  /** The digest of this worker's connector files, which it reports to the group. */
  files?: string
  /** How many of those cannot be read or applied. */
  fileProblems = 0
  private readonly admin: Admin
  private readonly keeper: StatusKeeper
  private readonly producer: Producer
  private readonly appender: FencedWriter
  private readonly log: Logger
  private due?: NodeJS.Immediate

  constructor(readonly options: ClusterOptions) {
    const { workerId, planner, logging, client } = options
    const { settings } = planner.worker
    const named = (part: string): ClientOptions => ({ ...client, clientId: `${settings['group.id']}-${part}` })
    const topic = topicOf(settings, 'config')
    this.log = logging.logger('cluster')
    this.admin = createAdmin(client)
    this.producer = createProducer(named('statuses'))
    this.configs = new ConfigLog(named('configs'), topic)
    this.appender = openAppender(named('configs'), settings)
    this.writer = new ConfigWriter(this.configs, this.appender)
    this.statuses = new StatusLog(named('statuses'), topicOf(settings, 'status'), this.producer)
    this.offsets = new OffsetStore(named('offsets'), settings, this.admin, this.producer)
    const plugins = planner.registry.keys()
    this.membership = new Membership(client, settings, this.configs, () => {
      const { granted, draining } = this.reconciler
      return { worker: workerId, plugins, owned: [...granted], draining, files: this.files }
    })
    const host: TaskHost = {
      planner,
      lease: this.membership.lease,
      sourceOffsets: (connector, ownTopic, signal) => this.offsets.open(connector, ownTopic, signal),
      skips: (connector) => this.configs.state.connectors.get(connector)?.repairs.skips ?? [],
      useTopic: settings['topic.tracking.enable'] ? (id, name) => this.statuses.useTopic(id, name) : () => {},
    }
    this.reconciler = new Reconciler(this.configs.state, host, logging)
    this.keeper = new StatusKeeper(workerId, this.statuses, this.configs.state, this.membership, planner.registry)
    this.activity = new ActivityPoll(this.statuses, this.membership, this.reconciler)
    this.listen()
  }

  /** Makes sure of the internal topics, and reads them to their ends. */
  async load(signal: AbortSignal): Promise<void> {
    const { admin } = this
    const { settings } = this.options.planner.worker
    this.kafkaClusterId = await admin.clusterId()
    await requireOwnGroup(admin, settings['group.id'])
    await Promise.all(STORES.map((store) => ensureTopic(admin, settings, store)))
    await Promise.all([this.configs.replay(signal), this.statuses.log.catchUp(signal)])
    this.loaded = true
  }

  status(stored: StoredConnector): ConnectorStatus {
    const { workerId, planner } = this.options
    return statusOf(stored, {
      view: this.membership.view,
      records: this.statuses.tasks,
      local: this.reconciler.tasks,
      cutOff: !this.membership.lease.held,
      registry: planner.registry,
      workerId,
    })
  }

  /** Drains the tasks first, so that the group hands on only what is committed. */
  async leave(): Promise<void> {
    await this.reconciler.close()
    await this.statuses.flushed(AbortSignal.timeout(LAST_STATUS_MS))
    await this.membership.leave()
  }

  async close(): Promise<void> {
    clearImmediate(this.due)
    const clients = [this.configs.log, this.statuses.log, this.offsets, this.appender, this.producer, this.admin]
    await Promise.all(clients.map((each) => each.close().catch((error) => this.log.debug(errorMessage(error)))))
  }

  private listen(): void {
    const { configs, membership, reconciler, statuses, keeper } = this
    configs.on('event', (event) => this.onEvent(event))
    configs.on('progress', () => this.settleSoon())
    // At once, since the next join reports what this one granted.
    membership.on('view', () => {
      const held = [...reconciler.granted]
      this.settle()
      // The group counts a task that was taken away as winding up. If it was not running, no end will say otherwise.
      if (held.some((key) => !reconciler.granted.has(key) && !reconciler.tasks.has(key))) membership.rejoin()
    })
    reconciler.on('report', (task) => keeper.report(task))
    reconciler.on('ended', (task) => {
      keeper.reportEnd(task)
      // The task's next owner waits to hear that it has been let go.
      if (!reconciler.granted.has(taskKey(task.id))) membership.rejoin()
      this.settleSoon()
    })
    statuses.on('task', (key) => {
      const task = reconciler.tasks.get(key)
      if (task) keeper.defend(task)
    })
  }

  private onEvent(event: ConfigEvent): void {
    if (event.type === 'restart') this.reconciler.restart(event.name, event.restart)
    if (event.type === 'logger' && LOG_LEVELS.includes(event.level))
      this.options.logging.setLevel(event.name, event.level)
  }

  private settleSoon(): void {
    this.due ??= setImmediate(() => this.settle())
  }

  private settle(): void {
    clearImmediate(this.due)
    this.due = undefined
    const { view } = this.membership
    this.reconciler.reconcile(view)
    this.keeper.tidy()
    if (view && this.configs.state.layoutOffset > view.configOffset) this.membership.rejoin()
    this.changes.notify()
  }
}
