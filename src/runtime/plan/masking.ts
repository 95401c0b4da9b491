import type { Problem } from '../../api/index.ts'
import { isSecretClientKey } from '../../config/clients/index.ts'
import { HIDDEN, isSecret } from '../../config/secrets.ts'
import type { Config } from '../../config/settings.ts'
import type { Registry } from '../../plugins/registry.ts'
import { type Mention, mentions, sections, settingOf } from './outline.ts'

const PLACEHOLDER = /\$\{[^{}:]+:[^{}]+\}/g
/** Besides the settings that plugins mark, these decide where credentials go. */
const ADDRESS_KEY = /\.override\.(?:bootstrap\.servers|security\.protocol|.*\.url)$/

export function secretKeys(config: Config, registry: Registry): string[] {
  const all = sections(config, registry)
  return Object.keys(config).filter((key) => isSecretClientKey(key) || isSecret(key, config[key]!, settingOf(all, key)))
}

/** A placeholder shows as written, unless literal secret text stands beside it. */
function isLiteral(key: string, value: string): boolean {
  const rest = value.replace(PLACEHOLDER, '').trim()
  if (rest === value.trim() || !key.endsWith('jaas.config')) return rest !== ''
  return /(?:password|secret)\s*=\s*(?:"[^"]|'[^']|[^\s"';])/i.test(rest)
}

export function masked(config: Config, registry: Registry): Config {
  const hidden = secretKeys(config, registry).filter((key) => isLiteral(key, config[key]!))
  return { ...config, ...Object.fromEntries(hidden.map((key) => [key, HIDDEN])) }
}

/** Puts stored secrets back where a config says `[hidden]`, provided that they still go to the same place. */
export function unmasked(
  config: Config,
  stored: Config | undefined,
  registry: Registry,
): { config: Config; problems: Problem[] } {
  const hidden = Object.keys(config).filter((key) => config[key]!.trim() === HIDDEN)
  if (hidden.length === 0) return { config, problems: [] }
  const kept = hidden.filter((key) => stored && Object.hasOwn(stored, key))
  const whole = { ...config, ...Object.fromEntries(kept.map((key) => [key, stored![key]!])) }
  const moved = stored && changedAddress(whole, stored, registry)
  const swapped = stored ? changedPlugins(whole, stored, registry) : []
  const changedReader = (key: string): string | undefined => swapped.find(({ prefix }) => key.startsWith(prefix))?.key
  const problems = hidden.flatMap((key) => {
    const changed = stored && (changedReader(key) ?? moved)
    const reason = kept.includes(key) ? changed && `${changed} has changed` : 'no value is stored for it'
    return reason ? [{ key, message: `${key} is ${HIDDEN}, but ${reason}. Send the real value` }] : []
  })
  return { config: problems.length > 0 ? config : whole, problems }
}

/** Without its plugin, nothing says that a value is a secret, or which other value is its address. */
function changedPlugins(next: Config, stored: Config, registry: Registry): Mention[] {
  const [after, before] = [mentions(next), mentions(stored)]
  const pluginAt = (all: readonly Mention[], key: string): unknown => {
    const mention = all.find((each) => each.key === key)
    return mention && (registry.find(mention.slot, mention.name) ?? mention.name)
  }
  return [...before, ...after].filter(({ key }) => pluginAt(after, key) !== pluginAt(before, key))
}

function changedAddress(next: Config, stored: Config, registry: Registry): string | undefined {
  const all = [...sections(next, registry), ...sections(stored, registry)]
  const text = (config: Config, key: string): unknown => Object.hasOwn(config, key) && config[key]!.trim()
  return Object.keys({ ...next, ...stored }).find(
    (key) => text(next, key) !== text(stored, key) && (ADDRESS_KEY.test(key) || settingOf(all, key)?.address),
  )
}
