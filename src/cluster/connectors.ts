import { isDeepStrictEqual } from 'node:util'
import type { Problem } from '../api/index.ts'
import type { Config } from '../config/settings.ts'
import { masked, unmasked } from '../runtime/plan/masking.ts'
import { type Checked, type Planner, invalidConfig } from '../runtime/plan/planner.ts'
import type { Cluster } from './cluster.ts'
import type { ConfigEvent, Restart, TargetState } from './config-records.ts'
import type { StoredConnector } from './config-state.ts'
import { RequestError, connectorNotFound, unknownConnector } from './errors.ts'
import type { Repairs } from './repairs.ts'
import type { ConnectorStatus } from './status-view.ts'

export interface Saved {
  readonly created: boolean
  readonly config: Config
  /** How many tasks there were before. */
  readonly tasks: number
  readonly warnings: readonly Problem[]
}

/** What users do to connectors. Any worker may do it. */
export class Connectors {
  private readonly planner: Planner

  constructor(private readonly cluster: Cluster) {
    this.planner = cluster.options.planner
  }

  async list(): Promise<StoredConnector[]> {
    await this.cluster.configs.log.refresh()
    return [...this.cluster.configs.state.connectors.values()]
  }

  async find(name: string): Promise<StoredConnector | undefined> {
    await this.cluster.configs.log.refresh()
    return this.cluster.configs.state.connectors.get(name)
  }

  async get(name: string): Promise<StoredConnector> {
    return existing(name, await this.find(name))
  }

  async status(name: string, missing?: RequestError): Promise<ConnectorStatus> {
    const [stored] = await Promise.all([this.find(name), this.cluster.statuses.log.refresh()])
    if (!stored) throw missing ?? new RequestError(404, `No status found for connector ${name}`)
    return this.cluster.status(stored)
  }

  /** Checks a config as a PUT would, with `[hidden]` standing for what is stored. */
  async check(config: Config, stored: StoredConnector | undefined): Promise<Checked & { config: Config }> {
    const whole = unmasked(config, stored?.config, this.planner.registry)
    const { plan, problems } = await this.planner.check(whole.config)
    return {
      config: whole.config,
      plan: whole.problems.length > 0 ? undefined : plan,
      problems: [...whole.problems, ...problems],
    }
  }

  create(name: string, config: Config, target?: TargetState): Promise<Saved> {
    return this.save(name, () => config, { mustBeNew: true, target })
  }

  put(name: string, config: Config): Promise<Saved> {
    return this.save(name, () => config)
  }

  /** Makes a connector what its file says. Writes nothing if it is that already. */
  declare(name: string, config: Config, target?: TargetState): Promise<Saved> {
    return this.save(name, () => config, { target, declared: true })
  }

  patch(name: string, set: Config, removed: readonly string[]): Promise<Saved> {
    return this.save(name, (stored) => {
      const { config } = existing(name, stored)
      // As with a PUT, a secret that the caller cannot read does not follow a changed address.
      const kept = this.planner.worker.settings['rest.mask.secrets'] ? masked(config, this.planner.registry) : config
      const merged: Record<string, string> = { ...kept, ...set }
      for (const key of removed) delete merged[key]
      return merged
    })
  }

  delete(name: string): Promise<void> {
    return this.cluster.writer.change(name, (stored) => {
      existing(name, stored)
      return [
        { type: 'config', name, config: null },
        { type: 'target', name, target: null },
      ]
    })
  }

  setTarget(name: string, target: TargetState): Promise<void> {
    return this.cluster.writer.change(name, (stored) => {
      if (!stored) throw new RequestError(404, `Unknown connector ${name}`)
      return stored.target === target ? [] : [{ type: 'target', name, target }]
    })
  }

  restart(name: string, restart: Restart): Promise<void> {
    return this.cluster.writer.change(name, (stored) => {
      if (!stored) throw unknownConnector(name)
      if ((restart.task ?? -1) >= stored.tasks) throw new RequestError(404, `Unknown task: ${name}-${restart.task}`)
      return [{ type: 'restart', name, restart }]
    })
  }

  /** Changes what is remembered of a sink's refused records, together with any other events. */
  repair(
    name: string,
    change: (stored: StoredConnector) => Repairs | undefined,
    ...also: ConfigEvent[]
  ): Promise<void> {
    return this.cluster.writer.change(name, (stored) => {
      const repairs = change(existing(name, stored))
      return repairs ? [{ type: 'repairs', name, repairs }, ...also] : []
    })
  }

  private async save(
    name: string,
    wanted: (stored: StoredConnector | undefined) => Config,
    { mustBeNew, target, declared }: { mustBeNew?: boolean; target?: TargetState; declared?: true } = {},
  ): Promise<Saved> {
    let saved!: Saved
    await this.cluster.writer.change(name, async (stored) => {
      const { config, plan, problems } = await this.check(named(name, wanted(stored)), stored)
      if (!plan) throw new RequestError(400, refusal(problems))
      if (stored && mustBeNew) throw new RequestError(409, `Connector ${name} already exists`)
      saved = { created: !stored, config, tasks: stored?.tasks ?? 0, warnings: problems }
      const events: ConfigEvent[] = target && target !== stored?.target ? [{ type: 'target', name, target }] : []
      if (!isDeepStrictEqual(config, stored?.config) || (declared && !stored?.declared)) {
        events.push({ type: 'config', name, config, declared: declared ?? stored?.declared })
      } else if (!declared) {
        events.push({ type: 'restart', name, restart: { includeTasks: true, onlyFailed: true } })
      }
      return events
    })
    return saved
  }
}

function existing(name: string, stored: StoredConnector | undefined): StoredConnector {
  if (!stored) throw connectorNotFound(name)
  return stored
}

/** As in Java, an unknown class is the whole answer: tools match the start of that text. */
function refusal(problems: readonly Problem[]): string {
  const unknown = problems.find(({ message }) => message.startsWith('Failed to find any class'))
  return (unknown ?? invalidConfig(problems)).message
}

function named(name: string, config: Config): Config {
  if (config.name !== undefined && config.name.trim() !== name.trim()) {
    throw new RequestError(
      400,
      `Connector name configuration (${config.name}) doesn't match connector name in the URL (${name})`,
    )
  }
  return { ...config, name }
}
