import type { Config } from '../config/settings.ts'
import { lookupKey } from '../plugins/registry.ts'
import { mentions, taskCount } from '../runtime/plan/outline.ts'
import type { ConfigEvent, TargetState } from './config-records.ts'
import { NO_REPAIRS, type Repairs } from './repairs.ts'

export interface StoredConnector {
  readonly name: string
  readonly config: Config
  readonly target: TargetState
  /** The offset of the record that holds the config. */
  readonly revision: number
  /** Whether it came from a file in `connectors.path`, and so goes when that file does. */
  readonly declared: boolean
  readonly repairs: Repairs
  /** How many tasks should exist; none while stopped. */
  readonly tasks: number
  /** Lookup keys of the plugins that its tasks need. */
  readonly needs: readonly string[]
}

/** What the config topic says, up to an offset. */
export class ConfigState {
  private readonly stored = new Map<string, StoredConnector>()
  /** Kept apart, since a target state may come before its connector. */
  private readonly targets = new Map<string, TargetState>()
  private readonly repairs = new Map<string, Repairs>()
  /** How far the topic has been read. Workers compare it, so it also passes over what is ignored or compacted away. */
  offset = -1
  /** The offset of the last record that changed which tasks exist or what they need. */
  layoutOffset = -1

  get connectors(): ReadonlyMap<string, StoredConnector> {
    return this.stored
  }

  apply(event: ConfigEvent, offset: number): void {
    this.offset = offset
    const { name } = event
    const before = this.stored.get(name)
    if (event.type === 'config' && event.config) {
      this.store({ name, config: event.config, revision: offset, declared: event.declared ?? false })
    } else if (event.type === 'config') {
      this.stored.delete(name)
      this.targets.delete(name)
    } else if (event.type === 'target') {
      if (event.target) this.targets.set(name, event.target)
      else this.targets.delete(name)
      if (before) this.store(before)
    } else if (event.type === 'repairs') {
      this.repairs.set(name, event.repairs)
      if (before) this.store(before)
    }
    if (layoutOf(before) !== layoutOf(this.stored.get(name))) this.layoutOffset = offset
  }

  private store(connector: Pick<StoredConnector, 'name' | 'config' | 'revision' | 'declared'>): void {
    const { name, config } = connector
    const target = this.targets.get(name) ?? 'STARTED'
    const needs = mentions(config).map((mention) => lookupKey(mention.slot, mention.name))
    this.stored.set(name, {
      ...connector,
      target,
      needs,
      repairs: this.repairs.get(name) ?? NO_REPAIRS,
      tasks: target === 'STOPPED' ? 0 : taskCount(config),
    })
  }
}

function layoutOf(connector: StoredConnector | undefined): string {
  return connector?.tasks ? JSON.stringify([connector.tasks, connector.needs]) : ''
}
