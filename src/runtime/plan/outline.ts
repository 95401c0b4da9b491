import type { Setting, SettingsDeclaration } from '../../api/index.ts'
import { splitList } from '../../config/setting-value.ts'
import { type Config, findSetting } from '../../config/settings.ts'
import type { Registry, Slot } from '../../plugins/registry.ts'
import {
  MAX_TASKS,
  MAX_TRANSFORMS,
  commonSettings,
  predicateSettings,
  sinkSettings,
  sourceSettings,
  topicGroupSettings,
  transformSettings,
} from './connector-settings.ts'

// What can be told from a config as it is written, even from one that is not valid.

const CONVERTER_ROLES = ['key', 'value', 'header'] as const

/** A place where a config names a plugin. */
export interface Mention {
  readonly slot: Extract<Slot, 'connector' | 'converter' | 'transform' | 'predicate'>
  readonly name: string
  /** The key that names it, and the prefix of its own settings. */
  readonly key: string
  readonly prefix: string
  readonly group: string
}

/** The keys under one prefix that one declaration describes. */
export interface Section {
  readonly prefix: string
  readonly group: string
  readonly declaration: SettingsDeclaration
}

export function taskCount(config: Config): number {
  const count = Number(config['tasks.max'])
  // With a bad count, one task runs to say what is wrong.
  return Number.isInteger(count) && count >= 1 && count <= MAX_TASKS ? count : 1
}

function listed(config: Config, key: string): string[] {
  return splitList(config[key] ?? '').slice(0, MAX_TRANSFORMS)
}

function aliased(config: Config, list: 'transforms' | 'predicates'): { prefix: string; group: string }[] {
  const title = list === 'transforms' ? 'Transforms' : 'Predicates'
  return listed(config, list).map((alias) => ({ prefix: `${list}.${alias}.`, group: `${title}: ${alias}` }))
}

export function mentions(config: Config): Mention[] {
  const places: Omit<Mention, 'name'>[] = [
    { slot: 'connector', key: 'connector.class', prefix: '', group: 'Connector' },
    ...CONVERTER_ROLES.map((role) => ({
      slot: 'converter' as const,
      key: `${role}.converter`,
      prefix: `${role}.converter.`,
      group: `Converters: ${role}`,
    })),
    ...aliased(config, 'transforms').map((at) => ({ ...at, slot: 'transform' as const, key: `${at.prefix}type` })),
    ...aliased(config, 'predicates').map((at) => ({ ...at, slot: 'predicate' as const, key: `${at.prefix}type` })),
  ]
  return places.map((place) => ({ ...place, name: config[place.key]?.trim() ?? '' })).filter(({ name }) => name !== '')
}

export function connectorType(config: Config, registry: Registry): 'sink' | 'source' | 'unknown' {
  return registry.find('connector', config['connector.class'] ?? '')?.kind ?? 'unknown'
}

export function sections(config: Config, registry: Registry): Section[] {
  const type = connectorType(config, registry)
  const creates = type === 'source' && Object.keys(config).some((key) => key.startsWith('topic.creation.'))
  return [
    { prefix: '', group: 'Common', declaration: commonSettings },
    { prefix: '', group: 'Common', declaration: { sink: sinkSettings, source: sourceSettings, unknown: {} }[type] },
    ...aliased(config, 'transforms').map((at) => ({ ...at, declaration: transformSettings })),
    ...aliased(config, 'predicates').map((at) => ({ ...at, declaration: predicateSettings })),
    ...[...new Set(creates ? ['default', ...listed(config, 'topic.creation.groups')] : [])].map((group) => ({
      prefix: `topic.creation.${group}.`,
      group: `Topic Creation: ${group}`,
      declaration: topicGroupSettings,
    })),
    ...mentions(config).map(({ slot, name, prefix, group }) => ({
      prefix,
      group,
      declaration: registry.find(slot, name)?.settings ?? {},
    })),
  ]
}

export function settingOf(all: readonly Section[], key: string): Setting | undefined {
  for (const { prefix, declaration } of all) {
    const found = key.startsWith(prefix) && findSetting(declaration, key.slice(prefix.length))
    if (found) return found.setting
  }
  return undefined
}
