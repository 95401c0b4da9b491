import { type Position, RetriableError } from '../api/index.ts'
import { type Config, errorsOf } from '../config/settings.ts'
import { createAdmin } from '../kafka/index.ts'
import { consumerGroup } from '../runtime/plan/clients.ts'
import { connectorType } from '../runtime/plan/outline.ts'
import { finishesWithin } from '../runtime/waiting.ts'
import type { Cluster } from './cluster.ts'
import type { StoredConnector } from './config-state.ts'
import { RequestError, connectorNotFound } from './errors.ts'
import type { StoredOffset } from './offset-log.ts'
import { parseTaskKey } from './placement.ts'
import { type Moved, type Offsets, sinkOffsets } from './sink-offsets.ts'

const STOP_PATIENCE_MS = 20_000
const WRITE_PATIENCE_MS = 10_000

/** Reads and changes the offsets of sinks and sources alike. */
export class ConnectorOffsets {
  constructor(private readonly cluster: Cluster) {}

  read(stored: StoredConnector): Promise<StoredOffset[]> {
    return this.using(stored, (offsets) => offsets.read())
  }

  /** Waits until no worker runs a task of the connector, which must be stopped. */
  async change(name: string, change: (offsets: Offsets) => Promise<void>): Promise<void> {
    const { configs, changes } = this.cluster
    await configs.log.catchUp()
    const stopped = (): StoredConnector => {
      const stored = configs.state.connectors.get(name)
      if (!stored) throw connectorNotFound(name)
      if (stored.target === 'STOPPED') return stored
      throw new RequestError(
        400,
        `Connectors must be in the STOPPED state before their offsets can be modified. Send PUT /connectors/${name}/stop first`,
      )
    }
    if (!(await changes.until(() => this.isIdle(stopped().name), AbortSignal.timeout(STOP_PATIENCE_MS)))) {
      throw new RequestError(503, `Tasks of ${name} may still be running. Try again`)
    }
    await this.using(stopped(), change)
  }

  private isIdle(name: string): boolean {
    const { view } = this.cluster.membership
    if (!view || view.configOffset < this.cluster.configs.state.layoutOffset) return false
    return [...Object.keys(view.seats), ...view.draining].every((key) => parseTaskKey(key).connector !== name)
  }

  private async using<T>(stored: StoredConnector, use: (offsets: Offsets) => Promise<T>): Promise<T> {
    const { planner, client } = this.cluster.options
    const { config, clients } = await planner.resolve(stored.config)
    const type = connectorType(config, planner.registry)
    const isSink = type === 'unknown' ? Boolean(config.topics ?? config['topics.regex']) : type === 'sink'
    if (!isSink) return use(await this.sourceOffsets(stored.name, config))
    const { options, problems } = clients.admin
    const [problem] = errorsOf(problems)
    if (problem) throw new RequestError(400, problem.message)
    const admin = createAdmin({ clientId: `connector-adminclient-${stored.name}`, log: client.log, ...options })
    try {
      const fromStart = clients.consumer.options.offsetReset !== 'latest'
      const moved: Moved = (positionOf) =>
        this.liftSkips(stored.name, (skip) => {
          const position = positionOf(skip)
          return position === null ? fromStart : position !== undefined && position <= skip.offset
        })
      return await use(sinkOffsets(admin, consumerGroup(stored.name, clients), moved))
    } finally {
      await admin.close()
    }
  }

  /** Whoever moves a sink back wants every record from there, so a skip does not hold a second time. */
  private async liftSkips(name: string, isReadAgain: (skip: Position) => boolean): Promise<void> {
    if (!this.cluster.configs.state.connectors.get(name)?.repairs.skips.length) return
    await this.cluster.writer.change(name, (stored) => {
      if (!stored?.repairs.skips.some(isReadAgain)) return []
      const skips = stored.repairs.skips.filter((skip) => !isReadAgain(skip))
      return [{ type: 'repairs', name, repairs: { ...stored.repairs, skips } }]
    })
  }

  private async sourceOffsets(name: string, config: Config): Promise<Offsets> {
    const stored = await this.cluster.offsets.open(name, config['offsets.storage.topic']?.trim() || undefined)
    const alter = async (offsets: readonly StoredOffset[]): Promise<void> => {
      const writes = Promise.all(offsets.map(({ partition, offset }) => stored.put(partition, offset)))
      if (!(await finishesWithin(writes, WRITE_PATIENCE_MS))) {
        throw new RetriableError('Kafka has not acknowledged the offsets. They will be stored once it is back')
      }
    }
    return {
      read: async () => stored.all(),
      alter,
      reset: () => alter(stored.all().map(({ partition }) => ({ partition, offset: null }))),
    }
  }
}
